#include "runtime/program/stack.h"

enum {
    /* Smaller kernels have frames of a few kilobytes. */
    MAX_SMALL_CODE_BYTES = 32 << 10,
    /* It takes an instruction of 8 bytes or more to spill a register of 64. */
    STACK_PER_CODE_BYTE = 8,
    /* For printf and the checker. */
    HOST_CALL_BYTES = 256 << 10,
};

size_t stack_bytes_for(size_t code_bytes)
{
    return code_bytes > MAX_SMALL_CODE_BYTES ? code_bytes * STACK_PER_CODE_BYTE + HOST_CALL_BYTES : 0;
}

/* The frame pointer lets a debugger find its way back. */
__attribute__((naked)) void stack_call(__attribute__((unused)) void *state,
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
