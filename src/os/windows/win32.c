#include "os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>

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
