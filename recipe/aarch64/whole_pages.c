/*
 * Preloaded into every emulated program. With QEMU_PAGESIZE, qemu reports larger pages but goes on protecting and
 * unmapping small ones. This makes the two calls act as under a kernel that has such pages.
 */
#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int on_whole_pages(long call, void *start, size_t size, int protection)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if ((uintptr_t)start % page) {
        errno = EINVAL;
        return -1;
    }
    return (int)syscall(call, start, (size + page - 1) & -page, protection);
}

int mprotect(void *start, size_t size, int protection)
{
    return on_whole_pages(SYS_mprotect, start, size, protection);
}

int munmap(void *start, size_t size)
{
    return on_whole_pages(SYS_munmap, start, size, 0);
}
