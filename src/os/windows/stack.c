/*
 * A thread's environment block (TEB) says where its stack is. __chkstk touches every page from the limit there down to
 * a new frame, and exceptions refuse frames outside. So this takes the switch that makes the block follow.
 */
#include "os/stack.h"

#include "os/arch/stack.h"

struct call {
    void *state;
    void (*function)(void *);
    struct arch_stack *caller;
};

static KERNEL_CALL void call_and_go_back(void *state)
{
    const struct call *call = state;
    call->function(call->state);
    struct arch_stack *finished;
    arch_stack_switch(&finished, call->caller);
}

void os_call_on_stack(void *state, void (*function)(void *), void *bottom, void *top)
{
    struct call call = {state, function};
    arch_stack_switch(&call.caller, arch_stack_prepare(bottom, top, call_and_go_back, &call));
}
