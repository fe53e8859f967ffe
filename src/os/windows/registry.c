#include "os/registry.h"

#include <wchar.h>

#include "os/windows/win32.h"

static bool has_file_name(const wchar_t *path, const wchar_t *name)
{
    const wchar_t *separator = wcsrchr(path, L'\\');
    return _wcsicmp(separator ? separator + 1 : path, name) == 0;
}

static LSTATUS remove_others(HKEY key, const wchar_t *name, const wchar_t *kept)
{
    DWORD count = 0;
    LSTATUS status = RegQueryInfoKeyW(key, NULL, NULL, NULL, NULL, NULL, NULL, &count, NULL, NULL, NULL, NULL);
    /* Backwards, because removing a value renumbers those after it. */
    while (status == ERROR_SUCCESS && count-- > 0) {
        struct wide path;
        DWORD length = WIDE_PATH_LENGTH;
        if (RegEnumValueW(key, count, path.text, &length, NULL, NULL, NULL, NULL) == ERROR_SUCCESS &&
            has_file_name(path.text, name) && _wcsicmp(path.text, kept) != 0)
            status = RegDeleteValueW(key, path.text);
    }
    return status;
}

bool os_registry_set_driver(const char *name, const char *path)
{
    HKEY key;
    LSTATUS status = RegCreateKeyExW(HKEY_LOCAL_MACHINE, L"" OS_REGISTRY_VENDORS, 0, NULL, 0,
                                     KEY_QUERY_VALUE | KEY_SET_VALUE, NULL, &key, NULL);
    if (status != ERROR_SUCCESS)
        return win32_status(status);

    /* The new entry comes first, so that a loader never finds none. Zero means enabled. */
    const DWORD enabled = 0;
    struct wide entry = wide(path ? path : "");
    if (path)
        status = RegSetValueExW(key, entry.text, 0, REG_DWORD, (const BYTE *)&enabled, sizeof enabled);
    if (status == ERROR_SUCCESS)
        status = remove_others(key, wide(name).text, entry.text);
    RegCloseKey(key);
    return win32_status(status);
}

void os_registry_list_drivers(void (*visit)(const char *path, bool is_enabled))
{
    HKEY key;
    if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, L"" OS_REGISTRY_VENDORS, 0, KEY_QUERY_VALUE, &key) != ERROR_SUCCESS)
        return;
    for (DWORD index = 0;; index++) {
        struct wide name;
        DWORD length = WIDE_PATH_LENGTH, type, value, size = sizeof value;
        if (RegEnumValueW(key, index, name.text, &length, NULL, &type, NULL, NULL) != ERROR_SUCCESS)
            break;
        bool is_enabled = type == REG_DWORD &&
                          RegQueryValueExW(key, name.text, NULL, NULL, (BYTE *)&value, &size) == ERROR_SUCCESS &&
                          !value;
        char *path = narrow(name.text);
        if (path)
            visit(path, is_enabled);
        free(path);
    }
    RegCloseKey(key);
}

bool os_registry_is_sole_source(void)
{
    struct {
        TOKEN_MANDATORY_LABEL label;
        BYTE sid[SECURITY_MAX_SID_SIZE];
    } integrity;
    DWORD size;
    if (!GetTokenInformation(GetCurrentProcessToken(), TokenIntegrityLevel, &integrity, sizeof integrity, &size))
        return false;
    PSID level = integrity.label.Label.Sid;
    return *GetSidSubAuthority(level, *GetSidSubAuthorityCount(level) - 1) > SECURITY_MANDATORY_MEDIUM_RID;
}
