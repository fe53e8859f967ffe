/* A huge kernel can have a frame of megabytes, and may run on an application's thread, whose stack has any size. */
#ifndef WEFTCL_RUNTIME_PROGRAM_STACK_H
#define WEFTCL_RUNTIME_PROGRAM_STACK_H

#include <stddef.h>

/* The size of the stack that so much code needs for itself, or 0 if any thread's will do. */
size_t stack_bytes_for(size_t code_bytes);

/* Calls `function(state)` on the stack that ends at `top`. */
void stack_call(void *state, void (*function)(void *), void *top);

#endif
