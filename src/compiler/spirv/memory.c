/* Variables, loads, stores and copies. */
#include "abi/spirv/support.h"
#include "bridge/support.h"
#include "compiler/fpga/fpga.h"
#include "compiler/ir/retarget.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/spirv.h"

struct access {
    uint32_t alignment;
    bool is_volatile;
};

static uint32_t checked_alignment(struct reader *reader, uint32_t alignment)
{
    /* LLVM 22's back end writes an alignment of 128 as a byte that it has sign-extended. */
    if (alignment == (uint32_t)INT8_MIN)
        return -INT8_MIN;
    if (alignment & (alignment - 1))
        spv_fail(reader->emitter, "the alignment %u is not a power of two", alignment);
    return alignment;
}

uint32_t spv_alignment(struct reader *reader, const struct id *id)
{
    struct operands operands;
    if (!spv_decoration(id, SpvDecorationAlignmentId, &operands))
        return checked_alignment(reader, spv_decoration_word(reader, id, SpvDecorationAlignment, 0));
    LLVMValueRef alignment = spv_value(reader, spv_id(reader, spv_word_of(reader, &operands)));
    return checked_alignment(reader, spv_constant(reader->emitter, alignment));
}

/* Without an alignment none is assumed, since the pointer may lead into a packed structure. */
static struct access next_access(struct reader *reader)
{
    uint32_t mask = spv_has_operand(reader) ? spv_next_word(reader) : 0;
    uint32_t alignment = mask & SpvMemoryAccessAlignedMask ? checked_alignment(reader, spv_next_word(reader)) : 0;
    uint32_t with_ids = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask |
                        SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask;
    for (int i = __builtin_popcount(mask & with_ids); i > 0; i--)
        spv_next_word(reader);
    return (struct access){alignment ? alignment : 1, mask & SpvMemoryAccessVolatileMask};
}

static LLVMValueRef with_access(struct reader *reader, LLVMValueRef instruction)
{
    struct access access = next_access(reader);
    LLVMSetAlignment(instruction, access.alignment);
    LLVMSetVolatile(instruction, access.is_volatile);
    return instruction;
}

static LLVMValueRef as_pointer(struct reader *reader, const struct id *id)
{
    LLVMValueRef pointer = spv_value(reader, id);
    if (!is_kind(LLVMTypeOf(pointer), LLVMPointerTypeKind))
        spv_fail(reader->emitter, "%%%u is not a pointer", id->number);
    return pointer;
}

static LLVMValueRef next_initializer(struct reader *reader, LLVMTypeRef type)
{
    LLVMValueRef value = spv_has_operand(reader) ? spv_next_value(reader) : NULL;
    if (value && (LLVMTypeOf(value) != type || (!reader->function && !LLVMIsConstant(value))))
        spv_fail(reader->emitter, "the initializer is not a constant of the variable's type");
    return value;
}

static void align_variable(struct reader *reader, LLVMValueRef variable, LLVMTypeRef type)
{
    uint32_t given = spv_alignment(reader, reader->result),
             natural = LLVMABIAlignmentOfType(reader->emitter->layout, type);
    LLVMSetAlignment(variable, given > natural ? given : natural);
}

static void set_host_name(struct reader *reader, LLVMValueRef variable)
{
    struct operands operands;
    if (!spv_decoration(reader->result, SPIRV_DECORATION_HOST_ACCESS, &operands) &&
        !spv_decoration(reader->result, SpvDecorationHostAccessINTEL, &operands))
        return;
    spv_word_of(reader, &operands); /* whether the host reads or writes */
    bridge_add_global_attribute(variable, SPIRV_HOST_NAME_ATTRIBUTE, spv_string_of(reader, &operands));
}

/* The file of an I/O pipe is named after its number. */
static void set_pipe_file(struct reader *reader, LLVMValueRef storage)
{
    struct operands operands;
    if (spv_decoration(reader->result, SpvDecorationIOPipeStorageINTEL, &operands))
        channel_set_number(reader->emitter->pass, storage, CHANNEL_FILE_ATTRIBUTE, spv_word_of(reader, &operands));
}

/* As the variable that DPC++ emits in its place: the size of a packet, its alignment, and the capacity. */
void spv_read_pipe_storage(struct reader *reader)
{
    struct emitter *emitter = reader->emitter;
    LLVMValueRef members[3];
    for (size_t i = 0; i < ARRAY_LEN(members); i++)
        members[i] = spv_i32(emitter, spv_next_word(reader));
    LLVMValueRef content = LLVMConstStructInContext(emitter->context, members, ARRAY_LEN(members), false);
    LLVMValueRef storage = LLVMAddGlobalInAddressSpace(emitter->module, LLVMTypeOf(content), "", SPACE_GLOBAL);
    spv_link(reader, reader->result, storage);
    LLVMSetInitializer(storage, content);
    LLVMSetGlobalConstant(storage, true);
    set_host_name(reader, storage);
    set_pipe_file(reader, storage);
    spv_define_value(reader, storage);
}

