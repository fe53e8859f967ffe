/* Several stacks that take turns on one thread. */
#ifndef WEFTCL_OS_ARCH_STACK_H
#define WEFTCL_OS_ARCH_STACK_H

#include "os/arch/convention.h"

/* A stack that is not running. It holds the registers that a call preserves, but not the float mode. */
struct arch_stack;

/* The first switch to it calls `run(state)`, which must not return. */
struct arch_stack *arch_stack_prepare(void *bottom, void *top, void(KERNEL_CALL *run)(void *), void *state);

/*
 * Leaves the running stack in `*suspended`, and returns when that is resumed. On Windows the calling convention makes
 * the C compiler save the registers that only Windows preserves.
 */
KERNEL_CALL void arch_stack_switch(struct arch_stack **suspended, struct arch_stack *resumed);

#endif
