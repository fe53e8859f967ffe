#include "compiler/ir/inspect.h"

#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static LLVMValueRef callee_of(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

const char *callee_name(LLVMValueRef instruction)
{
    size_t length;
    LLVMValueRef callee = callee_of(instruction);
    return callee ? LLVMGetValueName2(callee, &length) : "";
}

unsigned intrinsic_of(LLVMValueRef instruction)
{
    LLVMValueRef callee = callee_of(instruction);
    return callee ? LLVMGetIntrinsicID(callee) : 0;
}

bool calls(LLVMValueRef instruction, const char *name_prefix)
{
    return starts_with(callee_name(instruction), name_prefix);
}

const char *primitive_name(LLVMValueRef function)
{
    static const char marker[] = "__weft_";
    size_t length;
    const char *found = LLVMIsDeclaration(function) ? strstr(LLVMGetValueName2(function, &length), marker) : NULL;
    return found ? found + strlen(marker) : NULL;
}

bool calls_primitive(LLVMValueRef instruction, const char *name_prefix)
{
    LLVMValueRef callee = callee_of(instruction);
    const char *name = callee ? primitive_name(callee) : NULL;
    return name && starts_with(name, name_prefix);
}

unsigned input_count(LLVMValueRef instruction)
{
    return (unsigned)LLVMGetNumOperands(instruction) - (callee_of(instruction) != NULL);
}

LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef predecessor)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != predecessor)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

bool is_hint(LLVMValueRef instruction)
{
    return intrinsic_of(instruction) &&
           (calls(instruction, "llvm.lifetime.") || calls(instruction, "llvm.assume") ||
            calls(instruction, "llvm.experimental.noalias.") || calls(instruction, "llvm.prefetch") ||
            calls(instruction, "llvm.sideeffect") || calls(instruction, "llvm.fake.use"));
}

LLVMValueRef accessed_pointer(LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return LLVMGetOperand(instruction, 0);
    case LLVMStore: return LLVMGetOperand(instruction, 1);
    default: return NULL;
    }
}

LLVMTypeRef accessed_type(LLVMValueRef instruction)
{
    return LLVMTypeOf(LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction);
}

bool is_plain_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) && !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

bool is_synchronizing(LLVMValueRef instruction)
{
    if (LLVMIsAMemIntrinsic(instruction))
        return !LLVMIsNull(LLVMGetOperand(instruction, input_count(instruction) - 1));
    return LLVMIsAFenceInst(instruction) || (accessed_pointer(instruction) && !is_plain_access(instruction));
}

bool is_integer_division(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

bool is_integer_extremum(LLVMValueRef value)
{
    return calls(value, "llvm.smin.") || calls(value, "llvm.smax.") || calls(value, "llvm.umin.") ||
           calls(value, "llvm.umax.");
}

bool is_greater_than(LLVMIntPredicate predicate)
{
    return predicate == LLVMIntUGT || predicate == LLVMIntUGE || predicate == LLVMIntSGT || predicate == LLVMIntSGE;
}

bool is_constant_integer(LLVMValueRef value, int64_t *result)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!LLVMIsAConstantInt(value) || !is_kind(type, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(type) > 64)
        return false;
    *result = LLVMConstIntGetSExtValue(value);
    return true;
}

bool is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

LLVMTypeRef element_type(LLVMTypeRef scalar_or_vector)
{
    return is_kind(scalar_or_vector, LLVMVectorTypeKind) ? LLVMGetElementType(scalar_or_vector) : scalar_or_vector;
}

unsigned element_count(LLVMTypeRef scalar_or_vector)
{
    return is_kind(scalar_or_vector, LLVMVectorTypeKind) ? LLVMGetVectorSize(scalar_or_vector) : 1;
}

unsigned element_bits(const struct pass *pass, LLVMTypeRef scalar_or_vector)
{
    return (unsigned)LLVMSizeOfTypeInBits(pass->layout, element_type(scalar_or_vector));
}

struct address_term address_term(const struct pass *pass, LLVMValueRef gep, unsigned operand)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 2; i <= operand; i++) {
        if (!is_kind(type, LLVMStructTypeKind)) {
            type = LLVMGetElementType(type);
            continue;
        }
        unsigned field = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(gep, i));
        if (i == operand)
            return (struct address_term){NULL, (int64_t)LLVMOffsetOfElement(pass->layout, type, field)};
        type = LLVMStructGetTypeAtIndex(type, field);
    }
    uint64_t scale = LLVMABISizeOfType(pass->layout, type);
    int64_t constant;
    if (is_constant_integer(LLVMGetOperand(gep, operand), &constant))
        return (struct address_term){NULL, (int64_t)((uint64_t)constant * scale)};
    return (struct address_term){LLVMGetOperand(gep, operand), (int64_t)scale};
}

int parameter_index(LLVMValueRef value)
{
    if (!LLVMIsAArgument(value))
        return -1;
    int index = 0;
    while ((value = LLVMGetPreviousParam(value)))
        index++;
    return index;
}

bool is_aggregate_type(LLVMTypeRef type)
{
    return is_kind(type, LLVMStructTypeKind) || is_kind(type, LLVMArrayTypeKind);
}

unsigned member_count(LLVMTypeRef type)
{
    return is_kind(type, LLVMStructTypeKind) ? LLVMCountStructElementTypes(type) : (unsigned)LLVMGetArrayLength2(type);
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned member)
{
    return is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, member) : LLVMGetElementType(type);
}

unsigned part_count(LLVMTypeRef type)
{
    if (!is_aggregate_type(type))
        return is_kind(type, LLVMVoidTypeKind) ? 0 : element_count(type);
    unsigned count = 0;
    for (unsigned i = 0; i < member_count(type); i++)
        count += part_count(member_type(type, i));
    return count;
}

LLVMTypeRef part_type(LLVMTypeRef type, unsigned part)
{
    if (!is_aggregate_type(type))
        return element_type(type);
    unsigned member = 0;
    for (; part >= part_count(member_type(type, member)); member++)
        part -= part_count(member_type(type, member));
    return part_type(member_type(type, member), part);
}
