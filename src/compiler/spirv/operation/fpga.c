/* The instructions that only the FPGA emulator takes. */
#include "compiler/fpga/fpga.h"

#include <string.h>

#include "abi/program/metadata.h"
#include "bridge/ir.h"
#include "bridge/support.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/spirv/operation/emit.h"

/* "pipe<id, int, 4>" for "sycl::_V1::ext::intel::pipe<id, int, 4>::m_Storage". */
static const char *pipe_name(struct emitter *emitter, LLVMValueRef storage)
{
    const char *name = ir_readable_name(emitter->arena, storage);
    const char *start = strstr(name, "pipe<"), *end = strstr(name, "::m_Storage");
    if (start && end > start)
        return arena_format(emitter->arena, "%.*s", (int)(end - start), start);
    return arena_format(emitter->arena, "pipe %s", name);
}

static uint64_t storage_member(struct emitter *emitter, LLVMValueRef storage, unsigned index)
{
    LLVMValueRef content = LLVMIsAGlobalVariable(storage) ? LLVMGetInitializer(storage) : NULL;
    /* A class that is derived from DPC++'s has it as its first member. */
    while (content && is_aggregate_type(LLVMTypeOf(content)) && LLVMGetAggregateElement(content, 0) &&
           is_aggregate_type(LLVMTypeOf(LLVMGetAggregateElement(content, 0))))
        content = LLVMGetAggregateElement(content, 0);
    LLVMValueRef member =
        content && is_aggregate_type(LLVMTypeOf(content)) ? LLVMGetAggregateElement(content, index) : NULL;
    if (!member)
        spv_fail(emitter, "operand 1 is not the pipe storage of this module");
    return spv_constant(emitter, member);
}

static void copy_attribute(struct emitter *emitter, LLVMValueRef from, const char *name, LLVMValueRef to,
                           const char *new_name)
{
    const char *value = ir_attribute(emitter->arena, from, name);
    if (value)
        bridge_add_global_attribute(to, new_name, value);
}

static LLVMValueRef build_pipe(struct emitter *emitter, const struct operation *operation)
{
    enum { PACKET_BYTES, PACKET_ALIGNMENT, CAPACITY };
    if (!spv_is_handle(operation->type, "spirv.Pipe"))
        spv_fail(emitter, "the result is not a pipe");
    LLVMValueRef storage = bridge_underlying_object(operation->operands[0]);
    uint64_t bytes = storage_member(emitter, storage, PACKET_BYTES), depth = storage_member(emitter, storage, CAPACITY);
    const char *symbol = arena_format(emitter->arena, "%s.channel", ir_name(storage));
    LLVMValueRef variable = LLVMGetNamedGlobal(emitter->module, symbol);
    if (!variable) {
        variable = LLVMAddGlobalInAddressSpace(emitter->module, operation->type, symbol, SPACE_GLOBAL);
        LLVMSetInitializer(variable, LLVMConstNull(operation->type));
        LLVMSetLinkage(variable, LLVMGetLinkage(storage));
        channel_declare(emitter->pass, variable, pipe_name(emitter, storage), bytes);
        channel_set_number(emitter->pass, variable, CHANNEL_DEPTH_ATTRIBUTE, depth);
        copy_attribute(emitter, storage, CHANNEL_FILE_ATTRIBUTE, variable, CHANNEL_FILE_ATTRIBUTE);
        copy_attribute(emitter, storage, SPIRV_HOST_NAME_ATTRIBUTE, variable, CHANNEL_HOST_NAME_ATTRIBUTE);
    }
    return LLVMBuildLoad2(emitter->builder, operation->type, variable, "");
}

static LLVMValueRef build_blocking(struct emitter *emitter, const struct operation *operation)
{
    operation->operands[1] = spv_to_space(emitter, operation->operands[1], SPACE_GENERIC);
    LLVMValueRef call =
        spv_call(emitter, spv_integer(emitter, 32, 1), operation->rule->name, operation->operands, operation->count);
    mark_blocking(emitter->pass, call);
    return call;
}

static LLVMValueRef build_same(struct emitter *emitter, const struct operation *operation)
{
    if (!is_kind(operation->type, LLVMPointerTypeKind))
        return operation->operands[0];
    return spv_to_space(emitter, operation->operands[0], LLVMGetPointerAddressSpace(operation->type));
}

const struct rule spv_fpga_rules[] = {
    {SpvOpCreatePipeFromPipeStorage, "hp", build_pipe},
    {SpvOpReadPipeBlockingINTEL, "vhpWW", build_blocking, "__read_pipe_2"},
    {SpvOpWritePipeBlockingINTEL, "vhpWW", build_blocking, "__write_pipe_2"},
    {SpvOpFPGARegINTEL, "*=", build_same},
    {SpvOpPtrCastToCrossWorkgroupINTEL, "pp", build_same},
    {SpvOpCrossWorkgroupCastToPtrINTEL, "pp", build_same},
    {0},
};
