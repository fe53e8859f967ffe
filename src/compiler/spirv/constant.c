/* Constants and specialization constants. */
#include "compiler/spirv/reader.h"

/* The value that the application gave the current constant, or NULL. */
static const uint64_t *specialization(struct reader *reader)
{
    struct operands operands;
    if (!spv_decoration(reader->result, SpvDecorationSpecId, &operands))
        return NULL;
    uint32_t id = spv_word_of(reader, &operands);
    for (size_t i = reader->specialization_count; i-- > 0;)
        if (reader->specializations[i].id == id)
            return &reader->specializations[i].value;
    return NULL;
}

static LLVMValueRef read_bool(struct reader *reader, bool value)
{
    const uint64_t *given = specialization(reader);
    return constant_of(spv_integer(reader->emitter, 1, 1), given ? *given != 0 : value);
}

LLVMValueRef spv_next_number(struct reader *reader, LLVMTypeRef type, const uint64_t *replacement)
{
    unsigned bits = spv_bits(type), count = (bits + 63) / 64;
    if (bits < 2 || element_count(type) != 1)
        spv_fail(reader->emitter, "the type is not a number");
    uint64_t *words = ARENA_NEW(reader->arena, uint64_t, count);
    for (unsigned bit = 0; bit < bits; bit += 32)
        words[bit / 64] |= (uint64_t)spv_next_word(reader) << bit % 64;
    if (replacement)
        words[0] = *replacement;
    return LLVMConstBitCast(LLVMConstIntOfArbitraryPrecision(spv_integer(reader->emitter, bits, 1), count, words),
                            type);
}

static bool holds_image(LLVMTypeRef type)
{
    if (is_kind(type, LLVMArrayTypeKind))
        return holds_image(LLVMGetElementType(type));
    for (unsigned i = 0; is_kind(type, LLVMStructTypeKind) && i < LLVMCountStructElementTypes(type); i++)
        if (holds_image(LLVMStructGetTypeAtIndex(type, i)))
            return true;
    return spv_is_handle(type, "spirv.Image");
}

LLVMValueRef spv_null(struct reader *reader, LLVMTypeRef type)
{
    if (is_kind(type, LLVMVoidTypeKind) || holds_image(type))
        spv_fail(reader->emitter, "the type has no null value");
    return LLVMConstNull(type);
}

static void read_sampler(struct reader *reader)
{
    /* The bits of a sampler_t in OpenCL C. */
    enum { NORMALIZED = 1, ADDRESSING_SHIFT = 1, NEAREST = 0x10, LINEAR = 0x20 };
    uint32_t addressing = spv_next_word(reader), is_normalized = spv_next_word(reader), filter = spv_next_word(reader);
    if (!spv_is_handle(spv_result_type(reader), "spirv.Sampler") || addressing > SpvSamplerAddressingModeRepeatMirrored)
        spv_fail(reader->emitter, "it is not a valid sampler");
    uint32_t bits = addressing << ADDRESSING_SHIFT | (is_normalized ? NORMALIZED : 0) | (filter ? LINEAR : NEAREST);
    spv_define(reader, ID_SAMPLER)->value = spv_i32(reader->emitter, bits);
}

static void read_operation(struct reader *reader)
{
    uint32_t opcode = spv_next_word(reader);
    reader->grammar = grammar_find(&grammar_instructions, opcode);
    if (!reader->grammar || !reader->grammar->has_type)
        spv_fail(reader->emitter, "opcode %u does not compute a value", opcode);
    reader->emitter->instruction = arena_format(reader->arena, "OpSpecConstantOp %s", reader->grammar->name);
    spv_read_computation(reader);
}

static bool has_undefined_operand(struct reader *reader)
{
    struct operands operands = reader->operands;
    const struct grammar_entry *grammar = reader->grammar;
    if (grammar->number == SpvOpSpecConstantOp)
        grammar = grammar_find(&grammar_instructions, spv_word_of(reader, &operands));
    for (const char *kind = grammar ? grammar->operands : ""; *kind && operands.next < operands.end;
         kind += kind[1] != '\0') {
        uint32_t word = *operands.next++;
        if (*kind == 'i' && spv_id(reader, word)->kind == ID_UNDEFINED)
            return true;
    }
    return false;
}

static void read_compound(struct reader *reader)
{
    if (reader->grammar->number == SpvOpSpecConstantOp)
        read_operation(reader);
    else
        spv_read_computation(reader);
}

void spv_read_postponed_constants(struct reader *reader)
{
    for (size_t i = 0; i < reader->postponed.count; i++) {
        spv_begin(reader, reader->postponed.items[i]);
        read_compound(reader);
    }
}

bool spv_read_constant(struct reader *reader)
{
    switch (reader->grammar->number) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: spv_define_value(reader, read_bool(reader, true)); break;
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse: spv_define_value(reader, read_bool(reader, false)); break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        spv_define_value(reader, spv_next_number(reader, spv_result_type(reader), specialization(reader)));
        break;
    case SpvOpConstantNull: spv_define_value(reader, spv_null(reader, spv_result_type(reader))); break;
    case SpvOpConstantSampler: read_sampler(reader); break;
    case SpvOpConstantPipeStorage: spv_read_pipe_storage(reader); break;
    case SpvOpConstantFunctionPointerINTEL: spv_read_function_pointer(reader); break;
    case SpvOpSpecConstantOp:
    case SpvOpUndef:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (has_undefined_operand(reader))
            LIST_PUSH(reader->arena, reader->postponed, reader->instruction);
        else
            read_compound(reader);
        break;
    default: return false;
    }
    return true;
}
