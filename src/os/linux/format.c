#include "os/format.h"

#include <locale.h>
#include <stdio.h>

int os_format_double(char *text, size_t size, const char *format, double value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t previous = uselocale(plain);
    int length = snprintf(text, size, format, value);
    uselocale(previous);
    freelocale(plain);
    return length;
}
