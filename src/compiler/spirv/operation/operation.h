/*
 * The SPIR-V instructions that compute a value from other values. They know nothing of ids, so they serve both a
 * SPIR-V module and bitcode that spells instructions as calls. None of them adds a basic block.
 *
 * LLVM trusts its callers, so every operand's type is checked against a signature before anything is built.
 */
#ifndef WEFTCL_COMPILER_SPIRV_OPERATION_OPERATION_H
#define WEFTCL_COMPILER_SPIRV_OPERATION_OPERATION_H

#include <setjmp.h>
#include <spirv/unified1/spirv.h>

#include "compiler/ir/map.h"
#include "compiler/ir/pass.h"
#include "compiler/spirv/grammar/grammar.h"

struct emitter {
    struct pass *pass;
    struct arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    struct map rules; /* by opcode */

    /* What is being read, for the log. */
    const char *instruction;
    size_t word;
    jmp_buf failure;
};

struct operation {
    const struct grammar_entry *grammar;
    bool is_extended; /* one of OpenCL.std */
    LLVMTypeRef type; /* void if there is no result */
    size_t count;
    LLVMValueRef *operands; /* a literal is an i32 constant */
    LLVMTypeRef pointee;    /* of the first pointer operand, or NULL */

    /* From decorations. */
    const char *rounding; /* a suffix such as "_rte", or NULL */
    bool is_saturated;
    bool has_no_signed_wrap;
    bool has_no_unsigned_wrap;
    LLVMFastMathFlags fast_math;

    const struct rule *rule;
};

/*
 * A signature has a letter for the result, then one for each operand. Those after `?` are optional, and `.` repeats
 * the letter before it.
 *
 *     b i f n   bool, integer, float, integer or float: a scalar or vector as long as the result
 *     B I F     the same, a scalar             x y z     bool, integer, float: of any length
 *     w  W      32-bit integer: as long as the result, a scalar
 *     =         the result's type              0 1 2     the type of that operand
 *     e         of the result's element type   s         a scalar or vector of bools or numbers
 *     p m h     pointer, image, any handle     v *       void, anything else
 */
struct rule {
    uint32_t opcode;
    const char *signature;
    LLVMValueRef (*build)(struct emitter *emitter, const struct operation *operation);
    /* For `build`. */
    const char *name;
    int code;
};

/* Each ends with an empty rule. */
extern const struct rule spv_arithmetic_rules[], spv_atomic_rules[], spv_composite_rules[], spv_convert_rules[],
    spv_enqueue_rules[], spv_group_rules[], spv_image_rules[], spv_pipe_rules[];
/* Only for the FPGA emulator. */
extern const struct rule spv_fpga_rules[];
struct rule spv_extended_rule(const struct grammar_entry *instruction);

/* The one way out for bad input: sets the pass's error and jumps to `failure`. */
__attribute__((format(printf, 2, 3))) _Noreturn void spv_fail(struct emitter *emitter, const char *format, ...);

/* Runs a step that may fail, and returns why it did, or NULL. This and the next two are in isolate.c. */
const char *spv_attempt(struct emitter *emitter, void (*step)(void *state), void *state);
/* Marks a function as unreadable. What there is of its body stays for now, since ids may refer to it. */
void spv_give_up_function(struct emitter *emitter, LLVMValueRef function, const char *reason);
void spv_empty_unreadable_functions(struct emitter *emitter);

/* Fails if no rule is there for an instruction of the core set. */
const struct rule *spv_rule(struct emitter *emitter, uint32_t opcode);

/* Returns a value of the operation's type, or anything if that is void. */
LLVMValueRef spv_emit(struct emitter *emitter, struct operation *operation);

/* As many elements of a built-in variable as `type` has, from the i32 `index` on. */
LLVMValueRef spv_built_in(struct emitter *emitter, uint32_t variable, LLVMTypeRef type, LLVMValueRef index);
unsigned spv_built_in_element_size(struct emitter *emitter, uint32_t variable);

/* The suffix for an FPRoundingMode. */
const char *spv_rounding(struct emitter *emitter, uint64_t mode);

/* Replaces each call of a `__spirv_` function that the module only declares. */
void spv_replace_calls(struct emitter *emitter);

#endif
