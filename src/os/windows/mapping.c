#include "os/mapping.h"

#include <malloc.h>
#include <stdint.h>

#include "os/windows/win32.h"

void *os_aligned_alloc(size_t alignment, size_t size)
{
    return _aligned_malloc(size, alignment);
}

void os_aligned_free(void *block)
{
    _aligned_free(block);
}

void *os_map(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

/* Large pages need a privilege that ordinary accounts lack, so this only aligns. */
void *os_map_huge(size_t size)
{
    if (size > SIZE_MAX - OS_HUGE_PAGE_BYTES)
        return NULL;
    char *reserved = VirtualAlloc(NULL, size + OS_HUGE_PAGE_BYTES, MEM_RESERVE, PAGE_NOACCESS);
    if (!reserved)
        return NULL;
    void *pages = VirtualAlloc(reserved + -(uintptr_t)reserved % OS_HUGE_PAGE_BYTES, size, MEM_COMMIT, PAGE_READWRITE);
    if (!pages)
        VirtualFree(reserved, 0, MEM_RELEASE);
    return pages;
}

void os_unmap(void *pages, size_t size)
{
    (void)size;
    MEMORY_BASIC_INFORMATION region;
    if (VirtualQuery(pages, &region, sizeof region))
        VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

bool os_protect(void *pages, size_t size, enum os_access access)
{
    static const DWORD protections[] = {
        [OS_NO_ACCESS] = PAGE_NOACCESS,
        [OS_READ] = PAGE_READONLY,
        [OS_READ_WRITE] = PAGE_READWRITE,
        [OS_READ_EXECUTE] = PAGE_EXECUTE_READ,
    };
    DWORD previous;
    return win32_result(VirtualProtect(pages, size, protections[access], &previous));
}
