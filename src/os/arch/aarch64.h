/* The AArch64 side of arch.h, which is the header to include. */
#ifndef WEFTCL_OS_ARCH_AARCH64_H
#define WEFTCL_OS_ARCH_AARCH64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* Linux may be built for pages of 4, 16 or 64 KiB. */
enum { OS_PAGE_BYTES = 4096, OS_HUGE_PAGE_BYTES = 2 << 20 };

/* An instruction of 4 bytes spills two registers of 16. */
enum { ARCH_STACK_PER_CODE_BYTE = 8 };

/* With all bits clear, FPCR asks for IEEE 754's defaults. */
enum { FPCR_FLUSH_DENORMALS = 1 << 24 };

/* `yield` takes no time on a core that has one thread. */
static inline void arch_pause(void)
{
    __asm__ volatile("isb");
}

/* A mode holds FPCR in its low 27 bits, and above them the five exception flags of FPSR. */
enum { FPCR_BITS = 27, FPSR_FLAGS = 0x1f };

static inline unsigned read_float_mode(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr\nmrs %1, fpsr" : "=r"(control), "=r"(status));
    return (unsigned)(control | (status & FPSR_FLAGS) << FPCR_BITS);
}

/* Writing either register is slow, and seldom needed. */
static inline void change_float_mode(unsigned from, unsigned to)
{
    const unsigned control = (1U << FPCR_BITS) - 1;
    if ((from ^ to) & control)
        __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)(to & control)));
    if ((from ^ to) & ~control)
        __asm__ volatile("msr fpsr, %0" : : "r"((uint64_t)(to >> FPCR_BITS)));
}

static inline unsigned float_mode_enter(bool flush_denormals)
{
    unsigned host = read_float_mode();
    change_float_mode(host, (host >> FPCR_BITS << FPCR_BITS) | (flush_denormals ? FPCR_FLUSH_DENORMALS : 0));
    return host;
}

static inline void float_mode_leave(unsigned host)
{
    change_float_mode(read_float_mode(), host);
}

/* Arm's cores notice a run of whole lines by themselves, and then write them past the caches. */
static inline void arch_stream_copy(void *target, const void *source, size_t size)
{
    memmove(target, source, size);
}

static inline void arch_stream_fence(void)
{
}

/* The loader has cleaned the caches of all cores, but this one may have fetched what was at the address before. */
static inline void arch_accept_new_code(void)
{
    __asm__ volatile("isb" : : : "memory");
}

static inline size_t arch_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

#endif
