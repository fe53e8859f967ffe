/* Gathers an instruction's operands and decorations for the rules in operation/. */
#include "compiler/spirv/reader.h"

static LLVMFastMathFlags fast_math_flags(uint32_t mode)
{
    static const uint32_t flags[][2] = {
        {SpvFPFastMathModeNotNaNMask, LLVMFastMathNoNaNs},
        {SpvFPFastMathModeNotInfMask, LLVMFastMathNoInfs},
        {SpvFPFastMathModeNSZMask, LLVMFastMathNoSignedZeros},
        {SpvFPFastMathModeAllowRecipMask, LLVMFastMathAllowReciprocal},
        {SpvFPFastMathModeFastMask, LLVMFastMathAll},
        {SpvFPFastMathModeAllowContractMask, LLVMFastMathAllowContract},
        {SpvFPFastMathModeAllowReassocMask, LLVMFastMathAllowReassoc},
    };
    LLVMFastMathFlags result = LLVMFastMathNone;
    for (size_t i = 0; i < ARRAY_LEN(flags); i++)
        if (mode & flags[i][0])
            result |= flags[i][1];
    return result;
}

static void read_decorations(struct reader *reader, struct operation *operation)
{
    const struct id *result = reader->result;
    struct operands rounding;
    if (spv_decoration(result, SpvDecorationFPRoundingMode, &rounding))
        operation->rounding = spv_rounding(reader->emitter, spv_word_of(reader, &rounding));
    operation->is_saturated = spv_decoration(result, SpvDecorationSaturatedConversion, NULL);
    operation->has_no_signed_wrap = spv_decoration(result, SpvDecorationNoSignedWrap, NULL);
    operation->has_no_unsigned_wrap = spv_decoration(result, SpvDecorationNoUnsignedWrap, NULL);
    operation->fast_math = fast_math_flags(spv_decoration_word(reader, result, SpvDecorationFPFastMathMode, 0));
}

static LLVMValueRef next_argument(struct reader *reader, struct operation *operation)
{
    const struct id *id = spv_next_id(reader);
    if (id->kind == ID_FUNCTION)
        return id->value; /* a block to enqueue */
    LLVMValueRef value = spv_value(reader, id);
    if (!operation->pointee && id->type->pointee && LLVMTypeIsSized(id->type->pointee->llvm))
        operation->pointee = id->type->pointee->llvm;
    return value;
}

static void read_operation(struct reader *reader, struct operation operation)
{
    LIST(LLVMValueRef) operands = {0};
    for (const char *kind = operation.grammar->operands; *kind && spv_has_operand(reader); kind += kind[1] != '\0') {
        LLVMValueRef value =
            *kind == 'i' ? next_argument(reader, &operation) : spv_i32(reader->emitter, spv_next_word(reader));
        LIST_PUSH(reader->arena, operands, value);
    }
    operation.type = spv_result_type(reader);
    operation.operands = operands.items;
    operation.count = operands.count;
    if (reader->result)
        read_decorations(reader, &operation);
    spv_define_value(reader, spv_emit(reader->emitter, &operation));
}

static void read_extended(struct reader *reader)
{
    const struct id *set = spv_next_id(reader);
    uint32_t number = spv_next_word(reader);
    if (set->kind != ID_OPENCL_SET)
        spv_fail(reader->emitter, "%%%u is not an instruction set", set->number);
    const struct grammar_entry *grammar = grammar_find(&grammar_opencl_instructions, number);
    if (!grammar)
        spv_fail(reader->emitter, "OpenCL.std has no instruction %u", number);
    reader->emitter->instruction = arena_format(reader->arena, "OpExtInst %s", grammar->name);
    read_operation(reader, (struct operation){.grammar = grammar, .is_extended = true});
}

/* Asks only for the component that is used. */
static bool extract_built_in(struct reader *reader)
{
    struct operands operands = reader->operands;
    const struct id *vector = spv_id(reader, spv_word_of(reader, &operands));
    if (vector->kind != ID_BUILT_IN_VECTOR)
        return false;
    uint32_t index = spv_word_of(reader, &operands);
    LLVMTypeRef type = spv_member_type(reader->emitter, vector->type->llvm, index);
    spv_define_value(reader, spv_built_in(reader->emitter, vector->built_in, type, spv_i32(reader->emitter, index)));
    return true;
}

void spv_read_computation(struct reader *reader)
{
    uint32_t opcode = reader->grammar->number;
    if (spv_read_address(reader) || (opcode == SpvOpCompositeExtract && extract_built_in(reader)))
        return;
    if (opcode == SpvOpUndef) {
        spv_define_value(reader, LLVMGetUndef(spv_result_type(reader)));
    } else if (opcode == SpvOpExtInst) {
        read_extended(reader);
    } else {
        spv_rule(reader->emitter, opcode);
        read_operation(reader, (struct operation){.grammar = reader->grammar});
    }
}
