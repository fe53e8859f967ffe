/* Instructions in which the work-items of a work-group or sub-group take part together. */
#include <string.h>

#include "compiler/spirv/operation/emit.h"

/*
 * Calls a function of scalar numbers for each element of the first `varying` arguments, which have the result's type.
 * A bool is passed as an int.
 */
static LLVMValueRef call_per_element(struct emitter *emitter, const char *name, const char *spelling, size_t varying,
                                     LLVMValueRef *arguments, size_t count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    bool is_bool = spv_bits(type) == 1;
    LLVMValueRef result = LLVMGetPoison(type), scalars[count];
    memcpy((void *)scalars, (void *)arguments, sizeof scalars);
    for (unsigned i = 0; i < element_count(type); i++) {
        for (size_t j = 0; j < varying; j++) {
            scalars[j] = spv_extract(emitter, arguments[j], i);
            if (is_bool)
                scalars[j] = spv_to_width(emitter, scalars[j], 32);
        }
        LLVMValueRef element = spv_call_builtin(emitter, LLVMTypeOf(scalars[0]), name, spelling, scalars, count);
        result = spv_insert(emitter, result, is_bool ? spv_is_nonzero(emitter, element) : element, i);
    }
    return result;
}

static bool is_sub_group(struct emitter *emitter, const struct operation *operation)
{
    return strcmp(spv_group_name(emitter, operation->operands[0]), "sub_group") == 0;
}

static void require_sub_group(struct emitter *emitter, const struct operation *operation)
{
    if (!is_sub_group(emitter, operation))
        spv_fail(emitter, "the execution scope must be Subgroup");
}

static const char *scoped_name(struct emitter *emitter, const struct operation *operation)
{
    return arena_format(emitter->arena, "%s_%s", spv_group_name(emitter, operation->operands[0]),
                        operation->rule->name);
}

enum { SIGNED = 1 };

static const char *operation_name(struct emitter *emitter, LLVMValueRef kind, const char *const names[3])
{
    if (spv_constant(emitter, kind) > SpvGroupOperationExclusiveScan)
        spv_fail(emitter, "the group operation is not supported here");
    return names[spv_constant(emitter, kind)];
}

static LLVMValueRef build_arithmetic(struct emitter *emitter, const struct operation *operation)
{
    static const char *const kinds[] = {"reduce", "scan_inclusive", "scan_exclusive"};
    LLVMValueRef *x = operation->operands;
    const char *spelling = operation->rule->code == SIGNED ? "su" : "u";
    if (operation->count == 4 && spv_constant(emitter, x[1]) == SpvGroupOperationClusteredReduce) {
        require_sub_group(emitter, operation);
        const char *name = arena_format(emitter->arena, "sub_group_clustered_reduce_%s", operation->rule->name);
        return call_per_element(emitter, name, spelling, 1, VALUES(x[2], spv_to_width(emitter, x[3], 32)));
    }
    /* The non-uniform functions have every operator, and give the same result when all work-items are there. */
    const char *name = arena_format(emitter->arena, "%s_%s_%s",
                                    is_sub_group(emitter, operation) ? "sub_group_non_uniform" : "work_group",
                                    operation_name(emitter, x[1], kinds), operation->rule->name);
    return call_per_element(emitter, name, spelling, 1, &x[2], 1);
}

static LLVMValueRef build_vote(struct emitter *emitter, const struct operation *operation)
{
    return call_per_element(emitter, scoped_name(emitter, operation), "s", 1, &operation->operands[1], 1);
}

static LLVMValueRef build_broadcast(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef place = spv_to_width(emitter, operation->operands[2], is_sub_group(emitter, operation) ? 32 : 64);
    unsigned dimensions = element_count(LLVMTypeOf(place));
    if (dimensions > (is_sub_group(emitter, operation) ? 1 : 3))
        spv_fail(emitter, "the local id has too many components");
    LLVMValueRef arguments[4] = {operation->operands[1]};
    for (unsigned i = 0; i < dimensions; i++)
        arguments[1 + i] = spv_extract(emitter, place, i);
    return call_per_element(emitter, scoped_name(emitter, operation), "u", 1, arguments, 1 + dimensions);
}

