#include "abi/spirv/module.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "abi/spirv/support.h"

uint32_t spirv_word(const void *module, size_t index)
{
    uint32_t magic, word;
    memcpy(&magic, module, sizeof magic);
    memcpy(&word, (const char *)module + index * sizeof word, sizeof word);
    return magic == SpvMagicNumber ? word : __builtin_bswap32(word);
}

static size_t length_at(const void *module, size_t at)
{
    return spirv_word(module, at) >> SpvWordCountShift;
}

const char *spirv_check_framing(const void *module, size_t bytes)
{
    size_t count = bytes / sizeof(uint32_t);
    if (count == 0 || spirv_word(module, 0) != SpvMagicNumber)
        return "the module does not start with SPIR-V's magic number";
    if (count <= SPIRV_HEADER_WORDS || bytes % sizeof(uint32_t))
        return "the SPIR-V module is cut short";
    uint32_t version = spirv_word(module, 1);
    if ((version & ~0xff00U) != 0x10000 || (version >> 8 & 0xff) > SPIRV_LAST_MINOR_VERSION)
        return "the module's SPIR-V version is not one of 1.0 to 1.6";
    for (size_t at = SPIRV_HEADER_WORDS; at < count; at += length_at(module, at)) {
        if (length_at(module, at) == 0)
            return "a SPIR-V instruction has a word count of 0";
        if (length_at(module, at) > count - at)
            return "the SPIR-V module is cut short inside an instruction";
    }
    return NULL;
}

/* Where the first instruction starts whose first operands match `pattern`, in which UINT64_MAX is any; or 0. */
static size_t find(const void *module, size_t bytes, SpvOp opcode, const uint64_t pattern[3], size_t least_length)
{
    for (size_t at = SPIRV_HEADER_WORDS; at < bytes / sizeof(uint32_t); at += length_at(module, at)) {
        if ((spirv_word(module, at) & SpvOpCodeMask) != opcode || length_at(module, at) < least_length)
            continue;
        size_t i = 1;
        while (i < least_length && (pattern[i - 1] == UINT64_MAX || pattern[i - 1] == spirv_word(module, at + i)))
            i++;
        if (i == least_length)
            return at;
    }
    return 0;
}

size_t spirv_specialization_size(const void *module, size_t bytes, uint32_t id)
{
    size_t decoration = find(module, bytes, SpvOpDecorate, (uint64_t[]){UINT64_MAX, SpvDecorationSpecId, id}, 4);
    if (!decoration)
        return 0;
    uint32_t target = spirv_word(module, decoration + 1);
    size_t constant = find(module, bytes, SpvOpSpecConstant, (uint64_t[3]){UINT64_MAX, target}, 3);
    if (!constant)
        return 1; /* a boolean */
    const uint64_t type[3] = {spirv_word(module, constant + 1), UINT64_MAX};
    size_t number = find(module, bytes, SpvOpTypeInt, type, 3);
    if (!number)
        number = find(module, bytes, SpvOpTypeFloat, type, 3);
    return number ? spirv_word(module, number + 2) / 8 : 0;
}
