/* Calls between compiled kernels and the library. A kernel has the calling convention of ELF on every system. */
#ifndef WEFTCL_OS_KERNEL_CALLS_H
#define WEFTCL_OS_KERNEL_CALLS_H

/* Goes on the first declaration of a function that a kernel defines or calls. */
#ifdef _WIN32
#define KERNEL_CALL __attribute__((sysv_abi))
#else
#define KERNEL_CALL
#endif

/* A routine of the C library or of the C compiler that LLVM's back end may call, such as memcpy; or NULL. */
void *os_kernel_routine(const char *name);

#endif
