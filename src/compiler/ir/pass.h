/* What every pass over a module is given. */
#ifndef WEFTCL_COMPILER_IR_PASS_H
#define WEFTCL_COMPILER_IR_PASS_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#include "abi/variant.h"
#include "compiler/ir/arena.h"
#include "target/vector_unit.h"

/* A remark on how a kernel was compiled. */
struct remark {
    const char *file; /* NULL without debug information */
    unsigned line;
    const char *text;
};

struct pass {
    struct arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    /* The front ends take the language of the FPGA emulator. */
    bool is_for_fpga;

    /* The rest is set only while a kernel is turned into machine code. */
    LLVMTargetMachineRef machine;
    LLVMTargetDataRef layout;
    struct vector_unit unit;
    struct kernel_variant variant;
    uint32_t traits; /* enum kernel_trait */
    /* Keep variables where a debugger finds them. */
    bool is_debugged;
    /* The decisions so far. Passes only read them; see strategy/strategy.h. */
    const struct strategy *strategy;
    /* Those of the work-item function, until a pass changes it. */
    const struct shapes *known_shapes;
    /* For a debugger: the variables that have moved to the scratch area. */
    LIST(struct moved_variable) moved_variables;

    /* Remarks are kept only for `--report`. */
    bool reports;
    LIST(struct remark) remarks;
    const char *error;
};

/* Records why the module cannot be compiled. The first reason stands. */
#define PASS_FAIL(pass, ...) \
    ((void)((pass)->error = (pass)->error ? (pass)->error : arena_format((pass)->arena, __VA_ARGS__)))

/* Adds a remark at the source line of `instruction`, which may be NULL. */
__attribute__((format(printf, 3, 4))) void pass_remark(struct pass *pass, LLVMValueRef instruction, const char *format,
                                                       ...);

/* The lanes of one register of floats, in the size of register that suits the kernel. */
static inline unsigned native_width(const struct pass *pass)
{
    return pass->unit.float_lanes;
}

/* With VARIANT_VERIFIED: fails the pass if the module is malformed, and names the step that left it so. */
void pass_verify(struct pass *pass, const char *step);

/* Runs a pipeline in the syntax of `opt -passes`, on one function or, if that is NULL, on the module. */
void pass_run_llvm(struct pass *pass, LLVMValueRef function, const char *pipeline);

#endif
