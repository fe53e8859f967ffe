#include "compiler/ir/emit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "bridge/ir.h"
#include "compiler/ir/inspect.h"

LLVMTypeRef integer_type(const struct pass *pass, unsigned bits)
{
    return LLVMIntTypeInContext(pass->context, bits);
}

LLVMTypeRef pointer_type(const struct pass *pass)
{
    return LLVMPointerTypeInContext(pass->context, 0);
}

LLVMValueRef constant_of(LLVMTypeRef type, int64_t value)
{
    if (is_kind(type, LLVMVectorTypeKind))
        return bridge_constant_splat(constant_of(LLVMGetElementType(type), value), LLVMGetVectorSize(type));
    unsigned bits = LLVMGetIntTypeWidth(type);
    if (bits >= 64)
        return LLVMConstInt(type, (uint64_t)value, true);
    return LLVMConstInt(type, (uint64_t)value & ((UINT64_C(1) << bits) - 1), false);
}

LLVMValueRef constant_i32(const struct pass *pass, int64_t value)
{
    return constant_of(integer_type(pass, 32), value);
}

LLVMValueRef constant_i64(const struct pass *pass, int64_t value)
{
    return constant_of(integer_type(pass, 64), value);
}

LLVMValueRef current_function(const struct pass *pass)
{
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(pass->builder));
}

LLVMBasicBlockRef append_block(const struct pass *pass)
{
    return LLVMAppendBasicBlockInContext(pass->context, current_function(pass), "");
}

void position_before(const struct pass *pass, LLVMValueRef instruction)
{
    LLVMPositionBuilder(pass->builder, LLVMGetInstructionParent(instruction), instruction);
}

void position_at_start(const struct pass *pass, LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (first && LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilder(pass->builder, block, first);
}

void continue_in(const struct pass *pass, LLVMBasicBlockRef block)
{
    LLVMBuildBr(pass->builder, block);
    LLVMPositionBuilderAtEnd(pass->builder, block);
}

void weigh_branch(const struct pass *pass, LLVMValueRef branch, unsigned likely_side, unsigned odds)
{
    static const char tag[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(pass->context, tag, strlen(tag)),
                                 LLVMValueAsMetadata(constant_i32(pass, likely_side ? 1 : odds)),
                                 LLVMValueAsMetadata(constant_i32(pass, likely_side ? odds : 1))};
    LLVMSetMetadata(
        branch, LLVMGetMDKindIDInContext(pass->context, "prof", strlen("prof")),
        LLVMMetadataAsValue(pass->context, LLVMMDNodeInContext2(pass->context, weights, ARRAY_LEN(weights))));
}

LLVMValueRef emit_slot(const struct pass *pass, LLVMTypeRef type)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(current_function(pass));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(pass->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return slot;
}

LLVMValueRef emit_read_slot(const struct pass *pass, LLVMValueRef slot)
{
    return LLVMBuildLoad2(pass->builder, LLVMGetAllocatedType(slot), slot, "");
}

LLVMValueRef emit_load(const struct pass *pass, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(pass->builder, type, pointer, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef emit_store(const struct pass *pass, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment)
{
    LLVMValueRef store = LLVMBuildStore(pass->builder, value, pointer);
    LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef emit_offset(const struct pass *pass, LLVMValueRef pointer, int64_t bytes)
{
    return bytes ? emit_indexed(pass, pointer, constant_i64(pass, bytes), 1) : pointer;
}

LLVMValueRef emit_indexed(const struct pass *pass, LLVMValueRef pointer, LLVMValueRef index, int64_t scale)
{
    LLVMTypeRef byte = integer_type(pass, 8);
    return LLVMBuildGEP2(pass->builder, scale == 1 ? byte : LLVMArrayType2(byte, (uint64_t)scale), pointer, &index, 1,
                         "");
}

LLVMValueRef emit_stepped(const struct pass *pass, LLVMValueRef base, LLVMValueRef count, int64_t step)
{
    bool is_pointer = is_kind(LLVMTypeOf(base), LLVMPointerTypeKind);
    LLVMTypeRef type = is_pointer ? integer_type(pass, 64) : LLVMTypeOf(base);
    LLVMValueRef distance = LLVMBuildIntCast2(pass->builder, count, type, false, "");
    if (is_pointer && step > 0)
        return emit_indexed(pass, base, distance, step);
    if (step != 1)
        distance = LLVMBuildMul(pass->builder, distance, constant_of(type, step), "");
    return is_pointer ? emit_indexed(pass, base, distance, 1) : LLVMBuildAdd(pass->builder, base, distance, "");
}

LLVMValueRef emit_copy(const struct pass *pass, LLVMValueRef instruction, const LLVMValueRef *inputs)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0, count = input_count(instruction); i < count; i++)
        LLVMSetOperand(copy, i, inputs[i]);
    LLVMInsertIntoBuilder(pass->builder, copy);
    return copy;
}

LLVMValueRef emit_splat(const struct pass *pass, LLVMValueRef scalar, unsigned count)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    LLVMValueRef first = LLVMBuildInsertElement(pass->builder, empty, scalar, constant_i64(pass, 0), "");
    return LLVMBuildShuffleVector(pass->builder, first, empty,
                                  LLVMConstNull(LLVMVectorType(integer_type(pass, 32), count)), "");
}

LLVMValueRef emit_elementwise(const struct pass *pass, LLVMValueRef instruction, const LLVMValueRef *in,
                              LLVMTypeRef result)
{
    LLVMBuilderRef builder = pass->builder;
    LLVMOpcode opcode = opcode_of(instruction);
    switch (opcode) {
    case LLVMCall:
        return bridge_call_intrinsic(builder, intrinsic_of(instruction), result, in, input_count(instruction));
    case LLVMFNeg: return LLVMBuildFNeg(builder, in[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(builder, in[0], "");
    case LLVMICmp: return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), in[0], in[1], "");
    case LLVMFCmp: return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), in[0], in[1], "");
    case LLVMSelect: return LLVMBuildSelect(builder, in[0], in[1], in[2], "");
    default:
        return LLVMIsACastInst(instruction) ? LLVMBuildCast(builder, opcode, in[0], result, "")
                                            : LLVMBuildBinOp(builder, opcode, in[0], in[1], "");
    }
}

