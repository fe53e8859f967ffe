#include "os/arch/stack.h"

#include <stdint.h>

#define UNUSED __attribute__((unused))

#if defined(__x86_64__)

/* What arch_stack_switch() pushes. A new stack has its function and that one's argument in two of the registers. */
struct arch_stack {
#ifdef _WIN32
    /* Stack probes and exceptions read these from the thread's environment block. */
    void *reserved; /* as `bottom`, but with the pages that are not committed yet */
    void *bottom;
    void *top;
#endif
    void *run;   /* r15 */
    void *state; /* r14 */
    void *r13, *r12, *rbx, *rbp;
    void *return_address;
};

__attribute__((naked)) KERNEL_CALL void arch_stack_switch(UNUSED struct arch_stack **suspended,
                                                          UNUSED struct arch_stack *resumed)
{
    __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
#ifdef _WIN32
            "pushq %gs:8; pushq %gs:16; pushq %gs:0x1478\n"
#endif
            "mov %rsp, (%rdi)\n"
            "mov %rsi, %rsp\n"
#ifdef _WIN32
            "popq %gs:0x1478; popq %gs:16; popq %gs:8\n"
#endif
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
            /* A `ret` would be predicted to go back to the stack that was left. */
            "pop %rax; jmp *%rax");
}

__attribute__((naked)) static void begin(void)
{
    __asm__(
#ifndef _WIN32
        ".cfi_undefined %rip\n" /* where a backtrace ends */
#endif
        "mov %r14, %rdi\n"
        "call *%r15\n"
        "ud2");
}

#elif defined(__aarch64__)

struct arch_stack {
    void *run;   /* x19 */
    void *state; /* x20 */
    void *x21_to_x29[9];
    void *return_address;
    double d8_to_d15[8];
};

__attribute__((naked)) void arch_stack_switch(UNUSED struct arch_stack **suspended, UNUSED struct arch_stack *resumed)
{
    __asm__("stp x19, x20, [sp, #-160]!\n"
            "stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]; stp x25, x26, [sp, #48]\n"
            "stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
            "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
            "mov x2, sp\n"
            "str x2, [x0]\n"
            "mov sp, x1\n"
            "ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
            "ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x25, x26, [sp, #48]\n"
            "ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]\n"
            "ldp x19, x20, [sp], #160\n"
            "ret");
}

__attribute__((naked)) static void begin(void)
{
    __asm__(".cfi_undefined x30\n" /* where a backtrace ends */
            "mov x0, x20\n"
            "blr x19\n"
            "brk #0");
}

#else
#error "src/os/arch/stack.c has no port to this instruction set"
#endif

struct arch_stack *arch_stack_prepare(UNUSED void *bottom, void *top, void(KERNEL_CALL *run)(void *), void *state)
{
    enum { STACK_ALIGNMENT = 16 };
    struct arch_stack *stack = (struct arch_stack *)((char *)top - (uintptr_t)top % STACK_ALIGNMENT) - 1;
    *stack = (struct arch_stack){.run = (void *)run, .state = state, .return_address = (void *)begin};
#ifdef _WIN32
    stack->reserved = stack->bottom = bottom;
    stack->top = top;
#endif
    return stack;
}
