/* Microsoft's printf differs from C's: a NaN may be "nan(ind)", and %a has 13 digits unless it is told otherwise. */
#include "os/format.h"

#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "os/lock.h"

enum { FRACTION_DIGITS = 13, FORMAT_BYTES = 64 };

static _locale_t c_locale;

static void create_locale(void)
{
    c_locale = _create_locale(LC_ALL, "C");
}

static int print(char *text, size_t size, const char *format, ...)
{
    static struct os_once once;
    os_once(&once, create_locale);
    /* Ties go to even only with this option, which older headers do not name. */
    const uint64_t standard_rounding = 1 << 5;
    va_list arguments;
    va_start(arguments, format);
    int length = __stdio_common_vsprintf(_CRT_INTERNAL_PRINTF_STANDARD_SNPRINTF_BEHAVIOR | standard_rounding, text,
                                         size, format, c_locale, arguments);
    va_end(arguments);
    return length;
}

static int exact_hexadecimal_digits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return FRACTION_DIGITS - __builtin_ctzll(bits | UINT64_C(1) << 4 * FRACTION_DIGITS) / 4;
}

int os_format_double(char *text, size_t size, const char *format, double value)
{
    int before_letter = (int)strlen(format) - 1;
    char letter = format[before_letter];
    if (!isfinite(value)) {
        size_t flag_count = strspn(format + 1, "-+ #0");
        int width = (int)strtol(format + 1 + flag_count, NULL, 10);
        const char *sign = memchr(format + 1, '+', flag_count) ? "+" : memchr(format + 1, ' ', flag_count) ? " " : "";
        const char *name = isnan(value) ? (letter < 'a' ? "NAN" : "nan") : (letter < 'a' ? "INF" : "inf");
        char word[8];
        snprintf(word, sizeof word, "%s%s", signbit(value) ? "-" : sign, name);
        return snprintf(text, size, memchr(format + 1, '-', flag_count) ? "%-*s" : "%*s", width, word);
    }
    char exact[FORMAT_BYTES];
    if (strchr("aA", letter) && !strchr(format, '.')) {
        snprintf(exact, sizeof exact, "%.*s.%d%c", before_letter, format, exact_hexadecimal_digits(value), letter);
        format = exact;
    }
    return print(text, size, format, value);
}
