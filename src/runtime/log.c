#include "runtime/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/settings.h"

void log_flatten(char *line)
{
    for (; *line; line++) {
        if ((unsigned char)*line < ' ')
            *line = ' ';
    }
}

__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list arguments)
{
    char line[LOG_LINE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    log_flatten(line);
    fprintf(stderr, "weftcl: %s\n", line);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void log_note(const char *format, ...)
{
    if (!settings.log)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}
