#include "os/arch/arch.h"

/* Windows must be told of a stack, as arch_stack_switch() does. */
#ifndef _WIN32

/* For the System V calling convention. The frame pointer lets a debugger find its way back. */
__attribute__((naked)) void arch_call_on_stack(__attribute__((unused)) void *state,
                                               __attribute__((unused)) void (*function)(void *),
                                               __attribute__((unused)) void *top)
{
    __asm__("push %rbp\n"
            ".cfi_def_cfa_offset 16\n"
            ".cfi_offset %rbp, -16\n"
            "mov %rsp, %rbp\n"
            ".cfi_def_cfa_register %rbp\n"
            "and $-16, %rdx\n"
            "mov %rdx, %rsp\n"
            "call *%rsi\n"
            "leave\n"
            ".cfi_def_cfa %rsp, 8\n"
            "ret");
}

#endif