void spv_read_global_variable(struct reader *reader)
{
    struct id *id = reader->result;
    struct operands built_in;
    spv_result_type(reader);
    LLVMTypeRef type = spv_pointee(reader, reader->type);
    unsigned space = spv_address_space(reader, spv_next_word(reader));
    if (spv_decoration(id, SpvDecorationBuiltIn, &built_in)) {
        spv_define(reader, ID_BUILT_IN_POINTER)->value = LLVMConstNull(spv_integer(reader->emitter, 64, 1));
        id->built_in = spv_word_of(reader, &built_in);
        return;
    }

    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(reader->emitter->module, type, "", space);
    if (!spv_link(reader, id, variable))
        LIST_PUSH(reader->arena, reader->variables, reader->instruction);
    bool is_constant =
        space == SPACE_CONSTANT || (spv_has_operand(reader) && spv_decoration(id, SpvDecorationConstant, NULL));
    LLVMSetGlobalConstant(variable, is_constant && space != SPACE_LOCAL);
    align_variable(reader, variable, type);
    set_host_name(reader, variable);
    set_pipe_file(reader, variable);
    spv_define_value(reader, variable);
}

void spv_initialize_global_variables(struct reader *reader)
{
    for (size_t i = 0; i < reader->variables.count; i++) {
        spv_begin(reader, reader->variables.items[i]);
        LLVMValueRef variable = reader->result->value;
        LLVMTypeRef type = LLVMGlobalGetValueType(variable);
        bool is_local = spv_next_word(reader) == SpvStorageClassWorkgroup;
        LLVMValueRef initializer = is_local ? LLVMGetUndef(type) : next_initializer(reader, type);
        LLVMSetInitializer(variable, initializer ? initializer : spv_null(reader, type));
    }
}

static void read_private_variable(struct reader *reader)
{
    spv_result_type(reader);
    LLVMTypeRef type = spv_pointee(reader, reader->type);
    if (spv_next_word(reader) != SpvStorageClassFunction)
        spv_fail(reader->emitter, "a variable in a function must be of the storage class Function");
    LLVMValueRef initializer = next_initializer(reader, type);

    LLVMPositionBuilderAtEnd(reader->builder, LLVMGetEntryBasicBlock(reader->function->value));
    LLVMValueRef variable = LLVMBuildAlloca(reader->builder, type, reader->result->name ? reader->result->name : "");
    LLVMPositionBuilderAtEnd(reader->builder, reader->block);
    align_variable(reader, variable, type);
    if (initializer)
        LLVMBuildStore(reader->builder, initializer, variable);
    spv_define_value(reader, variable);
}

static void load_built_in(struct reader *reader, const struct id *pointer, LLVMTypeRef type)
{
    LLVMValueRef offset = spv_built_in_offset(reader, pointer);
    if (element_count(type) > 1 && LLVMIsNull(offset)) {
        spv_define(reader, ID_BUILT_IN_VECTOR)->built_in = pointer->built_in;
        return;
    }
    LLVMValueRef size = constant_of(LLVMTypeOf(offset), spv_built_in_element_size(reader->emitter, pointer->built_in));
    LLVMValueRef index = spv_to_width(reader->emitter, LLVMBuildUDiv(reader->builder, offset, size, ""), 32);
    spv_define_value(reader, spv_built_in(reader->emitter, pointer->built_in, type, index));
}

static void read_load(struct reader *reader)
{
    LLVMTypeRef type = spv_result_type(reader);
    const struct id *source = spv_next_id(reader);
    if (!LLVMTypeIsSized(type))
        spv_fail(reader->emitter, "the result has the wrong type");
    if (source->kind == ID_BUILT_IN_POINTER)
        load_built_in(reader, source, type);
    else
        spv_define_value(reader,
                         with_access(reader, LLVMBuildLoad2(reader->builder, type, as_pointer(reader, source), "")));
}

static void read_store(struct reader *reader)
{
    LLVMValueRef pointer = as_pointer(reader, spv_next_id(reader));
    with_access(reader, LLVMBuildStore(reader->builder, spv_next_value(reader), pointer));
}

static LLVMValueRef next_copy_size(struct reader *reader, const struct id *target)
{
    struct emitter *emitter = reader->emitter;
    if (reader->grammar->number == SpvOpCopyMemory)
        return constant_of(spv_integer(emitter, 64, 1),
                           LLVMABISizeOfType(emitter->layout, spv_pointee(reader, target->type)));
    LLVMValueRef size = spv_next_value(reader);
    if (!is_kind(LLVMTypeOf(size), LLVMIntegerTypeKind))
        spv_fail(emitter, "the size is not an integer");
    return spv_to_width(emitter, size, 64);
}

static void read_copy(struct reader *reader)
{
    const struct id *target = spv_next_id(reader);
    LLVMValueRef to = as_pointer(reader, target), from = as_pointer(reader, spv_next_id(reader));
    LLVMValueRef size = next_copy_size(reader, target);
    struct access writing = next_access(reader), reading = spv_has_operand(reader) ? next_access(reader) : writing;
    LLVMValueRef copy = LLVMBuildMemCpy(reader->builder, to, writing.alignment, from, reading.alignment, size);
    LLVMSetOperand(copy, 3,
                   constant_of(spv_integer(reader->emitter, 1, 1), writing.is_volatile || reading.is_volatile));
}

bool spv_read_memory(struct reader *reader)
{
    switch (reader->grammar->number) {
    case SpvOpVariable: read_private_variable(reader); break;
    case SpvOpLoad: read_load(reader); break;
    case SpvOpStore: read_store(reader); break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: read_copy(reader); break;
    /* LLVM takes these hints only in pairs and only on the variable itself, which SPIR-V does not promise. */
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop: break;
    default: return false;
    }
    return true;
}
