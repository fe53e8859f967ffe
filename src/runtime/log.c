#include "runtime/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "abi/program/digest.h"
#include "runtime/settings.h"

enum { REMEMBERED_LINES = 4096, PLACES_PER_LINE = 16 };

/* A program that repeats a call would bury all else. Once the table is crowded, old lines are forgotten. */
static bool is_new(const char *line)
{
    static _Atomic uint64_t seen[REMEMBERED_LINES];
    struct digest digest = digest_of((struct bytes){(const uint8_t *)line, strlen(line)});
    uint64_t mark = digest.high | 1;
    for (size_t i = 0; i < PLACES_PER_LINE; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&seen[(digest.low + i) % REMEMBERED_LINES], &found, mark))
            return true;
        if (found == mark)
            return false;
    }
    seen[digest.low % REMEMBERED_LINES] = mark;
    return true;
}

void log_flatten(char *line)
{
    for (; *line; line++) {
        if ((unsigned char)*line < ' ')
            *line = ' ';
    }
}

__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list arguments, bool repeats)
{
    char line[LOG_LINE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    log_flatten(line);
    if (repeats || is_new(line))
        fprintf(stderr, "weftcl: %s\n", line);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments, false);
    va_end(arguments);
}

void log_report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments, true);
    va_end(arguments);
}

void log_note(const char *format, ...)
{
    if (!settings.log)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments, false);
    va_end(arguments);
}
