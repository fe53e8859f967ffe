#include "os/diagnosis.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "os/windows/win32.h"

static bool (*verdict)(void);

/* A library's handlers run after the program's, and are not told the status. */
static void judge(void)
{
    if (!verdict())
        return;
    fflush(NULL);
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

void os_judge_at_exit(bool (*has_failed)(void))
{
    verdict = has_failed;
    atexit(judge);
}

FILE *os_file_open_exclusively(const char *path)
{
    int file =
        _wsopen(wide_path(path).text, _O_RDWR | _O_CREAT | _O_BINARY | _O_NOINHERIT, _SH_DENYNO, _S_IREAD | _S_IWRITE);
    if (file < 0)
        return NULL;
    OVERLAPPED start = {0};
    HANDLE handle = (HANDLE)_get_osfhandle(file);
    bool is_locked = win32_result(LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK, 0, MAXDWORD, MAXDWORD, &start));
    FILE *stream = is_locked ? _fdopen(file, "r+b") : NULL;
    if (!stream)
        _close(file);
    return stream;
}

struct os_region *os_readable_regions(size_t *count)
{
    const DWORD writable = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    struct os_region *regions = NULL;
    *count = 0;
    MEMORY_BASIC_INFORMATION found;
    for (uintptr_t at = 0; VirtualQuery((void *)at, &found, sizeof found); at += found.RegionSize) {
        if (found.State != MEM_COMMIT || !(found.Protect & (writable | PAGE_READONLY | PAGE_EXECUTE_READ)))
            continue;
        struct os_region region = {at, at + found.RegionSize, (found.Protect & writable) != 0};
        struct os_region *last = *count ? &regions[*count - 1] : NULL;
        if (last && last->end == region.start && last->is_writable == region.is_writable) {
            last->end = region.end;
            continue;
        }
        struct os_region *grown = realloc(regions, (*count + 1) * sizeof *regions);
        if (!grown) {
            free(regions);
            return NULL;
        }
        regions = grown;
        regions[(*count)++] = region;
    }
    return regions;
}
