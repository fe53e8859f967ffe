/*
 * Take the constants out of indices, so that neighbouring accesses are seen to share one base.
 *
 *     a[3 * i + 1]   =>   (a + 3 * i) + 1
 *
 * A 32-bit index may wrap, and is split only if it is known to be small (analysis/small_index.h).
 *
 * Needs:  the canonical work-item function.
 * Leaves: the same CFG.
 */
#include "bridge/ir.h"
#include "compiler/analysis/affine.h"
#include "compiler/analysis/small_index.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { MAX_DEPTH = 4 };

static bool is_sum(const struct pass *pass, LLVMValueRef value, unsigned depth, struct linear *linear)
{
    return depth && LLVMIsABinaryOperator(value) && linear_of(pass, value, linear);
}

static uint64_t constant_part(const struct pass *pass, LLVMValueRef value, unsigned depth)
{
    struct linear linear;
    if (!is_sum(pass, value, depth, &linear))
        return 0;
    uint64_t constant = (uint64_t)linear.constant;
    for (unsigned i = 0; i < linear.count; i++)
        constant += constant_part(pass, linear.terms[i].input, depth - 1) * (uint64_t)linear.terms[i].scale;
    return constant;
}

static LLVMValueRef emit_variable_part(const struct pass *pass, LLVMValueRef value, unsigned depth)
{
    struct linear linear;
    if (!constant_part(pass, value, depth) || !is_sum(pass, value, depth, &linear))
        return value;
    LLVMValueRef sum = NULL;
    for (unsigned i = 0; i < linear.count; i++) {
        LLVMValueRef term = emit_variable_part(pass, linear.terms[i].input, depth - 1);
        if (linear.terms[i].scale != 1)
            term = LLVMBuildMul(pass->builder, term, constant_of(LLVMTypeOf(term), linear.terms[i].scale), "");
        sum = sum ? LLVMBuildAdd(pass->builder, sum, term, "") : term;
    }
    return sum ? sum : LLVMConstNull(LLVMTypeOf(value));
}

/* The last index of an address, with the constant that can be taken out of it. */
struct split {
    LLVMValueRef address;
    LLVMValueRef index;
    int64_t constant;
};

static struct split find_split(const struct shapes *shapes, LLVMValueRef address)
{
    const struct pass *pass = shapes->pass;
    LLVMValueRef index = LLVMIsAInstruction(LLVMGetOperand(address, input_count(address) - 1));
    if (!index || input_count(address) < 2 || LLVMTypeOf(index) != integer_type(pass, 64))
        return (struct split){0};
    if (!LLVMIsASExtInst(index) && !LLVMIsAZExtInst(index))
        return (struct split){address, index, (int64_t)constant_part(pass, index, MAX_DEPTH)};
    int64_t constant = (int32_t)constant_part(pass, LLVMGetOperand(index, 0), MAX_DEPTH);
    if (!constant || constant < -SMALL_INDEX_MARGIN / 2 || constant > SMALL_INDEX_MARGIN / 2 ||
        !is_small_index(shapes, index))
        return (struct split){0};
    return (struct split){address, LLVMGetOperand(index, 0), constant};
}

static void split_address(const struct pass *pass, struct split split)
{
    unsigned last = input_count(split.address) - 1;
    LLVMValueRef old_index = LLVMGetOperand(split.address, last);
    uint64_t bytes = (uint64_t)split.constant * (uint64_t)address_term(pass, split.address, last).scale;
    LLVMPositionBuilderBefore(pass->builder, old_index);
    LLVMValueRef index = emit_variable_part(pass, split.index, MAX_DEPTH);
    index = LLVMBuildSExtOrBitCast(pass->builder, index, LLVMTypeOf(old_index), "");
    LLVMPositionBuilderBefore(pass->builder, split.address);
    LLVMValueRef base = LLVMInstructionClone(split.address);
    LLVMInsertIntoBuilder(pass->builder, base);
    LLVMSetOperand(base, last, index);
    bridge_drop_promises(base);
    replace_instruction(split.address, emit_offset(pass, base, (int64_t)bytes));
}

static bool split_offsets(const struct item *item)
{
    struct pass *pass = item->pass;
    const struct shapes *shapes = strategy_restructures(item->strategy) ? item_shapes(item) : NULL;
    LIST(struct split) splits = {0};
    FOR_FUNCTION_INSTRUCTIONS (address, item->function) {
        struct split split =
            shapes && LLVMIsAGetElementPtrInst(address) ? find_split(shapes, address) : (struct split){0};
        if (split.constant)
            LIST_PUSH(pass->arena, splits, split);
    }
    for (size_t i = 0; i < splits.count; i++)
        split_address(pass, splits.items[i]);
    if (splits.count)
        pass_run_llvm(pass, item->function, "early-cse,dce,lcssa");
    return splits.count;
}

NAMED_PASS(split_offsets, .on_item = split_offsets);
