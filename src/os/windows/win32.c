#include "os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#define LONG_PREFIX L"\\\\?\\"
/* In place of the first of the two backslashes before a server's name. */
#define LONG_SERVER_PREFIX LONG_PREFIX L"UNC"

/* A folder's path must leave room for a name of 8.3 characters. */
enum { LONGEST_PLAIN_PATH = MAX_PATH - 13 };

struct wide wide(const char *utf8)
{
    struct wide result;
    if (!MultiByteToWideChar(CP_UTF8, 0, utf8, -1, result.text, WIDE_PATH_LENGTH))
        result.text[0] = 0;
    return result;
}

char *narrow(const wchar_t *utf16)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, utf16, -1, NULL, 0, NULL, NULL);
    char *utf8 = malloc(size);
    if (utf8)
        WideCharToMultiByte(CP_UTF8, 0, utf16, -1, utf8, size, NULL, NULL);
    return utf8;
}

static bool starts_with(const wchar_t *text, const wchar_t *prefix)
{
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

struct wide wide_path(const char *utf8)
{
    struct wide full, result;
    DWORD room = WIDE_PATH_LENGTH - ARRAYSIZE(LONG_SERVER_PREFIX);
    DWORD length = GetFullPathNameW(wide(utf8).text, room, full.text, NULL);
    if (!length || length >= room)
        return wide("");
    if (length <= LONGEST_PLAIN_PATH || starts_with(full.text, LONG_PREFIX))
        return full;
    if (starts_with(full.text, L"\\\\"))
        wcscat(wcscpy(result.text, LONG_SERVER_PREFIX), full.text + 1);
    else
        wcscat(wcscpy(result.text, LONG_PREFIX), full.text);
    return result;
}

char *narrow_path(const wchar_t *utf16)
{
    if (!starts_with(utf16, LONG_SERVER_PREFIX))
        return narrow(starts_with(utf16, LONG_PREFIX) ? utf16 + wcslen(LONG_PREFIX) : utf16);
    char *path = narrow(utf16 + wcslen(LONG_SERVER_PREFIX) - 1);
    if (path)
        *path = '\\';
    return path;
}

static int errno_of(DWORD error)
{
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION: return EACCES;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS: return EEXIST;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_BAD_EXE_FORMAT: return ENOEXEC;
    default: return EIO;
    }
}

bool win32_status(DWORD error)
{
    if (error != ERROR_SUCCESS)
        errno = errno_of(error);
    return error == ERROR_SUCCESS;
}

bool win32_result(BOOL succeeded)
{
    if (!succeeded)
        errno = errno_of(GetLastError());
    return succeeded;
}
