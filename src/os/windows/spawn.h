/* Starting a process. A failure leaves its cause in errno. */
#ifndef WEFTCL_OS_WINDOWS_SPAWN_H
#define WEFTCL_OS_WINDOWS_SPAWN_H

#include "os/windows/win32.h"

enum { STREAM_COUNT = 3 };

/* The line that a C runtime splits into these words, which end with NULL. For free(). */
wchar_t *command_line(const char *const *words);

/*
 * The child inherits only `streams`, as its input, output and errors; any may be NULL. It ends when this process does.
 * Gives the process, or NULL.
 */
HANDLE spawn(const char *program, wchar_t *line, const HANDLE streams[STREAM_COUNT], DWORD flags);

#endif
