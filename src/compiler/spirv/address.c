/*
 * Instructions that compute addresses. A built-in variable has none: a pointer into one is followed here, as an offset,
 * until it is loaded from.
 */
#include "compiler/spirv/reader.h"

static LLVMValueRef next_index(struct reader *reader)
{
    LLVMValueRef index = spv_next_value(reader);
    if (!is_kind(LLVMTypeOf(index), LLVMIntegerTypeKind))
        spv_fail(reader->emitter, "an index is not an integer");
    return index;
}

static void define_built_in_pointer(struct reader *reader, const struct id *base, LLVMValueRef offset)
{
    spv_result_type(reader);
    struct id *pointer = spv_define(reader, ID_BUILT_IN_POINTER);
    pointer->built_in = base->built_in;
    pointer->value = offset;
}

static LLVMValueRef advance(struct reader *reader, LLVMValueRef offset, LLVMTypeRef type, LLVMValueRef index)
{
    LLVMTypeRef word = LLVMTypeOf(offset);
    LLVMValueRef size = constant_of(word, LLVMABISizeOfType(reader->emitter->layout, type));
    index = LLVMBuildIntCast2(reader->builder, index, word, true, "");
    return LLVMBuildAdd(reader->builder, offset, LLVMBuildMul(reader->builder, index, size, ""), "");
}

static void read_access_chain(struct reader *reader, bool has_element, bool is_in_bounds)
{
    struct emitter *emitter = reader->emitter;
    const struct id *base = spv_next_id(reader);
    bool is_built_in = base->kind == ID_BUILT_IN_POINTER;
    LLVMValueRef pointer = is_built_in ? spv_built_in_offset(reader, base) : spv_value(reader, base);
    LLVMTypeRef pointee = spv_pointee(reader, base->type), type = pointee;

    LIST(LLVMValueRef) indices = {0};
    LIST_PUSH(reader->arena, indices, has_element ? next_index(reader) : spv_i32(emitter, 0));
    if (is_built_in)
        pointer = advance(reader, pointer, type, indices.items[0]);
    while (spv_has_operand(reader)) {
        LLVMValueRef index = next_index(reader);
        if (is_kind(type, LLVMStructTypeKind)) {
            type = spv_member_type(emitter, type, spv_constant(emitter, index));
            index = spv_to_width(emitter, index, 32);
        } else if (is_kind(type, LLVMArrayTypeKind) || is_kind(type, LLVMVectorTypeKind)) {
            type = LLVMGetElementType(type);
        } else {
            spv_fail(emitter, "it has too many indices");
        }
        LIST_PUSH(reader->arena, indices, index);
        if (is_built_in)
            pointer = advance(reader, pointer, type, index);
    }

    if (is_built_in)
        define_built_in_pointer(reader, base, pointer);
    else
        spv_define_value(reader,
                         LLVMBuildGEPWithNoWrapFlags(reader->builder, pointee, pointer, indices.items, indices.count,
                                                     "", is_in_bounds ? LLVMGEPFlagInBounds : 0));
}

LLVMValueRef spv_built_in_offset(struct reader *reader, const struct id *pointer)
{
    struct id offset = *pointer;
    offset.kind = ID_VALUE;
    return spv_value(reader, &offset);
}

static bool read_built_in_cast(struct reader *reader)
{
    struct operands operands = reader->operands;
    const struct id *base = spv_id(reader, spv_word_of(reader, &operands));
    if (base->kind == ID_BUILT_IN_POINTER)
        define_built_in_pointer(reader, base, spv_built_in_offset(reader, base));
    return base->kind == ID_BUILT_IN_POINTER;
}

static void read_size_of(struct reader *reader)
{
    const struct id *pointer = spv_next_id(reader);
    spv_value(reader, pointer);
    uint64_t size = LLVMABISizeOfType(reader->emitter->layout, spv_pointee(reader, pointer->type));
    spv_define_value(reader, spv_i32(reader->emitter, size));
}

bool spv_read_address(struct reader *reader)
{
    switch (reader->grammar->number) {
    case SpvOpAccessChain: read_access_chain(reader, false, false); break;
    case SpvOpInBoundsAccessChain: read_access_chain(reader, false, true); break;
    case SpvOpPtrAccessChain: read_access_chain(reader, true, false); break;
    case SpvOpInBoundsPtrAccessChain: read_access_chain(reader, true, true); break;
    case SpvOpSizeOf: read_size_of(reader); break;
    case SpvOpBitcast:
    case SpvOpCopyObject:
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr: return read_built_in_cast(reader);
    default: return false;
    }
    return true;
}
