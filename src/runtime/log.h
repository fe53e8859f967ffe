/* Lines of the form "weftcl: ..." on standard error. Each is printed once. */
#ifndef WEFTCL_RUNTIME_LOG_H
#define WEFTCL_RUNTIME_LOG_H

__attribute__((format(printf, 1, 2), cold)) void log_warning(const char *format, ...);
/* A line of a report, which is printed however often it comes. */
__attribute__((format(printf, 1, 2), cold)) void log_report(const char *format, ...);
/* Only under WEFTCL_LOG. */
__attribute__((format(printf, 1, 2), cold)) void log_note(const char *format, ...);

enum { LOG_LINE_BYTES = 1024 };

/* Blanks the control characters that users' text may have brought into a line. */
void log_flatten(char *line);

#endif