LLVMValueRef emit_intrinsic(const struct pass *pass, const char *name, LLVMTypeRef result,
                            const LLVMValueRef *arguments, unsigned count)
{
    return bridge_call_intrinsic(pass->builder, LLVMLookupIntrinsicID(name, strlen(name)), result, arguments, count);
}

LLVMValueRef emit_binary_intrinsic(const struct pass *pass, const char *name, LLVMValueRef a, LLVMValueRef b)
{
    return emit_intrinsic(pass, name, LLVMTypeOf(a), (LLVMValueRef[]){a, b}, 2);
}

LLVMValueRef emit_float_extremum(const struct pass *pass, LLVMRealPredicate prefers, LLVMValueRef a, LLVMValueRef b)
{
    LLVMBuilderRef builder = pass->builder;
    LLVMValueRef chosen = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, prefers, a, b, ""), a, b, "");
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, b, b, ""), a, chosen, "");
}

struct counted_loop begin_counted_loop(const struct pass *pass, LLVMValueRef limit, int64_t step)
{
    LLVMValueRef zero = constant_of(LLVMTypeOf(limit), 0);
    int64_t constant;
    if (is_constant_integer(limit, &constant) && constant <= step)
        return (struct counted_loop){.counter = zero};
    LLVMBasicBlockRef before = LLVMGetInsertBlock(pass->builder);
    continue_in(pass, append_block(pass));
    LLVMValueRef counter = LLVMBuildPhi(pass->builder, LLVMTypeOf(limit), "");
    LLVMAddIncoming(counter, &zero, &before, 1);
    return (struct counted_loop){counter, limit, step};
}

