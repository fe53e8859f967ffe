/* New files take their folder's access list, so an audience has nothing to set here. */
#include "os/file.h"

#include <stdlib.h>
#include <string.h>

#include "os/path.h"
#include "os/windows/win32.h"

#include <aclapi.h>

#define TICKS_FROM_1601_TO_1970 UINT64_C(116444736000000000)
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

char *os_path_join(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = malloc(size);
    if (path)
        snprintf(path, size, "%s\\%s", folder, name);
    return path;
}

char *os_current_folder(void)
{
    struct wide folder;
    return win32_result(GetCurrentDirectoryW(WIDE_PATH_LENGTH, folder.text) != 0) ? narrow(folder.text) : NULL;
}

char *os_cache_folder(void)
{
    const char *folder = getenv("LOCALAPPDATA");
    return folder && os_path_is_absolute(folder) ? strdup(folder) : NULL;
}

/* The system and the administrators can do anything anyway, as root can. */
static bool is_trusted(PSID trustee, PSID user)
{
    return EqualSid(trustee, user) || IsWellKnownSid(trustee, WinLocalSystemSid) ||
           IsWellKnownSid(trustee, WinBuiltinAdministratorsSid) || IsWellKnownSid(trustee, WinCreatorOwnerSid) ||
           IsWellKnownSid(trustee, WinCreatorOwnerRightsSid);
}

static bool only_trusted_can_write(ACL *list, PSID user)
{
    const ACCESS_MASK writes =
        FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    for (DWORD i = 0; i < list->AceCount; i++) {
        ACCESS_ALLOWED_ACE *entry;
        if (!GetAce(list, i, (void **)&entry))
            return false;
        if (entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && entry->Mask & writes &&
            !is_trusted(&entry->SidStart, user))
            return false;
    }
    return true;
}

static bool is_private(const wchar_t *path)
{
    struct {
        TOKEN_USER token;
        BYTE sid[SECURITY_MAX_SID_SIZE];
    } self;
    DWORD size;
    PSID owner;
    ACL *list;
    PSECURITY_DESCRIPTOR descriptor;
    if (!GetTokenInformation(GetCurrentProcessToken(), TokenUser, &self, sizeof self, &size) ||
        GetNamedSecurityInfoW(path, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                              NULL, &list, NULL, &descriptor) != ERROR_SUCCESS)
        return false;
    bool result = list && is_trusted(owner, self.token.User.Sid) && only_trusted_can_write(list, self.token.User.Sid);
    LocalFree(descriptor);
    return result;
}

bool os_file_info(const char *path, struct os_file_info *info)
{
    struct wide name = wide_path(path);
    WIN32_FILE_ATTRIBUTE_DATA file;
    if (!win32_result(GetFileAttributesExW(name.text, GetFileExInfoStandard, &file)))
        return false;
    uint64_t ticks = (uint64_t)file.ftLastWriteTime.dwHighDateTime << 32 | file.ftLastWriteTime.dwLowDateTime;
    *info = (struct os_file_info){
        .size = (uint64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow,
        .modified_ns = (ticks - TICKS_FROM_1601_TO_1970) * 100,
        .is_folder = file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY,
        .is_private = is_private(name.text),
    };
    return true;
}

size_t os_file_read_head(const char *path, void *data, size_t size)
{
    FILE *file = _wfopen(wide_path(path).text, L"rbN");
    if (!file)
        return 0;
    size_t count = fread(data, 1, size, file);
    fclose(file);
    return count;
}

char *os_file_read(const char *path, size_t *size)
{
    FILE *file = _wfopen(wide_path(path).text, L"rbN");
    if (!file)
        return NULL;
    int64_t length = _fseeki64(file, 0, SEEK_END) == 0 ? _ftelli64(file) : -1;
    char *data = length >= 0 && _fseeki64(file, 0, SEEK_SET) == 0 ? malloc(length + 1) : NULL;
    if (data) {
        size_t count = fread(data, 1, length, file);
        data[count] = '\0';
        if (size)
            *size = count;
    }
    fclose(file);
    return data;
}

char *os_file_read_private(const char *path, size_t *size)
{
    struct os_file_info info;
    if (!os_file_info(path, &info) || !win32_status(info.is_private ? ERROR_SUCCESS : ERROR_ACCESS_DENIED))
        return NULL;
    return os_file_read(path, size);
}

FILE *os_file_append(const char *path)
{
    struct wide name = wide_path(path);
    DWORD attributes = GetFileAttributesW(name.text);
    bool refused =
        attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT || !is_private(name.text));
    return win32_status(refused ? ERROR_ACCESS_DENIED : ERROR_SUCCESS) ? _wfopen(name.text, L"abN") : NULL;
}

FILE *os_file_create(const char *path)
{
    return _wfopen(wide_path(path).text, L"wbN");
}

bool os_file_replace(const char *path, const void *data, size_t size, enum os_audience audience)
{
    (void)audience;
    /* No two running threads share an id, whatever their processes. */
    char temporary[WIDE_PATH_LENGTH];
    snprintf(temporary, sizeof temporary, "%s.tmp%06lx", path, GetCurrentThreadId());
    FILE *file = os_file_create(temporary);
    if (!file)
        return false;
    bool written = fwrite(data, 1, size, file) == size;
    if (fclose(file) == 0 && written &&
        win32_result(MoveFileExW(wide_path(temporary).text, wide_path(path).text, MOVEFILE_REPLACE_EXISTING)))
        return true;
    DeleteFileW(wide_path(temporary).text);
    return false;
}

bool os_file_touch(const char *path)
{
    HANDLE file = CreateFileW(wide_path(path).text, FILE_WRITE_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (!win32_result(file != INVALID_HANDLE_VALUE))
        return false;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    bool touched = win32_result(SetFileTime(file, NULL, NULL, &now));
    CloseHandle(file);
    return touched;
}

static bool is_folder(const wchar_t *path)
{
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

bool os_file_remove(const char *path)
{
    struct wide name = wide_path(path);
    return win32_result(is_folder(name.text) ? RemoveDirectoryW(name.text) : DeleteFileW(name.text));
}

bool os_folder_create(const char *path, enum os_audience audience)
{
    (void)audience;
    struct wide name = wide_path(path);
    /* A drive or a server cannot be created, so only the last step's failure counts. */
    for (wchar_t *separator = name.text; (separator = wcspbrk(separator, L"/\\"));) {
        *separator = 0;
        CreateDirectoryW(name.text, NULL);
        *separator++ = L'\\';
    }
    return win32_result(CreateDirectoryW(name.text, NULL)) || is_folder(name.text);
}

bool os_folder_list(const char *path, void (*visit)(void *state, const char *name), void *state)
{
    char pattern[WIDE_PATH_LENGTH];
    snprintf(pattern, sizeof pattern, "%s\\*", path);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide_path(pattern).text, &entry);
    if (!win32_result(search != INVALID_HANDLE_VALUE))
        return false;
    do {
        char *name = narrow(entry.cFileName);
        if (name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(state, name);
        free(name);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    return true;
}
