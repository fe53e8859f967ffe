/* Functions that may call each other through pointers, and so cannot be inlined as they are. */
#ifndef WEFTCL_COMPILER_FRONTEND_CYCLE_H
#define WEFTCL_COMPILER_FRONTEND_CYCLE_H

#include "compiler/ir/map.h"
#include "compiler/ir/pass.h"

struct cycle {
    struct pass *pass;
    LIST(LLVMValueRef) functions;
    struct map is_member;
    /* A chooser stands for a call through a pointer. It alone may be active twice without recursion. */
    const struct map *is_chooser;
};

/* Makes the calls among `chooser` and the functions that both call it and are called by it free of cycles. */
void cycle_break(struct pass *pass, LLVMValueRef chooser, const struct map *is_chooser);

/* The function of the cycle that an instruction calls, or NULL. */
LLVMValueRef cycle_callee(const struct cycle *cycle, LLVMValueRef instruction);

/* Gives each function a body that runs the whole cycle in one loop, with frames on a private stack. */
void cycle_run_on_stack(const struct cycle *cycle);

/* Ends the work-item, and makes the launch fail. */
void emit_failed_call(struct pass *pass, const char *cause);

/* Returns `value`, which is ignored if the current function has no result. If it is NULL, the result is undefined. */
void emit_function_end(struct pass *pass, LLVMValueRef value);

#endif
