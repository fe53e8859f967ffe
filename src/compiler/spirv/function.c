/* Functions: first all their headers, since a call may come before its callee, and then each body. */
#include <string.h>

#include "compiler/spirv/reader.h"
#include "compiler/support/walk.h"

static void declare_function(struct reader *reader)
{
    struct emitter *emitter = reader->emitter;
    uint32_t control = spv_next_word(reader);
    LLVMTypeRef type = spv_next_type(reader)->llvm;
    if (!is_kind(type, LLVMFunctionTypeKind))
        spv_fail(emitter, "its type is not a function type");
    struct id *id = spv_define(reader, ID_FUNCTION);
    id->value = spv_add_function(emitter, type, LLVMSPIRFUNCCallConv);
    id->is_imported = spv_link(reader, id, id->value);
    if (control & SpvFunctionControlDontInlineMask)
        add_attribute(emitter->pass, id->value, LLVMAttributeFunctionIndex, "noinline", 0);
    reader->function = id;
}

void spv_pass_by_value(struct reader *reader, LLVMValueRef function, unsigned index, LLVMTypeRef type)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAddAttributeAtIndex(function, index + 1, LLVMCreateTypeAttribute(reader->emitter->context, kind, type));
}

static void declare_parameter(struct reader *reader)
{
    struct id *function = reader->function, *id = reader->result;
    if (!function || function->parameters.count == LLVMCountParams(function->value))
        spv_fail(reader->emitter, "there is no such parameter");
    unsigned index = function->parameters.count;
    spv_define_value(reader, LLVMGetParam(function->value, index));
    if (id->kind != ID_VALUE)
        spv_fail(reader->emitter, "the result has the wrong type");
    LIST_PUSH(reader->arena, function->parameters, id);
    if (!id->type->pointee)
        return;
    if (spv_has_parameter_attribute(id, SpvFunctionParameterAttributeByVal))
        spv_pass_by_value(reader, function->value, index, spv_pointee(reader, id->type));
    if (spv_has_parameter_attribute(id, SpvFunctionParameterAttributeNoAlias))
        add_attribute(reader->emitter->pass, function->value, index + 1, "noalias", 0);
    if (spv_alignment(reader, id))
        add_attribute(reader->emitter->pass, function->value, index + 1, "align", spv_alignment(reader, id));
}

void spv_declare_functions(struct reader *reader, const uint32_t *at)
{
    for (; at < reader->end; at += *at >> SpvWordCountShift) {
        uint32_t opcode = *at & SpvOpCodeMask;
        reader->has_lines |= opcode == SpvOpLine;
        if (opcode != SpvOpFunction && opcode != SpvOpFunctionParameter && opcode != SpvOpFunctionEnd)
            continue;
        spv_begin(reader, at);
        if (opcode == SpvOpFunctionParameter) {
            declare_parameter(reader);
        } else if (!reader->function != (opcode == SpvOpFunction)) {
            spv_fail(reader->emitter, "OpFunction and OpFunctionEnd are not in pairs");
        } else if (opcode == SpvOpFunction) {
            declare_function(reader);
        } else {
            if (reader->function->parameters.count != LLVMCountParams(reader->function->value))
                spv_fail(reader->emitter, "the function lacks a parameter");
            reader->function = NULL;
        }
    }
    if (reader->function)
        spv_fail(reader->emitter, "the module is cut short inside a function");
}

LLVMValueRef spv_call_function(struct reader *reader, LLVMValueRef function, LLVMValueRef *arguments)
{
    unsigned count = LLVMCountParams(function);
    LLVMValueRef call =
        LLVMBuildCall2(reader->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    /* Caller and callee must agree on where a copy lies on the stack. */
    static const char *const shared[] = {"byval", "align"};
    for (size_t i = 0; i < ARRAY_LEN(shared); i++) {
        unsigned kind = LLVMGetEnumAttributeKindForName(shared[i], strlen(shared[i]));
        for (unsigned index = 1; index <= count; index++) {
            LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(function, index, kind);
            if (attribute)
                LLVMAddCallSiteAttribute(call, index, attribute);
        }
    }
    return call;
}

static void read_in_body(struct reader *reader)
{
    uint32_t opcode = reader->grammar->number;
    if (spv_read_debug(reader) || opcode == SpvOpFunctionParameter)
        return;
    if (!reader->block != (opcode == SpvOpLabel))
        spv_fail(reader->emitter, reader->block ? "the block before it has no end" : "it is not inside a block");
    if (opcode == SpvOpLabel)
        spv_read_label(reader);
    else if (!spv_read_memory(reader) && !spv_read_control(reader) && !spv_read_preamble(reader))
        spv_read_computation(reader);
}

static void finish_body(struct reader *reader, LLVMBasicBlockRef variables, LLVMBasicBlockRef first)
{
    LLVMValueRef function = reader->function->value;
    if (!first != reader->function->is_imported)
        spv_fail(reader->emitter, first ? "an imported function has a body" : "the function has no body");
    if (!first) {
        LLVMDeleteBasicBlock(variables);
        return;
    }
    LLVMPositionBuilderAtEnd(reader->builder, variables);
    LLVMBuildBr(reader->builder, first);
    FOR_BLOCKS (block, function)
        if (!LLVMGetBasicBlockTerminator(block))
            spv_fail(reader->emitter, "a block is not defined or has no end");
    spv_fill_phis(reader);
}

const uint32_t *spv_read_function(struct reader *reader, const uint32_t *at)
{
    at = spv_begin(reader, at);
    struct id *function = reader->function = reader->result;
    LLVMBasicBlockRef variables = LLVMAppendBasicBlockInContext(reader->emitter->context, function->value, "");
    LLVMBasicBlockRef first = NULL;
    function->body = at;
    if (!function->is_imported)
        spv_begin_lines(reader, function->value, at);
    /* spv_declare_functions() has seen the end. */
    for (at = spv_begin(reader, at); reader->grammar->number != SpvOpFunctionEnd; at = spv_begin(reader, at)) {
        read_in_body(reader);
        if (!first)
            first = reader->block;
    }
    finish_body(reader, variables, first);
    LLVMSetCurrentDebugLocation2(reader->builder, NULL);
    reader->function = NULL;
    return at;
}
