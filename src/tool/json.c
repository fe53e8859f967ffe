#include "tool/json.h"

#include <stdio.h>

static int depth;
static bool after_value;

static void print_quoted(const char *value)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)value; *c; c++)
        printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    putchar('"');
}

static void start_value(const char *key)
{
    if (depth > 0)
        printf("%s\n%*s", after_value ? "," : "", 2 * depth, "");
    if (key) {
        print_quoted(key);
        fputs(": ", stdout);
    }
    after_value = true;
}

void json_open(const char *key, char bracket)
{
    start_value(key);
    putchar(bracket);
    depth++;
    after_value = false;
}

void json_close(char bracket)
{
    depth--;
    printf("\n%*s%c%s", 2 * depth, "", bracket, depth ? "" : "\n");
    after_value = true;
}

void json_string(const char *key, const char *value)
{
    start_value(key);
    if (value)
        print_quoted(value);
    else
        fputs("null", stdout);
}

void json_number(const char *key, double value)
{
    start_value(key);
    printf("%.15g", value);
}

void json_bool(const char *key, bool value)
{
    start_value(key);
    fputs(value ? "true" : "false", stdout);
}
