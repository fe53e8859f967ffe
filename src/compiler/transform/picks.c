/*
 * Prepare the elements that are picked by a variable index for the back end.
 *
 * `shuffle(v, m)` is an extraction from `v` for each element of `m`. The back end makes one instruction of that if it
 * finds all of it in one block and in order. But a mask that a loop does not change has been taken apart before the
 * loop, and a swizzle of the result has become further picks. So the shuffle is put together again, behind a fence.
 *
 * Any other pick goes through the stack, with no test of an index that cannot be out of range. Once LLVM has moved it
 * above the branch that made that so, it would read anywhere. So such an index is frozen.
 *
 * Needs:  functions that no optimizer will see again.
 */
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/map.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"

enum { MAX_ELEMENTS = 64, FLOAT_BYTES = 4 };

/* The picks in one block from one vector, by elements of one mask. */
struct shuffle {
    LLVMValueRef source;
    LLVMValueRef mask;
    LIST(LLVMValueRef) picks;
};

/* The extraction from a mask that gives a pick its index, or NULL. */
static LLVMValueRef mask_element_of(LLVMValueRef pick)
{
    LLVMValueRef index = LLVMIsAExtractElementInst(pick) ? LLVMGetOperand(pick, 1) : pick;
    index = LLVMIsAZExtInst(index) ? LLVMGetOperand(index, 0) : index;
    if (!LLVMIsAExtractElementInst(pick) || !LLVMIsAExtractElementInst(index) ||
        !LLVMIsAConstantInt(LLVMGetOperand(index, 1)))
        return NULL;
    unsigned count = element_count(LLVMTypeOf(LLVMGetOperand(index, 0)));
    return count <= MAX_ELEMENTS && LLVMConstIntGetZExtValue(LLVMGetOperand(index, 1)) < count ? index : NULL;
}

static LLVMValueRef fenced(const struct pass *pass, LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    unsigned bytes = element_count(type) * element_bits(pass, type) / 8;
    if (is_kind(element_type(type), LLVMPointerTypeKind) || bytes < 4 * FLOAT_BYTES || (bytes & (bytes - 1)))
        return vector;
    LLVMTypeRef floats = LLVMVectorType(LLVMFloatTypeInContext(pass->context), bytes / FLOAT_BYTES);
    LLVMValueRef cast = LLVMBuildBitCast(pass->builder, vector, floats, "");
    return LLVMBuildBitCast(pass->builder, emit_intrinsic(pass, "llvm.arithmetic.fence", floats, &cast, 1), type, "");
}

static void reassemble(const struct pass *pass, const struct shuffle *shuffle)
{
    LLVMBuilderRef builder = pass->builder;
    unsigned count = element_count(LLVMTypeOf(shuffle->mask));
    LLVMValueRef whole = LLVMConstNull(LLVMVectorType(LLVMTypeOf(shuffle->picks.items[0]), count));
    LLVMPositionBuilderBefore(builder, shuffle->picks.items[0]);
    for (size_t i = 0; i < shuffle->picks.count; i++) {
        LLVMValueRef place = LLVMGetOperand(mask_element_of(shuffle->picks.items[i]), 1);
        LLVMValueRef index = LLVMBuildExtractElement(builder, shuffle->mask, place, "");
        whole = LLVMBuildInsertElement(builder, whole, LLVMBuildExtractElement(builder, shuffle->source, index, ""),
                                       place, "");
    }
    whole = fenced(pass, whole);
    for (size_t i = shuffle->picks.count; i--;) {
        LLVMValueRef place = LLVMGetOperand(mask_element_of(shuffle->picks.items[i]), 1);
        replace_instruction(shuffle->picks.items[i], LLVMBuildExtractElement(builder, whole, place, ""));
    }
}

static bool settle_block(const struct pass *pass, LLVMBasicBlockRef block)
{
    struct map latest_by_source = {0};
    LIST(struct shuffle *) shuffles = {0};
    bool changed = false;
    FOR_INSTRUCTIONS (pick, block) {
        if (!LLVMIsAExtractElementInst(pick) && !LLVMIsAInsertElementInst(pick))
            continue;
        unsigned operand = input_count(pick) - 1;
        if (LLVMIsConstant(LLVMGetOperand(pick, operand)))
            continue;
        changed = true;
        LLVMValueRef element = mask_element_of(pick), source = LLVMGetOperand(pick, 0);
        if (!element) {
            LLVMPositionBuilderBefore(pass->builder, pick);
            LLVMSetOperand(pick, operand, LLVMBuildFreeze(pass->builder, LLVMGetOperand(pick, operand), ""));
            continue;
        }
        struct shuffle *shuffle = map_get(&latest_by_source, source);
        if (!shuffle || shuffle->mask != LLVMGetOperand(element, 0)) {
            shuffle = ARENA_NEW(pass->arena, struct shuffle, 1);
            *shuffle = (struct shuffle){source, LLVMGetOperand(element, 0)};
            map_put(pass->arena, &latest_by_source, source, shuffle);
            LIST_PUSH(pass->arena, shuffles, shuffle);
        }
        LIST_PUSH(pass->arena, shuffle->picks, pick);
    }
    for (size_t i = 0; i < shuffles.count; i++)
        reassemble(pass, shuffles.items[i]);
    return changed;
}

static bool settle_picks(struct pass *pass, LLVMValueRef function)
{
    bool changed = false;
    FOR_BLOCKS (block, function)
        changed |= settle_block(pass, block);
    return changed;
}

NAMED_PASS(settle_picks, .on_function = settle_picks);
