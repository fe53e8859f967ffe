#include "tool/json.h"

#include <stdio.h>

static int depth;
static bool after_value;

/* The bytes of the first character, or 0 if they are not UTF-8. mbrlen would need a locale that may be missing. */
static int character_length(const char *start)
{
    const unsigned char *bytes = (const unsigned char *)start;
    if (bytes[0] < 0x80)
        return 1;
    int length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    unsigned code = bytes[0] & 0xffU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return bytes[0] >= 0xc0 && code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

static void print_quoted(const char *value)
{
    putchar('"');
    while (*value) {
        unsigned char byte = (unsigned char)*value;
        int length = character_length(value);
        /* A path may hold any bytes. This is how Python spells those that are not UTF-8. */
        if (!length)
            printf("\\udc%02x", byte);
        else if (byte < ' ' || byte == '"' || byte == '\\')
            printf("\\u%04x", byte);
        else
            printf("%.*s", length, value);
        value += length ? length : 1;
    }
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