void end_counted_loop(const struct pass *pass, struct counted_loop loop)
{
    if (!loop.limit)
        return;
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(pass->builder);
    LLVMValueRef next =
        LLVMBuildNSWAdd(pass->builder, loop.counter, constant_of(LLVMTypeOf(loop.limit), loop.step), "");
    LLVMSetNUW(next, true);
    LLVMAddIncoming(loop.counter, &next, &latch, 1);
    LLVMBasicBlockRef after = append_block(pass);
    LLVMValueRef goes_on = LLVMBuildICmp(pass->builder, LLVMIntULT, next, loop.limit, "");
    if (loop.stop)
        goes_on = LLVMBuildAnd(pass->builder, goes_on, LLVMBuildNot(pass->builder, loop.stop, ""), "");
    LLVMBuildCondBr(pass->builder, goes_on, LLVMGetInstructionParent(loop.counter), after);
    LLVMPositionBuilderAtEnd(pass->builder, after);
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void add_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name, uint64_t value)
{
    LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(pass->context, attribute_kind(name), value));
}

bool has_attribute(LLVMValueRef function, unsigned index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name)) != NULL;
}

void remove_attribute(LLVMValueRef function, unsigned index, const char *name)
{
    LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

static void copy_attributes(const struct pass *pass, LLVMValueRef from, LLVMValueRef to, unsigned index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = ARENA_NEW(pass->arena, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        if (index != (unsigned)LLVMAttributeFunctionIndex || LLVMIsStringAttribute(attributes[i]))
            LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

LLVMValueRef add_function(const struct pass *pass, const char *name, LLVMTypeRef type, LLVMValueRef model)
{
    LLVMValueRef function = LLVMAddFunction(pass->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    copy_attributes(pass, model, function, LLVMAttributeFunctionIndex);
    add_attribute(pass, function, LLVMAttributeFunctionIndex, "nounwind", 0);
    LLVMPositionBuilderAtEnd(pass->builder, LLVMAppendBasicBlockInContext(pass->context, function, ""));
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    return function;
}

LLVMValueRef add_function_like(const struct pass *pass, const char *name, LLVMValueRef model)
{
    LLVMValueRef function = add_function(pass, name, LLVMGlobalGetValueType(model), model);
    for (unsigned index = 1; index <= LLVMCountParams(model); index++) {
        copy_attributes(pass, model, function, index);
        remove_attribute(function, index, "range");
    }
    return function;
}

void set_string_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name,
                          const char *value)
{
    LLVMAddAttributeAtIndex(
        function, index,
        LLVMCreateStringAttribute(pass->context, name, (unsigned)strlen(name), value, (unsigned)strlen(value)));
}

void add_string_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name)
{
    set_string_attribute(pass, function, index, name, "");
}

const char *string_attribute(const struct pass *pass, LLVMValueRef function, unsigned index, const char *name)
{
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, index, name, (unsigned)strlen(name));
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
    return arena_format(pass->arena, "%.*s", (int)length, length ? value : "");
}

bool has_string_attribute(LLVMValueRef function, unsigned index, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, index, name, (unsigned)strlen(name)) != NULL;
}

static unsigned metadata_kind(const struct pass *pass, const char *name)
{
    return LLVMGetMDKindIDInContext(pass->context, name, (unsigned)strlen(name));
}

void set_number_mark(const struct pass *pass, LLVMValueRef instruction, const char *name, int64_t number)
{
    LLVMMetadataRef value = LLVMValueAsMetadata(constant_i64(pass, number));
    LLVMSetMetadata(instruction, metadata_kind(pass, name),
                    LLVMMetadataAsValue(pass->context, LLVMMDNodeInContext2(pass->context, &value, 1)));
}

bool number_mark(const struct pass *pass, LLVMValueRef instruction, const char *name, int64_t *number)
{
    LLVMValueRef mark = LLVMGetMetadata(instruction, metadata_kind(pass, name));
    if (mark)
        *number = LLVMConstIntGetSExtValue(LLVMGetOperand(mark, 0));
    return mark;
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef value)
{
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}
