/* A function of the library that loaded code may call. */
#ifndef WEFTCL_RUNTIME_JIT_HOST_SYMBOL_H
#define WEFTCL_RUNTIME_JIT_HOST_SYMBOL_H

#include "os/kernel_calls.h"

/* Tables of these end with a NULL name. */
struct host_symbol {
    const char *name;
    void *address;
};

/* An entry of such a table. Where KERNEL_CALL matters, this does not compile for a function that lacks it. */
#define HOST_SYMBOL(name, function) {name, _Generic(function, KERNEL_CALL __typeof__(function) *: (void *)(function))}

#endif
