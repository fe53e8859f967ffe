/*
 * Run a loop several times, each time for as many of its sums as fit in registers.
 *
 *     for (k...) { s0 += a[k] * b0; ... s15 += a[k] * b15; }   =>   for (k...) { s0 ... s7 }  for (k...) { s8 ... s15 }
 *
 * Register tiles are sized for GPUs. Here a sum that spills costs a load and a store in each iteration, which is more
 * than to load an input again. This assumes that the loop writes no memory. Each sum keeps its order.
 *
 * Needs:  the canonical work-item function, and the width.
 * Leaves: it canonical.
 */
#include "compiler/analysis/cost.h"
#include "compiler/analysis/results.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"

static LLVMValueRef copy_of(const struct map *copies, LLVMValueRef value)
{
    return map_get(copies, value) ? map_get(copies, value) : value;
}

static void redirect(LLVMBasicBlockRef block, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    LLVMSetSuccessor(branch, LLVMGetSuccessor(branch, 0) == from ? 0 : 1, to);
}

/* Puts a copy of the loop between `last` and the exit. */
static LLVMBasicBlockRef repeat_loop(const struct pass *pass, const struct block *loop, LLVMBasicBlockRef last,
                                     struct map *copies)
{
    LLVMBasicBlockRef exit = loop->loop_exit->ir, block = LLVMInsertBasicBlockInContext(pass->context, exit, "");
    LLVMPositionBuilderAtEnd(pass->builder, block);
    FOR_INSTRUCTIONS (instruction, loop->ir) {
        if (is_hint(instruction))
            continue;
        LLVMValueRef *inputs = ARENA_NEW(pass->arena, LLVMValueRef, input_count(instruction));
        for (unsigned i = 0; i < input_count(instruction); i++)
            inputs[i] = copy_of(copies, LLVMGetOperand(instruction, i));
        LLVMValueRef copy = LLVMIsAPHINode(instruction) ? LLVMBuildPhi(pass->builder, LLVMTypeOf(instruction), "")
                                                        : emit_copy(pass, instruction, inputs);
        map_put(pass->arena, copies, instruction, copy);
    }
    FOR_PHIS (phi, loop->ir) {
        LLVMValueRef values[] = {incoming_from(phi, loop->parent->ir), copy_of(copies, incoming_from(phi, loop->ir))};
        LLVMAddIncoming(copy_of(copies, phi), values, (LLVMBasicBlockRef[]){last, block}, 2);
    }
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned side = 0; side < 2; side++)
        LLVMSetSuccessor(branch, side, loop->successors[side] == loop ? block : exit);
    redirect(last, exit, block);
    return block;
}

static void distribute(const struct pass *pass, const struct loop_cost *loop, unsigned pieces)
{
    const struct loop_results *results = loop->results;
    LLVMBasicBlockRef last = loop->header->ir;
    struct map replacements = {0};
    for (unsigned piece = 1; piece < pieces; piece++) {
        struct map copies = {0};
        last = repeat_loop(pass, loop->header, last, &copies);
        uint64_t bits = piece_of(results, piece, pieces);
        for (unsigned i = 0; i < results->count; i++)
            if (bits >> i & 1)
                map_put(pass->arena, &replacements, results->values[i], copy_of(&copies, results->values[i]));
    }
    FOR_PHIS (phi, loop->header->loop_exit->ir)
        replace_instruction(phi, copy_of(&replacements, LLVMGetIncomingValue(phi, 0)));
}

static bool distribute_loops(const struct item *item)
{
    if (!strategy_restructures(item->strategy) || !item_shapes(item))
        return false;
    struct cost cost = cost_of(item_shapes(item), item->strategy->tier->is_hot);
    unsigned level = width_level(item->strategy->width);
    bool changed = false;
    for (const struct loop_cost *loop = cost.loops.items; loop < cost.loops.items + cost.loops.count; loop++) {
        if (loop->pieces[level] > 1) {
            distribute(item->pass, loop, loop->pieces[level]);
            changed = true;
        }
    }
    if (changed) {
        pass_run_llvm(item->pass, item->function, "adce");
        canonicalize(item->pass, item->function);
    }
    return changed;
}

NAMED_PASS(distribute_loops, .on_item = distribute_loops);
