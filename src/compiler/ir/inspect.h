/* Questions about IR values and types. */
#ifndef WEFTCL_COMPILER_IR_INSPECT_H
#define WEFTCL_COMPILER_IR_INSPECT_H

#include <stdint.h>

#include "compiler/ir/pass.h"

/* Zero for a value that is no instruction. */
LLVMOpcode opcode_of(LLVMValueRef value);

/* The name of the function that an instruction calls directly, or "". */
const char *callee_name(LLVMValueRef instruction);
unsigned intrinsic_of(LLVMValueRef instruction);
bool calls(LLVMValueRef instruction, const char *name_prefix);

/* For a function of builtins/primitives.h or the host: its name after `__weft_`, maybe with a suffix from a dot on. */
const char *primitive_name(LLVMValueRef function);
bool calls_primitive(LLVMValueRef instruction, const char *name_prefix);

/* Operands without the callee of a call. */
unsigned input_count(LLVMValueRef instruction);

/* What a phi takes from one of its predecessors. */
LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef predecessor);

/* A call that only informs the optimizer. */
bool is_hint(LLVMValueRef instruction);

/* The address of a load, store or atomic operation, or NULL. */
LLVMValueRef accessed_pointer(LLVMValueRef instruction);
/* What a load or store moves. */
LLVMTypeRef accessed_type(LLVMValueRef instruction);
/* A load or store that is neither volatile nor atomic. */
bool is_plain_access(LLVMValueRef instruction);

/* An atomic operation, a fence or a volatile access. */
bool is_synchronizing(LLVMValueRef instruction);

/* Or a remainder. */
bool is_integer_division(LLVMValueRef value);
/* A minimum or maximum, signed or not. */
bool is_integer_extremum(LLVMValueRef value);
/* With or without "or equal", signed or not. */
bool is_greater_than(LLVMIntPredicate predicate);

/* Sign-extended. */
bool is_constant_integer(LLVMValueRef value, int64_t *result);

bool is_kind(LLVMTypeRef type, LLVMTypeKind kind);
LLVMTypeRef element_type(LLVMTypeRef scalar_or_vector);
unsigned element_count(LLVMTypeRef scalar_or_vector);
unsigned element_bits(const struct pass *pass, LLVMTypeRef scalar_or_vector);

bool is_aggregate_type(LLVMTypeRef type);
unsigned member_count(LLVMTypeRef aggregate);
LLVMTypeRef member_type(LLVMTypeRef aggregate, unsigned member);
/* The parts of a type are the scalars in it: four for a float4. */
unsigned part_count(LLVMTypeRef type);
LLVMTypeRef part_type(LLVMTypeRef type, unsigned part);

/* Operand `operand` (from 1) of a `getelementptr` adds `index * scale` bytes, or just `scale` if `index` is NULL. */
struct address_term {
    LLVMValueRef index;
    int64_t scale;
};

struct address_term address_term(const struct pass *pass, LLVMValueRef gep, unsigned operand);

/* The parameter's position, or -1 for any other value. */
int parameter_index(LLVMValueRef value);

#endif
