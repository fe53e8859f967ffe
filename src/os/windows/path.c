#include "os/path.h"

#include "os/windows/win32.h"

char *os_path_real(const char *path)
{
    struct wide full = wide_path(path), spelt;
    /* This also undoes 8.3 names and mends the case, so that two paths of a file compare equal. */
    DWORD length = GetLongPathNameW(full.text, spelt.text, WIDE_PATH_LENGTH);
    if (length && length < WIDE_PATH_LENGTH)
        return narrow_path(spelt.text);
    return win32_result(GetFileAttributesW(full.text) != INVALID_FILE_ATTRIBUTES) ? narrow_path(full.text) : NULL;
}

char *os_path_of_address(const void *address)
{
    DWORD by_address = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    struct wide path;
    bool found =
        GetModuleHandleExW(by_address, address, &module) && GetModuleFileNameW(module, path.text, WIDE_PATH_LENGTH);
    char *loaded_as = win32_result(found) ? narrow_path(path.text) : NULL;
    char *real = loaded_as ? os_path_real(loaded_as) : NULL;
    free(loaded_as);
    return real;
}

bool os_path_is_absolute(const char *path)
{
    return os_path_is_separator(*path) || (*path && path[1] == ':' && os_path_is_separator(path[2]));
}
