#include "os/format.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

int os_format_double(char *text, size_t size, const char *format, double value)
{
    int length = snprintf(text, size, format, value);
    /* The C runtimes that print %a and %F correctly have no snprintf_l(). A locale changes only the point. */
    char *point = size ? strchr(text, *localeconv()->decimal_point) : NULL;
    if (point)
        *point = '.';
    return length;
}
