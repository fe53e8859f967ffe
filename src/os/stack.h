/* Running on a stack that is not the thread's own. */
#ifndef WEFTCL_OS_STACK_H
#define WEFTCL_OS_STACK_H

/* Calls `function(state)` on the memory from `bottom` up to `top`. */
void os_call_on_stack(void *state, void (*function)(void *), void *bottom, void *top);

#endif
