/* Writes one JSON document to standard output. `key` is NULL at the top level and inside an array. */
#ifndef WEFTCL_TOOL_JSON_H
#define WEFTCL_TOOL_JSON_H

#include <stdbool.h>

/* `bracket` is '{' or '[', and '}' or ']'. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

/* NULL becomes null. */
void json_string(const char *key, const char *value);
void json_number(const char *key, double value);
void json_bool(const char *key, bool value);

#endif
