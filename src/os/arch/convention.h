/* A kernel has the calling convention of ELF on every system. */
#ifndef WEFTCL_OS_ARCH_CONVENTION_H
#define WEFTCL_OS_ARCH_CONVENTION_H

/* Goes on the first declaration of a function that a kernel defines or calls. */
#ifdef _WIN32
#define KERNEL_CALL __attribute__((sysv_abi))
#else
#define KERNEL_CALL
#endif

#endif
