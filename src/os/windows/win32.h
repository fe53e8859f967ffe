/* Between Win32's conventions and those of src/os: UTF-16 and UTF-8, GetLastError() and errno. */
#ifndef WEFTCL_OS_WINDOWS_WIN32_H
#define WEFTCL_OS_WINDOWS_WIN32_H

#include <stdbool.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { WIDE_PATH_LENGTH = 4096 };

/* A value, so that wide(path).text needs no clean-up. Text that does not fit becomes empty, which no call accepts. */
struct wide {
    wchar_t text[WIDE_PATH_LENGTH];
};

struct wide wide(const char *utf8);
/* The same for a path, which becomes absolute and may then be longer than MAX_PATH. */
struct wide wide_path(const char *utf8);
/* For free(). */
char *narrow(const wchar_t *utf16);
/* The same for a path, without the prefix that makes a long one usable. */
char *narrow_path(const wchar_t *utf16);

/* Sets errno unless `error` is ERROR_SUCCESS, and says whether it is. */
bool win32_status(DWORD error);
/* The same for a call that returns false and leaves the cause to GetLastError(). */
bool win32_result(BOOL succeeded);

#endif
