/* Calls between compiled kernels and the library. */
#ifndef WEFTCL_OS_KERNEL_CALLS_H
#define WEFTCL_OS_KERNEL_CALLS_H

#include "os/arch/convention.h"

/* A routine of the C library or of the C compiler that LLVM's back end may call, such as memcpy; or NULL. */
void *os_kernel_routine(const char *name);

#endif
