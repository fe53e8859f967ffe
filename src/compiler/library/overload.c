#include "compiler/library/overload.h"

#include <string.h>

#include "compiler/library/index.h"
#include "compiler/library/name.h"

#define DIGITS "0123456789"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The parameters, each after its dot. */
static const char *parameters_of(const char *name)
{
    if (!starts_with(name, BUILTIN_PREFIX))
        return "";
    name += strlen(BUILTIN_PREFIX);
    return name + strcspn(name, ".");
}

const char *overload_parameter(const char *name, unsigned index)
{
    const char *parameter = parameters_of(name);
    for (; index > 0 && *parameter; index--)
        parameter += 1 + strcspn(parameter + 1, ".");
    return *parameter ? parameter + 1 : "";
}

/* Removes each number that is followed by one of `ends` or by nothing. */
static char *without_widths(struct arena *arena, const char *text, const char *ends)
{
    char *result = ARENA_NEW(arena, char, strlen(text) + 1);
    for (char *out = result; *text;) {
        size_t digits = strspn(text, DIGITS);
        if (digits > 0 && strchr(ends, text[digits]))
            text += digits;
        else
            *out++ = *text++;
    }
    return result;
}

const char *overload_on_elements(struct arena *arena, const char *name)
{
    const char *parameters = parameters_of(name);
    const char *scalars = without_widths(arena, parameters, ".");
    if (strcmp(scalars, parameters) == 0)
        return NULL;

    const char *function = arena_format(arena, "%.*s", (int)(parameters - name), name);
    if (starts_with(function, BUILTIN_PREFIX "convert_"))
        function = without_widths(arena, function, "_");
    const char *element = arena_format(arena, "%s_element%s", function, scalars);
    if (library_find(element))
        return element;
    const char *scalar = arena_format(arena, "%s%s", function, scalars);
    return library_find(scalar) || overload_on_floats(arena, scalar) ? scalar : NULL;
}

const char *overload_on_floats(struct arena *arena, const char *name)
{
    const char *rest = parameters_of(name);
    const char *floats = arena_format(arena, "%.*s", (int)(rest - name), name);
    for (const char *half; (half = strstr(rest, "half")); rest = half + strlen("half")) {
        bool is_whole_type = half[-1] == '.' || half[-1] == '*';
        floats = arena_format(arena, "%s%.*s%s", floats, (int)(half - rest), rest, is_whole_type ? "float" : "half");
    }
    floats = arena_format(arena, "%s%s", floats, rest);
    return strcmp(floats, name) != 0 && library_find(floats) ? floats : NULL;
}
