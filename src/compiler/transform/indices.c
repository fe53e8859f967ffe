/*
 * Let the 32-bit index of an access step in 64 bits.
 *
 *     for (i = 0; ...; i++) a[row * n + i * m]   =>   for (k = 0; ...; k++) a[(long)(row * n) + k * (long)m]
 *
 * Indices may wrap, so LLVM sees no stride in the first form: it extends the index in each iteration, and neither
 * prefetches nor vectorizes without tests. But a wrap would put 4 GiB between the accesses of two iterations. So this
 * assumes that objects are small, that each iteration makes the access, and that nothing else in the address changes.
 *
 * Needs:  the canonical work-item function, and the width. Addresses without a stride between lanes are left alone.
 * Leaves: the same CFG.
 */
#include "bridge/ir.h"
#include "compiler/analysis/affine.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { MAX_DEPTH = 6 };

struct loop {
    const struct pass *pass;
    const struct flow *flow;
    const struct block *header;
    const struct block *latch;
    /* The number of the iteration, once some access needs it. */
    LLVMValueRef iteration;
};

static bool is_invariant(const struct loop *loop, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) || !flow_loop_contains(loop->header, flow_block_of(loop->flow, value));
}

/* What each iteration adds to a counter. NULL for any other value. */
static LLVMValueRef increment_of(const struct loop *loop, LLVMValueRef value)
{
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop->header->ir)
        return NULL;
    LLVMValueRef next = incoming_from(value, loop->latch->ir);
    for (unsigned side = 0; opcode_of(next) == LLVMAdd && side < 2; side++)
        if (LLVMGetOperand(next, side) == value && is_invariant(loop, LLVMGetOperand(next, 1 - side)))
            return LLVMGetOperand(next, 1 - side);
    return NULL;
}

/* Whether the low 32 bits of an integer grow by the same amount in each iteration. */
static bool has_step(const struct loop *loop, LLVMValueRef value, unsigned depth)
{
    if (is_invariant(loop, value) || increment_of(loop, value))
        return true;
    LLVMOpcode opcode = depth ? opcode_of(value) : 0;
    if (opcode == LLVMTrunc)
        return has_step(loop, LLVMGetOperand(value, 0), depth - 1);
    bool is_sum = opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value));
    if (!is_sum && opcode != LLVMMul && opcode != LLVMShl)
        return false;
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    bool is_linear = is_sum || is_invariant(loop, right) || (opcode == LLVMMul && is_invariant(loop, left));
    return is_linear && has_step(loop, left, depth - 1) && has_step(loop, right, depth - 1);
}

/* An integer in the first iteration, and what each further one adds. */
struct progression {
    LLVMValueRef start;
    LLVMValueRef step;
};

static struct progression emit_progression(const struct loop *loop, LLVMValueRef value)
{
    LLVMBuilderRef builder = loop->pass->builder;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_invariant(loop, value))
        return (struct progression){value, LLVMConstNull(type)};
    if (increment_of(loop, value))
        return (struct progression){incoming_from(value, loop->header->parent->ir), increment_of(loop, value)};
    struct progression left = emit_progression(loop, LLVMGetOperand(value, 0));
    if (opcode_of(value) == LLVMTrunc)
        return (struct progression){LLVMBuildTrunc(builder, left.start, type, ""),
                                    LLVMBuildTrunc(builder, left.step, type, "")};
    struct progression right = emit_progression(loop, LLVMGetOperand(value, 1));
    LLVMOpcode opcode = opcode_of(value) == LLVMOr ? LLVMAdd : opcode_of(value);
    LLVMValueRef start = LLVMBuildBinOp(builder, opcode, left.start, right.start, "");
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return (struct progression){start, LLVMBuildBinOp(builder, opcode, left.step, right.step, "")};
    if (is_invariant(loop, LLVMGetOperand(value, 1)))
        return (struct progression){start, LLVMBuildBinOp(builder, opcode, left.step, right.start, "")};
    return (struct progression){start, LLVMBuildMul(builder, left.start, right.step, "")};
}

/* LLVM widens a plain counter by itself, and then needs no second one. */
static bool needs_help(const struct loop *loop, LLVMValueRef index)
{
    return increment_of(loop, index) != constant_i32(loop->pass, 1) && has_step(loop, index, MAX_DEPTH);
}

