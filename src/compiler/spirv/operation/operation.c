#include "compiler/spirv/operation/emit.h"

#include <stdarg.h>
#include <stdio.h>

void spv_fail(struct emitter *emitter, const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (!emitter->instruction)
        PASS_FAIL(emitter->pass, "SPIR-V: %s", reason);
    else if (!emitter->word)
        PASS_FAIL(emitter->pass, "SPIR-V: %s: %s", emitter->instruction, reason);
    else
        PASS_FAIL(emitter->pass, "SPIR-V: %s at word %zu: %s", emitter->instruction, emitter->word, reason);
    longjmp(emitter->failure, 1);
}

static const void *opcode_key(uint32_t opcode)
{
    return (const void *)((uintptr_t)opcode + 1);
}

const struct rule *spv_rule(struct emitter *emitter, uint32_t opcode)
{
    static const struct rule *const tables[] = {
        spv_arithmetic_rules, spv_atomic_rules, spv_composite_rules, spv_convert_rules,
        spv_enqueue_rules,    spv_group_rules,  spv_image_rules,     spv_pipe_rules,
    };
    if (emitter->rules.count == 0)
        for (size_t i = 0; i < ARRAY_LEN(tables); i++)
            for (const struct rule *rule = tables[i]; rule->build; rule++)
                map_put(emitter->arena, &emitter->rules, opcode_key(rule->opcode), (void *)rule);
    const struct rule *rule = map_get(&emitter->rules, opcode_key(opcode));
    for (const struct rule *other = spv_fpga_rules; !rule && emitter->pass->is_for_fpga && other->build; other++)
        if (other->opcode == opcode)
            rule = other;
    if (!rule)
        spv_fail(emitter, "the instruction is not supported here");
    return rule;
}

static bool matches(const struct operation *operation, char letter, LLVMTypeRef type)
{
    unsigned bits = spv_bits(type);
    bool is_bool = bits == 1;
    bool is_integer = bits > 1 && is_kind(element_type(type), LLVMIntegerTypeKind);
    bool is_float = bits > 1 && !is_integer;
    bool is_scalar = !is_kind(type, LLVMVectorTypeKind);
    bool is_as_long = element_count(type) == element_count(operation->type);
    switch (letter) {
    case 'b': return is_bool && is_as_long;
    case 'i': return is_integer && is_as_long;
    case 'f': return is_float && is_as_long;
    case 'n': return bits > 1 && is_as_long;
    case 'w': return is_integer && bits == 32 && is_as_long;
    case 'B': return is_bool && is_scalar;
    case 'I': return is_integer && is_scalar;
    case 'F': return is_float && is_scalar;
    case 'W': return is_integer && bits == 32 && is_scalar;
    case 'x': return is_bool;
    case 'y': return is_integer;
    case 'z': return is_float;
    case 's': return bits != 0;
    case '=': return type == operation->type;
    case 'e': return element_type(type) == element_type(operation->type);
    case 'p': return is_kind(type, LLVMPointerTypeKind);
    case 'm': return spv_is_handle(type, "spirv.Image");
    case 'h': return is_kind(type, LLVMTargetExtTypeKind);
    case 'v': return is_kind(type, LLVMVoidTypeKind);
    case '*': return !is_kind(type, LLVMVoidTypeKind);
    default: return type == LLVMTypeOf(operation->operands[letter - '0']);
    }
}

static void check_signature(struct emitter *emitter, const struct operation *operation)
{
    const char *letter = operation->rule->signature;
    if (!matches(operation, *letter++, operation->type))
        spv_fail(emitter, "the result has the wrong type");
    bool is_optional = false;
    for (size_t i = 0; i < operation->count; i++) {
        if (*letter == '?') {
            is_optional = true;
            letter++;
        }
        if (!*letter)
            spv_fail(emitter, "it has too many operands");
        if (!matches(operation, *letter, LLVMTypeOf(operation->operands[i])))
            spv_fail(emitter, "operand %zu has the wrong type", i + 1);
        letter += letter[1] != '.';
    }
    if (!is_optional && *letter && *letter != '?')
        spv_fail(emitter, "it has too few operands");
}

LLVMValueRef spv_emit(struct emitter *emitter, struct operation *operation)
{
    struct rule rule =
        operation->is_extended ? spv_extended_rule(operation->grammar) : *spv_rule(emitter, operation->grammar->number);
    operation->rule = &rule;
    check_signature(emitter, operation);
    LLVMValueRef result = rule.build(emitter, operation);
    operation->rule = NULL;
    if (!is_kind(operation->type, LLVMVoidTypeKind) && LLVMTypeOf(result) != operation->type)
        spv_fail(emitter, "the result has the wrong type");
    return result;
}
