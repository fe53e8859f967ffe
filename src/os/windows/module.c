#include "os/module.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "os/path.h"
#include "os/windows/win32.h"

static _Thread_local char last_error[1024];

static void record_error(const char *name)
{
    DWORD error = GetLastError();
    DWORD one_line = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    wchar_t message[256] = L"";
    FormatMessageW(one_line, NULL, error, 0, message, ARRAYSIZE(message), NULL);
    char *cause = narrow(message);
    snprintf(last_error, sizeof last_error, "%s: %s(error %lu)", name, cause ? cause : "", error);
    free(cause);
}

char *os_module_folder(void)
{
    static const char anchor = 0;
    char *path = os_path_of_address(&anchor);
    if (path)
        *strrchr(path, '\\') = '\0';
    return path;
}

void *os_module_load(const char *path)
{
    /* The module's own folder comes first, and the current folder is never searched. No dialog box reports a fault. */
    DWORD search = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE module = strpbrk(path, OS_PATH_SEPARATORS)
                         ? LoadLibraryExW(wide_path(path).text, NULL, search | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR)
                         : LoadLibraryExW(wide(path).text, NULL, search);
    if (!module)
        record_error(path);
    SetThreadErrorMode(mode, NULL);
    return module;
}

bool os_module_keep_loaded(const char *name)
{
    HMODULE module;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, wide(name).text, &module);
}

/* Threads outlive the ICD loader's FreeLibrary(). */
__attribute__((constructor)) static void stay_loaded(void)
{
    static const wchar_t anchor = 0;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &anchor, &module);
}

uint64_t os_module_unloads(void)
{
    /* Windows keeps no count, so each call must suppose that one was. */
    static atomic_uint calls;
    return atomic_fetch_add(&calls, 1);
}

void *os_module_symbol(void *module, const char *name)
{
    void *address = (void *)GetProcAddress(module, name);
    if (!address)
        record_error(name);
    return address;
}

const char *os_module_error(void)
{
    return last_error;
}
