#include "os/stack.h"

#include "os/arch/arch.h"

void os_call_on_stack(void *state, void (*function)(void *), void *bottom, void *top)
{
    (void)bottom;
    arch_call_on_stack(state, function, top);
}
