#include "os/mapping.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/linux/write.h"

void *os_aligned_alloc(size_t alignment, size_t size)
{
    void *block;
    return posix_memalign(&block, alignment < sizeof(void *) ? sizeof(void *) : alignment, size) ? NULL : block;
}

void os_aligned_free(void *block)
{
    free(block);
}

void *os_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *os_map_huge(size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + arch_page_bytes() - 1) & -arch_page_bytes();
    char *padded = os_map(size + OS_HUGE_PAGE_BYTES);
    if (!padded)
        return NULL;

    size_t head = -(uintptr_t)padded % OS_HUGE_PAGE_BYTES;
    char *pages = padded + head;
    if (head)
        munmap(padded, head);
    munmap(pages + size, OS_HUGE_PAGE_BYTES - head);
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void os_unmap(void *pages, size_t size)
{
    munmap(pages, size);
}

/*
 * Under PR_SET_MDWE, systemd's MemoryDenyWriteExecute and some SELinux policies, no page may become executable once it
 * is mapped. A file may be mapped so from the start.
 */
static bool remap_as_code(void *pages, size_t size)
{
    int file = memfd_create("weftcl-code", MFD_CLOEXEC);
    if (file < 0)
        return false;
    bool remapped = write_whole(file, pages, size) &&
                    mmap(pages, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED;
    close(file);
    return remapped;
}

bool os_protect(void *pages, size_t size, enum os_access access)
{
    static const int protections[] = {
        [OS_NO_ACCESS] = PROT_NONE,
        [OS_READ] = PROT_READ,
        [OS_READ_WRITE] = PROT_READ | PROT_WRITE,
        [OS_READ_EXECUTE] = PROT_READ | PROT_EXEC,
    };
    return mprotect(pages, size, protections[access]) == 0 || (access == OS_READ_EXECUTE && remap_as_code(pages, size));
}
