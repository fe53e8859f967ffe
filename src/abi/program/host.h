/*
 * What a kernel's object file may leave undefined: the variables of the program's data object, the functions below, and
 * those of the C library that LLVM's back end calls, which os/kernel_calls.h finds. Objects are ELF,
 * position-independent, in the small code model.
 */
#ifndef WEFTCL_ABI_PROGRAM_HOST_H
#define WEFTCL_ABI_PROGRAM_HOST_H

#include "abi/kernel.h"

/* The characters of printf's `kinds`. */
enum printf_kind {
    /* Integers are extended to 64 bits in any way. IR does not tell their sign, so the format decides it. */
    PRINTF_INT8 = '1',
    PRINTF_INT16 = '2',
    PRINTF_INT32 = '4',
    PRINTF_INT64 = '8',
    PRINTF_DOUBLE = 'f', /* half and float are converted */
    PRINTF_POINTER = 'p',
};

/*
 * __weft_host_printf. Each scalar argument, and each element of a vector argument, takes one value and one character
 * of the string `kinds`. Returns 0, or -1 when the text is too long or cannot be written.
 */
#define HOST_PRINTF_SYMBOL "__weft_host_printf"
typedef KERNEL_CALL int32_t host_printf_function(const struct kernel_launch *launch, const char *format,
                                                 const char *kinds, const uint64_t *values);

/* Reports a failed assertion and returns; the process is aborted after the launch. `ids` is global, then local. */
#define HOST_ASSERT_SYMBOL "__weft_host_assert_fail"
typedef KERNEL_CALL void host_assert_function(const struct kernel_launch *launch, const char *expression,
                                              const char *file, int32_t line, const char *function,
                                              const uint64_t ids[6]);

/* Makes the launch fail, since the work-item with this global id cannot make a call through a pointer. */
#define HOST_REFUSE_CALL_SYMBOL "__weft_host_refuse_call"
typedef KERNEL_CALL void host_refuse_call_function(const struct kernel_launch *launch, const char *cause, uint64_t x,
                                                   uint64_t y, uint64_t z);

#endif
