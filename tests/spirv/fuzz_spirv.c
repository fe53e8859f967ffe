/* A libFuzzer target for everything that reads the bytes of a SPIR-V module. */
#include <spirv/unified1/spirv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/spirv/spirv.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static uint32_t length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

static uint32_t *any_instruction(uint32_t *words, size_t count, unsigned *seed)
{
    size_t at = SPIRV_HEADER_WORDS, within = at + rand_r(seed) % (count - at);
    while (at + length_of(words + at) <= within)
        at += length_of(words + at);
    return words + at;
}

/* Most changes to bytes break the framing and get no further, so most mutations here are of whole words. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    enum { BYTES, OPCODE, NEAR_OPCODE, REMOVE, REPEAT, LENGTHEN, SHORTEN, SMALL_OPERAND, KINDS = 12 };
    uint32_t *words = (uint32_t *)data;
    int kind = rand_r(&seed) % KINDS;
    if (kind == BYTES || spirv_check_framing(data, size) || words[0] != SpvMagicNumber)
        return LLVMFuzzerMutate(data, size, capacity);
    size_t count = size / sizeof *words;
    uint32_t *target = any_instruction(words, count, &seed), *other = any_instruction(words, count, &seed);
    uint32_t length = length_of(target), *operand = target + rand_r(&seed) % length;
    int growth = kind == REMOVE ? -(int)length : kind == REPEAT ? (int)length : (kind == LENGTHEN) - (kind == SHORTEN);
    if (size + growth * sizeof *words > capacity)
        return size;

    if (growth) {
        uint32_t *rest = kind == REPEAT ? target : target + length;
        memmove(rest + growth, rest, (words + count - rest) * sizeof *words);
        if (kind == LENGTHEN || (kind == SHORTEN && length > 1))
            *target += (uint32_t)growth << SpvWordCountShift;
    } else if (kind == OPCODE) {
        *target = length << SpvWordCountShift | rand_r(&seed) % (SpvOpPtrDiff + 1);
    } else if (kind == NEAR_OPCODE) {
        *target ^= rand_r(&seed) % 16;
    } else if (operand != target) {
        *operand = kind == SMALL_OPERAND ? (uint32_t)rand_r(&seed) % 200 : other[length_of(other) > 1];
    }
    return size + growth * sizeof *words;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct spirv_specialization values[] = {{7, 3}, {8, 0}};
    if (!spirv_check_framing(data, size))
        spirv_specialization_size(data, size, values[0].id);

    struct arena arena = {0};
    struct pass pass = {.arena = &arena, .context = LLVMContextCreate()};
    pass.builder = LLVMCreateBuilderInContext(pass.context);
    pass.is_debugged = true;
    spirv_read(&pass, data, size, values, ARRAY_LEN(values));
    if (!pass.module == !pass.error)
        abort();
    LLVMDisposeBuilder(pass.builder);
    LLVMContextDispose(pass.context);
    arena_free(&arena);
    return 0;
}
