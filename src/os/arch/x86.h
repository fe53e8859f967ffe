/* The x86-64 side of arch.h, which is the header to include. */
#ifndef WEFTCL_OS_ARCH_X86_H
#define WEFTCL_OS_ARCH_X86_H

#include <emmintrin.h>
#include <stdbool.h>
#include <stddef.h>

enum { OS_PAGE_BYTES = 4096, OS_HUGE_PAGE_BYTES = 2 << 20 };

/* It takes an instruction of 8 bytes or more to spill a register of 64. */
enum { ARCH_STACK_PER_CODE_BYTE = 8 };

enum { MXCSR_FLAGS = 0x003f, MXCSR_DEFAULT = 0x1f80, MXCSR_FLUSH_DENORMALS = 0x8040 };

static inline void arch_pause(void)
{
    _mm_pause();
}

static inline unsigned float_mode_enter(bool flush_denormals)
{
    unsigned host = _mm_getcsr();
    unsigned wanted = MXCSR_DEFAULT | (flush_denormals ? MXCSR_FLUSH_DENORMALS : 0) | (host & MXCSR_FLAGS);
    /* Writing MXCSR is slow, and seldom needed. */
    if (host != wanted)
        _mm_setcsr(wanted);
    return host;
}

static inline void float_mode_leave(unsigned host)
{
    if (_mm_getcsr() != host)
        _mm_setcsr(host);
}

static inline void arch_stream_copy(void *target, const void *source, size_t size)
{
    for (size_t i = 0; i < size / sizeof(__m128i); i++)
        _mm_stream_si128((__m128i *)target + i, _mm_loadu_si128((const __m128i *)source + i));
}

static inline void arch_stream_fence(void)
{
    _mm_sfence();
}

static inline void arch_accept_new_code(void)
{
}

static inline size_t arch_page_bytes(void)
{
    return OS_PAGE_BYTES;
}

#endif