/* The rule's code is how many values come before the operands that say which work-item to take them from. */
static LLVMValueRef exchange(struct emitter *emitter, const struct rule *rule, LLVMValueRef *operands, size_t count)
{
    for (size_t i = rule->code; i < count; i++)
        operands[i] = spv_to_width(emitter, operands[i], 32);
    if (rule->opcode != SpvOpGroupNonUniformRotateKHR)
        return call_per_element(emitter, rule->name, "u", rule->code, operands, count);
    return call_per_element(emitter, count == 3 ? "sub_group_clustered_rotate" : rule->name, "usu", 1, operands, count);
}

static LLVMValueRef build_exchange(struct emitter *emitter, const struct operation *operation)
{
    require_sub_group(emitter, operation);
    return exchange(emitter, operation->rule, operation->operands + 1, operation->count - 1);
}

static LLVMValueRef build_unscoped_exchange(struct emitter *emitter, const struct operation *operation)
{
    return exchange(emitter, operation->rule, operation->operands, operation->count);
}

/* Calls a sub-group function that returns an int or a uint. */
static LLVMValueRef ask(struct emitter *emitter, const struct operation *operation, const char *name,
                        LLVMValueRef *arguments, size_t count)
{
    require_sub_group(emitter, operation);
    LLVMValueRef answer = spv_call_builtin(emitter, spv_integer(emitter, 32, 1), name, "u", arguments, count);
    unsigned bits = spv_bits(operation->type);
    return bits == 1 ? spv_is_nonzero(emitter, answer) : spv_to_width(emitter, answer, bits);
}

static LLVMValueRef build_question(struct emitter *emitter, const struct operation *operation)
{
    if (operation->count == 3)
        operation->operands[2] = spv_to_width(emitter, operation->operands[2], 32);
    return ask(emitter, operation, operation->rule->name, operation->operands + 1, operation->count - 1);
}

static LLVMValueRef build_all_equal(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef value = operation->operands[1], result = constant_of(operation->type, true);
    if (spv_bits(LLVMTypeOf(value)) == 1)
        value = spv_to_width(emitter, value, 32);
    for (unsigned i = 0; i < element_count(LLVMTypeOf(value)); i++) {
        LLVMValueRef element = spv_extract(emitter, value, i);
        result =
            LLVMBuildAnd(emitter->builder, result, ask(emitter, operation, operation->rule->name, &element, 1), "");
    }
    return result;
}

static LLVMValueRef build_ballot(struct emitter *emitter, const struct operation *operation)
{
    require_sub_group(emitter, operation);
    LLVMValueRef predicate = spv_to_width(emitter, operation->operands[1], 32);
    return spv_call_builtin(emitter, spv_integer(emitter, 32, 4), "sub_group_ballot", "s", &predicate, 1);
}

static LLVMValueRef build_bit_count(struct emitter *emitter, const struct operation *operation)
{
    static const char *const names[] = {"sub_group_ballot_bit_count", "sub_group_ballot_inclusive_scan",
                                        "sub_group_ballot_exclusive_scan"};
    return ask(emitter, operation, operation_name(emitter, operation->operands[1], names), operation->operands + 2, 1);
}

/* Blocks of a buffer or of an image. */
static LLVMValueRef build_block_access(struct emitter *emitter, const struct operation *operation)
{
    bool is_write = is_kind(operation->type, LLVMVoidTypeKind);
    LLVMTypeRef type = is_write ? LLVMTypeOf(operation->operands[operation->count - 1]) : operation->type;
    const char *element = spv_spell(emitter, element_type(type), false);
    const char *name =
        arena_format(emitter->arena, "intel_sub_group_block_%s_%.2s", is_write ? "write" : "read", element);
    return spv_call_overload(emitter, operation->type, spv_sized_name(emitter, name, type), operation->rule->name,
                             element, operation->operands, operation->count);
}

