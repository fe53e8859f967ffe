/*
 * Turn the compare-and-swap with which kernels add floating-point numbers atomically into one atomic sum.
 *
 *     do old = *p; while (atomic_cmpxchg(p, old, old + x) != old);   =>   old = atomicrmw fadd p, x
 *
 * That is the run in which nobody comes between the read and the swap, which is always a possible one. Lanes then need
 * not retry after each other, and on local memory it is a plain load and store.
 *
 * It assumes that nothing between the two writes memory or uses what was read, except for the sum.
 *
 * Needs:  the optimized work-item function.
 */
#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/map.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"

enum { EXPECTED_OPERAND = 1, NEW_OPERAND = 2 };

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_part_of(LLVMValueRef value, LLVMValueRef swap, unsigned part)
{
    return LLVMIsAExtractValueInst(value) && LLVMGetOperand(value, 0) == swap && LLVMGetIndices(value)[0] == part;
}

/* A block that does nothing but try again with what a failed swap has found. Where it starts from does not matter. */
static bool is_retried_with(LLVMValueRef phi, LLVMValueRef swap)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(swap);
    LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
    if (!branch || !LLVMIsConditional(branch) || !is_part_of(LLVMGetCondition(branch), swap, 1) ||
        LLVMGetSuccessor(branch, 0) == block || LLVMGetSuccessor(branch, 1) != block)
        return false;
    FOR_INSTRUCTIONS (other, block)
        if (other != phi && other != swap && (LLVMIsAPHINode(other) || bridge_may_write_memory(other)))
            return false;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == block && !is_part_of(without_casts(LLVMGetIncomingValue(phi, i)), swap, 0))
            return false;
    return true;
}

static bool is_fresh(LLVMValueRef old, LLVMValueRef swap)
{
    if (!LLVMIsAInstruction(old) || LLVMGetInstructionParent(old) != LLVMGetInstructionParent(swap))
        return false;
    if (LLVMIsAPHINode(old))
        return is_retried_with(old, swap);
    return LLVMIsALoadInst(old) && accessed_pointer(old) == accessed_pointer(swap) &&
           LLVMGetOrdering(old) <= LLVMAtomicOrderingMonotonic;
}

struct followers {
    struct map all;
    LIST(LLVMValueRef) in_order;
};

/* What is computed from `old` before the swap, and will have to come after it. False if that cannot be. */
static bool find_followers(const struct pass *pass, LLVMValueRef old, LLVMValueRef sum, LLVMValueRef swap,
                           struct followers *followers)
{
    map_put(pass->arena, &followers->all, old, old);
    for (LLVMValueRef at = LLVMGetNextInstruction(old); at != swap; at = LLVMGetNextInstruction(at)) {
        unsigned followed = 0;
        for (unsigned i = 0; i < input_count(at); i++)
            followed += map_get(&followers->all, LLVMGetOperand(at, i)) ? 1 : 0;
        if (bridge_may_write_memory(at) || followed > 1 || (followed && at != sum && !LLVMIsABitCastInst(at)))
            return false;
        if (followed) {
            map_put(pass->arena, &followers->all, at, at);
            LIST_PUSH(pass->arena, followers->in_order, at);
        }
    }
    return true;
}

static bool fold_swap(const struct pass *pass, LLVMValueRef swap)
{
    LLVMBuilderRef builder = pass->builder;
    LLVMValueRef old = without_casts(LLVMGetOperand(swap, EXPECTED_OPERAND));
    LLVMValueRef sum = without_casts(LLVMGetOperand(swap, NEW_OPERAND));
    struct followers followers = {0};
    if (opcode_of(sum) != LLVMFAdd || element_count(LLVMTypeOf(sum)) != 1 || !is_fresh(old, swap))
        return false;
    unsigned side = without_casts(LLVMGetOperand(sum, 0)) == old ? 0 : 1;
    if (without_casts(LLVMGetOperand(sum, side)) != old || !find_followers(pass, old, sum, swap, &followers))
        return false;

    LLVMPositionBuilderBefore(builder, swap);
    LLVMValueRef update = LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpFAdd, accessed_pointer(swap),
                                             LLVMGetOperand(sum, 1 - side), LLVMGetCmpXchgSuccessOrdering(swap), false);
    replace_instruction(old, LLVMBuildBitCast(builder, update, LLVMTypeOf(old), ""));
    for (size_t i = 0; i < followers.in_order.count; i++) {
        LLVMInstructionRemoveFromParent(followers.in_order.items[i]);
        LLVMInsertIntoBuilder(builder, followers.in_order.items[i]);
    }
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(swap));
    result = LLVMBuildInsertValue(builder, result, LLVMGetOperand(swap, EXPECTED_OPERAND), 0, "");
    replace_instruction(swap, LLVMBuildInsertValue(builder, result, constant_of(integer_type(pass, 1), 1), 1, ""));
    return true;
}

static bool fold_retries(const struct item *item)
{
    struct pass *pass = item->pass;
    if (!item->strategy->tier->optimizes || pass->variant.checks)
        return false;
    bool changed = false;
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function)
        changed |= LLVMIsAAtomicCmpXchgInst(instruction) && fold_swap(pass, instruction);
    if (changed)
        pass_run_llvm(pass, item->function, COMBINE ",simplifycfg," COMBINE);
    return changed;
}

NAMED_PASS(fold_retries, .on_item = fold_retries);
