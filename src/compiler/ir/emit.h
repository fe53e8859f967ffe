/* Shorthand for building IR with the pass's builder. */
#ifndef WEFTCL_COMPILER_IR_EMIT_H
#define WEFTCL_COMPILER_IR_EMIT_H

#include <stdint.h>

#include "compiler/ir/pass.h"

LLVMTypeRef integer_type(const struct pass *pass, unsigned bits);
LLVMTypeRef pointer_type(const struct pass *pass);

/* Truncated to the type, and repeated if that is a vector. */
LLVMValueRef constant_of(LLVMTypeRef type, int64_t value);
LLVMValueRef constant_i32(const struct pass *pass, int64_t value);
LLVMValueRef constant_i64(const struct pass *pass, int64_t value);

LLVMValueRef current_function(const struct pass *pass);
LLVMBasicBlockRef append_block(const struct pass *pass);

/* Both keep the builder's source line. */
void position_before(const struct pass *pass, LLVMValueRef instruction);
void position_at_start(const struct pass *pass, LLVMBasicBlockRef block);

/* Branches to a block and goes on there. */
void continue_in(const struct pass *pass, LLVMBasicBlockRef block);

/* Says that a two-way branch goes one way `odds` times as often as the other. */
void weigh_branch(const struct pass *pass, LLVMValueRef branch, unsigned likely_side, unsigned odds);

/* A stack slot in the entry block. */
LLVMValueRef emit_slot(const struct pass *pass, LLVMTypeRef type);
LLVMValueRef emit_read_slot(const struct pass *pass, LLVMValueRef slot);

LLVMValueRef emit_load(const struct pass *pass, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment);
LLVMValueRef emit_store(const struct pass *pass, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment);

/* `pointer + bytes`, and `pointer + index * scale`. */
LLVMValueRef emit_offset(const struct pass *pass, LLVMValueRef pointer, int64_t bytes);
LLVMValueRef emit_indexed(const struct pass *pass, LLVMValueRef pointer, LLVMValueRef index, int64_t scale);

/* `base + count * step` for an integer, or in bytes for a pointer. `count` is not negative. */
LLVMValueRef emit_stepped(const struct pass *pass, LLVMValueRef base, LLVMValueRef count, int64_t step);

/* Inserts a copy of an instruction with other inputs. */
LLVMValueRef emit_copy(const struct pass *pass, LLVMValueRef instruction, const LLVMValueRef *inputs);

LLVMValueRef emit_splat(const struct pass *pass, LLVMValueRef scalar, unsigned count);
/* The same arithmetic, cast, comparison, selection or intrinsic on inputs of another length, without its flags. */
LLVMValueRef emit_elementwise(const struct pass *pass, LLVMValueRef instruction, const LLVMValueRef *in,
                              LLVMTypeRef result);

LLVMValueRef emit_intrinsic(const struct pass *pass, const char *name, LLVMTypeRef result,
                            const LLVMValueRef *arguments, unsigned count);
/* An intrinsic such as "llvm.umin", whose operands and result have one type. */
LLVMValueRef emit_binary_intrinsic(const struct pass *pass, const char *name, LLVMValueRef a, LLVMValueRef b);

/* `a` if it compares so with `b` or if `b` is NaN, else `b`: fmin or fmax with a fixed choice between zeros. */
LLVMValueRef emit_float_extremum(const struct pass *pass, LLVMRealPredicate prefers, LLVMValueRef a, LLVMValueRef b);

/* `for (counter = 0; ...; counter += step)`, which runs at least once. */
struct counted_loop {
    LLVMValueRef counter;
    LLVMValueRef limit;
    int64_t step;
    /* If set before the loop is ended: a condition on which it ends early. */
    LLVMValueRef stop;
};

struct counted_loop begin_counted_loop(const struct pass *pass, LLVMValueRef limit, int64_t step);
void end_counted_loop(const struct pass *pass, struct counted_loop loop);

/* `index` counts as in LLVMAddAttributeAtIndex. */
void add_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name, uint64_t value);
bool has_attribute(LLVMValueRef function, unsigned index, const char *name);
void remove_attribute(LLVMValueRef function, unsigned index, const char *name);

/* An internal function with the string attributes of `model`, and a builder in its first block. */
LLVMValueRef add_function(const struct pass *pass, const char *name, LLVMTypeRef type, LLVMValueRef model);
/* The same with the model's type and parameter attributes, except for ranges. */
LLVMValueRef add_function_like(const struct pass *pass, const char *name, LLVMValueRef model);

void add_string_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name);
void set_string_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name,
                          const char *value);
/* Its value, or the empty string. */
const char *string_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name);
bool has_string_attribute(LLVMValueRef function, unsigned index, const char *name);

/* A number that an instruction carries as metadata. The second is false if it has none of that name. */
void set_number_mark(const struct pass *pass, LLVMValueRef instruction, const char *name, int64_t number);
bool number_mark(const struct pass *pass, LLVMValueRef instruction, const char *name, int64_t *number);

/* Replaces the uses of an instruction, if any, and erases it. */
void replace_instruction(LLVMValueRef instruction, LLVMValueRef value);

#endif
