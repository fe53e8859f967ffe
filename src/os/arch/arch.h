/* What the library's own code needs of the instruction set that it is built for. Each has a header and a source here.
 */
#ifndef WEFTCL_OS_ARCH_ARCH_H
#define WEFTCL_OS_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One step of a spin loop. */
static inline void arch_pause(void);

/*
 * The host's thread may round any way, flush denormals or trap, and what the device computes must not depend on that.
 * The first sets rounding to nearest, masks exceptions and returns the host's mode. The C compiler moves arithmetic
 * across these two, so what lies between them must be a call that it cannot inline.
 */
static inline unsigned float_mode_enter(bool flush_denormals);
static inline void float_mode_leave(unsigned host);

/* Copies past the caches. `target` and `size` are multiples of a cache line. */
static inline void arch_stream_copy(void *target, const void *source, size_t size);
/* Orders the streamed stores of this thread before its later ones. */
static inline void arch_stream_fence(void);

/* Lets this thread run machine code that another has loaded. */
static inline void arch_accept_new_code(void);

/* The unit of mapping and protection on this machine. */
static inline size_t arch_page_bytes(void);

/* Calls `function(state)` on the stack that ends at `top`. */
void arch_call_on_stack(void *state, void (*function)(void *), void *top);

/*
 * The header of an instruction set defines the inline functions above, and these constants:
 *
 *     OS_PAGE_BYTES               the least that arch_page_bytes() can be
 *     OS_HUGE_PAGE_BYTES          a multiple of every page size
 *     ARCH_STACK_PER_CODE_BYTE    the most stack that a byte of machine code can fill by spilling registers
 */
#if defined(__x86_64__)
#include "os/arch/x86.h"
#elif defined(__aarch64__)
#include "os/arch/aarch64.h"
#else
#error "src/os/arch has no port to this instruction set"
#endif

#endif
