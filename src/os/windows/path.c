#include "os/path.h"

#include "os/windows/win32.h"

char *os_path_real(const char *path)
{
    struct wide full;
    DWORD length = GetFullPathNameW(wide(path).text, WIDE_PATH_LENGTH, full.text, NULL);
    bool exists = length && length < WIDE_PATH_LENGTH && GetFileAttributesW(full.text) != INVALID_FILE_ATTRIBUTES;
    return win32_result(exists) ? narrow(full.text) : NULL;
}

char *os_path_of_address(const void *address)
{
    DWORD by_address = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    struct wide path;
    bool found =
        GetModuleHandleExW(by_address, address, &module) && GetModuleFileNameW(module, path.text, WIDE_PATH_LENGTH);
    return win32_result(found) ? narrow(path.text) : NULL;
}