/* The only operand of an address that the loop changes, if that is an extended index with a step. Else 0. */
static unsigned stepping_operand(const struct loop *loop, LLVMValueRef address)
{
    if (!LLVMIsAGetElementPtrInst(address) || !is_invariant(loop, LLVMGetOperand(address, 0)))
        return 0;
    unsigned found = 0;
    for (unsigned i = 1; i < input_count(address); i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (is_invariant(loop, index))
            continue;
        if (found || !(LLVMIsASExtInst(index) || LLVMIsAZExtInst(index)) ||
            LLVMTypeOf(index) != integer_type(loop->pass, 64) ||
            LLVMTypeOf(LLVMGetOperand(index, 0)) != integer_type(loop->pass, 32) ||
            !needs_help(loop, LLVMGetOperand(index, 0)))
            return 0;
        found = i;
    }
    return found;
}

static LLVMValueRef iteration_of(struct loop *loop)
{
    const struct pass *pass = loop->pass;
    if (loop->iteration)
        return loop->iteration;
    position_before(pass, LLVMGetFirstInstruction(loop->header->ir));
    loop->iteration = LLVMBuildPhi(pass->builder, integer_type(pass, 64), "");
    position_before(pass, LLVMGetBasicBlockTerminator(loop->latch->ir));
    LLVMValueRef values[] = {constant_i64(pass, 0),
                             LLVMBuildNUWAdd(pass->builder, loop->iteration, constant_i64(pass, 1), "")};
    LLVMAddIncoming(loop->iteration, values, (LLVMBasicBlockRef[]){loop->header->parent->ir, loop->latch->ir}, 2);
    return loop->iteration;
}

static bool step_access(struct loop *loop, LLVMValueRef access)
{
    const struct pass *pass = loop->pass;
    int64_t offset;
    LLVMValueRef address = without_constant_offset(pass, accessed_pointer(access), &offset);
    unsigned operand = stepping_operand(loop, address);
    if (!operand)
        return false;
    LLVMValueRef extension = LLVMGetOperand(address, operand), iteration = iteration_of(loop);
    LLVMTypeRef wide = LLVMTypeOf(extension);
    position_before(pass, LLVMGetBasicBlockTerminator(loop->header->parent->ir));
    struct progression index = emit_progression(loop, LLVMGetOperand(extension, 0));
    LLVMValueRef start = LLVMBuildCast(pass->builder, opcode_of(extension), index.start, wide, "");
    LLVMValueRef step = LLVMBuildSExt(pass->builder, index.step, wide, "");
    LLVMValueRef first = LLVMInstructionClone(address);
    LLVMInsertIntoBuilder(pass->builder, first);
    LLVMSetOperand(first, operand, start);
    bridge_drop_promises(first);

    position_before(pass, access);
    LLVMValueRef pointer = emit_indexed(pass, first, LLVMBuildMul(pass->builder, iteration, step, ""),
                                        address_term(pass, address, operand).scale);
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, emit_offset(pass, pointer, offset));
    return true;
}

static bool has_fixed_stride(const struct shapes *shapes, LLVMValueRef pointer)
{
    return is_uniform(shapes, pointer) || shape_of(shapes, pointer).kind == SHAPE_STRIDED;
}

static bool step_indices(const struct item *item)
{
    struct pass *pass = item->pass;
    if (!item->strategy->tier->is_hot || !(pass->variant.flags & VARIANT_SMALL_OBJECTS) || pass->variant.checks ||
        !item_shapes(item))
        return false;
    const struct shapes *shapes = item_shapes(item);
    struct loop *loops = ARENA_NEW(pass->arena, struct loop, shapes->flow->count);
    /* New values have no shapes, so all accesses are chosen first. */
    LIST(LLVMValueRef) accesses = {0};
    FOR_FLOW_BLOCKS (block, shapes->flow) {
        if (flow_is_header(block))
            loops[block->index] = (struct loop){pass, shapes->flow, block, flow_latch(block)};
        if (!block->loop || block->loop->has_barrier || !flow_is_above(block, loops[block->loop->index].latch))
            continue;
        FOR_INSTRUCTIONS (access, block->ir)
            if (is_plain_access(access) && !LLVMIsAAllocaInst(bridge_underlying_object(accessed_pointer(access))) &&
                (item->strategy->width == 1 || has_fixed_stride(shapes, accessed_pointer(access))))
                LIST_PUSH(pass->arena, accesses, access);
    }
    bool changed = false;
    for (size_t i = 0; i < accesses.count; i++)
        changed |= step_access(&loops[flow_block_of(shapes->flow, accesses.items[i])->loop->index], accesses.items[i]);
    if (changed)
        pass_run_llvm(pass, item->function, "early-cse,adce,lcssa");
    return changed;
}

NAMED_PASS(step_indices, .on_item = step_indices);