static LLVMValueRef build_async_copy(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef *x = operation->operands;
    if (is_sub_group(emitter, operation) || !operation->pointee)
        spv_fail(emitter, "only a work-group can copy, and only numbers");
    x[3] = spv_to_width(emitter, x[3], 64);
    x[4] = spv_to_width(emitter, x[4], 64);
    return spv_call_overload(emitter, operation->type, "async_work_group_strided_copy", "**u",
                             spv_spell(emitter, operation->pointee, false), x + 1, 5);
}

static LLVMValueRef build_wait(struct emitter *emitter, const struct operation *operation)
{
    return spv_call_overload(emitter, operation->type, "wait_group_events", "s*", "event_t", operation->operands + 1,
                             2);
}

static LLVMValueRef build_clock(struct emitter *emitter, const struct operation *operation)
{
    if (spv_bits(operation->type) * element_count(operation->type) != 64)
        spv_fail(emitter, "the result must have 64 bits");
    /* The device's clock serves the narrower scopes too. */
    LLVMValueRef time = spv_call_builtin(emitter, spv_integer(emitter, 64, 1), "clock_read_device", "", NULL, 0);
    return LLVMBuildBitCast(emitter->builder, time, operation->type, "");
}

const struct rule spv_group_rules[] = {
    {SpvOpGroupIAdd, "iII=", build_arithmetic, "add"},
    {SpvOpGroupFAdd, "fII=", build_arithmetic, "add"},
    {SpvOpGroupFMin, "fII=", build_arithmetic, "min"},
    {SpvOpGroupUMin, "iII=", build_arithmetic, "min"},
    {SpvOpGroupSMin, "iII=", build_arithmetic, "min", SIGNED},
    {SpvOpGroupFMax, "fII=", build_arithmetic, "max"},
    {SpvOpGroupUMax, "iII=", build_arithmetic, "max"},
    {SpvOpGroupSMax, "iII=", build_arithmetic, "max", SIGNED},
    {SpvOpGroupIMulKHR, "iII=", build_arithmetic, "mul"},
    {SpvOpGroupFMulKHR, "fII=", build_arithmetic, "mul"},
    {SpvOpGroupBitwiseAndKHR, "iII=", build_arithmetic, "and"},
    {SpvOpGroupBitwiseOrKHR, "iII=", build_arithmetic, "or"},
    {SpvOpGroupBitwiseXorKHR, "iII=", build_arithmetic, "xor"},
    {SpvOpGroupLogicalAndKHR, "bII=", build_arithmetic, "logical_and", SIGNED},
    {SpvOpGroupLogicalOrKHR, "bII=", build_arithmetic, "logical_or", SIGNED},
    {SpvOpGroupLogicalXorKHR, "bII=", build_arithmetic, "logical_xor", SIGNED},
    {SpvOpGroupNonUniformIAdd, "iII=?I", build_arithmetic, "add"},
    {SpvOpGroupNonUniformFAdd, "fII=?I", build_arithmetic, "add"},
    {SpvOpGroupNonUniformIMul, "iII=?I", build_arithmetic, "mul"},
    {SpvOpGroupNonUniformFMul, "fII=?I", build_arithmetic, "mul"},
    {SpvOpGroupNonUniformSMin, "iII=?I", build_arithmetic, "min", SIGNED},
    {SpvOpGroupNonUniformUMin, "iII=?I", build_arithmetic, "min"},
    {SpvOpGroupNonUniformFMin, "fII=?I", build_arithmetic, "min"},
    {SpvOpGroupNonUniformSMax, "iII=?I", build_arithmetic, "max", SIGNED},
    {SpvOpGroupNonUniformUMax, "iII=?I", build_arithmetic, "max"},
    {SpvOpGroupNonUniformFMax, "fII=?I", build_arithmetic, "max"},
    {SpvOpGroupNonUniformBitwiseAnd, "iII=?I", build_arithmetic, "and"},
    {SpvOpGroupNonUniformBitwiseOr, "iII=?I", build_arithmetic, "or"},
    {SpvOpGroupNonUniformBitwiseXor, "iII=?I", build_arithmetic, "xor"},
    {SpvOpGroupNonUniformLogicalAnd, "bII=?I", build_arithmetic, "logical_and", SIGNED},
    {SpvOpGroupNonUniformLogicalOr, "bII=?I", build_arithmetic, "logical_or", SIGNED},
    {SpvOpGroupNonUniformLogicalXor, "bII=?I", build_arithmetic, "logical_xor", SIGNED},

    {SpvOpGroupAll, "BIB", build_vote, "all"},
    {SpvOpGroupAny, "BIB", build_vote, "any"},
    {SpvOpGroupNonUniformAll, "BIB", build_vote, "non_uniform_all"},
    {SpvOpGroupNonUniformAny, "BIB", build_vote, "non_uniform_any"},
    {SpvOpGroupNonUniformAllEqual, "BIs", build_all_equal, "sub_group_non_uniform_all_equal"},
    {SpvOpGroupNonUniformElect, "BI", build_question, "sub_group_elect"},
    {SpvOpGroupNonUniformBallot, "wIB", build_ballot},
    {SpvOpGroupNonUniformInverseBallot, "BIy", build_question, "sub_group_inverse_ballot"},
    {SpvOpGroupNonUniformBallotBitExtract, "BIyI", build_question, "sub_group_ballot_bit_extract"},
    {SpvOpGroupNonUniformBallotFindLSB, "IIy", build_question, "sub_group_ballot_find_lsb"},
    {SpvOpGroupNonUniformBallotFindMSB, "IIy", build_question, "sub_group_ballot_find_msb"},
    {SpvOpGroupNonUniformBallotBitCount, "IIIy", build_bit_count},

    {SpvOpGroupBroadcast, "sI=y", build_broadcast, "broadcast"},
    {SpvOpGroupNonUniformBroadcast, "sI=I", build_exchange, "sub_group_non_uniform_broadcast", 1},
    {SpvOpGroupNonUniformBroadcastFirst, "sI=", build_exchange, "sub_group_broadcast_first", 1},
    {SpvOpGroupNonUniformShuffle, "sI=I", build_exchange, "sub_group_shuffle", 1},
    {SpvOpGroupNonUniformShuffleXor, "sI=I", build_exchange, "sub_group_shuffle_xor", 1},
    {SpvOpGroupNonUniformShuffleUp, "sI=I", build_exchange, "sub_group_shuffle_up", 1},
    {SpvOpGroupNonUniformShuffleDown, "sI=I", build_exchange, "sub_group_shuffle_down", 1},
    {SpvOpGroupNonUniformRotateKHR, "sI=I?I", build_exchange, "sub_group_rotate", 1},
    {SpvOpSubgroupShuffleINTEL, "s=I", build_unscoped_exchange, "sub_group_shuffle", 1},
    {SpvOpSubgroupShuffleXorINTEL, "s=I", build_unscoped_exchange, "sub_group_shuffle_xor", 1},
    {SpvOpSubgroupShuffleUpINTEL, "s==I", build_unscoped_exchange, "intel_sub_group_shuffle_up", 2},
    {SpvOpSubgroupShuffleDownINTEL, "s==I", build_unscoped_exchange, "intel_sub_group_shuffle_down", 2},
    {SpvOpSubgroupBlockReadINTEL, "ip", build_block_access, "*"},
    {SpvOpSubgroupBlockWriteINTEL, "vpy", build_block_access, "*u"},
    {SpvOpSubgroupImageBlockReadINTEL, "imy", build_block_access, "s"},
    {SpvOpSubgroupImageBlockWriteINTEL, "vmyy", build_block_access, "ssu"},

    {SpvOpGroupAsyncCopy, "hIppII=", build_async_copy},
    {SpvOpGroupWaitEvents, "vIWp", build_wait},
    {SpvOpReadClockKHR, "iI", build_clock},
    {0},
};
