/*
 * LLVM's optimizations, before and after vectorizing.
 *
 * The lists are short because compile time counts. Before the vectorizer they also avoid what hides strides from it:
 * partial redundancy elimination and sinking turn addresses into phis, and wider induction variables halve the lanes.
 */
#include "compiler/transform/optimize.h"

#include <string.h>

#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/lower/lower.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"
#include "compiler/transform/inline.h"
#include "compiler/transform/item.h"
#include "compiler/transform/ladders.h"
#include "compiler/transform/unroll.h"

enum { MAX_ADDRESS_DEPTH = 5 };

/* Private variables that were never set must be given a value before any other pass sees that. */
static void promote_variables_and_run(const struct item *item, const char *pipeline)
{
    bool has_variables = false;
    FOR_INSTRUCTIONS (instruction, LLVMGetEntryBasicBlock(item->function))
        has_variables |= LLVMIsAAllocaInst(instruction) != NULL;
    if (has_variables) {
        pass_run_llvm(item->pass, item->function, "sroa");
        zero_unset_values(item->function);
    }
    pass_run_llvm(item->pass, item->function, pipeline);
}

static void simplify_and_unroll(const struct item *item)
{
    struct pass *pass = item->pass;
    promote_variables_and_run(item, "lower-expect,early-cse,simplifycfg," COMBINE
                                    ",simplifycfg,loop-mssa(loop-rotate,licm),loop-simplify");
    struct unrolling unrolling = mark_loops_to_unroll(item);
    if (!unrolling.has_loops)
        return;
    pass_run_llvm(pass, item->function, "loop(loop-deletion,loop-unroll-full)");
    if (unrolling.leaves_ladders) {
        pass_run_llvm(pass, item->function, "instsimplify,simplifycfg");
        flatten_ladders(item);
        pass_run_llvm(pass, item->function, "simplifycfg,dce");
    }
    promote_variables_and_run(item, "early-cse<memssa>," COMBINE ",simplifycfg,loop-mssa(licm)");
}

void optimize_callee(const struct item *callee)
{
    if (is_too_large_to_polish(callee->strategy->tier, callee->function) ||
        has_attribute(callee->function, LLVMAttributeFunctionIndex, "cold"))
        promote_variables_and_run(callee, "early-cse,simplifycfg,adce");
    else
        simplify_and_unroll(callee);
}

static void polish_item(const struct item *item)
{
    struct pass *pass = item->pass;
    bool is_hot = item->strategy->tier->is_hot;
    simplify_and_unroll(item);
    if (is_hot) {
        settle_id_tests(item);
        pass_run_llvm(pass, item->function, "early-cse<memssa>,dse");
        promote_variables_and_run(item, COMBINE ",simplifycfg");
    }
    if (inline_calls(pass, item->function, INLINE_ALL))
        pass_run_llvm(pass, item->function,
                      is_hot ? "lower-expect,early-cse," COMBINE ",simplifycfg,loop-mssa(licm)"
                             : "lower-expect,early-cse,simplifycfg");
}

static bool optimize_item(const struct item *item)
{
    const struct tier *tier = item->strategy->tier;
    if (tier->optimizes && !is_too_large_to_polish(tier, item->function)) {
        polish_item(item);
        return true;
    }
    inline_calls(item->pass, item->function, INLINE_ALL);
    if (tier->optimizes)
        promote_variables_and_run(item, "lower-expect,early-cse,simplifycfg");
    return true;
}

static bool follows_load(LLVMValueRef value, LLVMBasicBlockRef block, unsigned depth)
{
    if (!depth || !LLVMIsAInstruction(value) || LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != block)
        return false;
    for (unsigned i = 0; i < input_count(value); i++)
        if (follows_load(LLVMGetOperand(value, i), block, depth - 1))
            return true;
    return LLVMIsALoadInst(value);
}

/*
 * Unrolling saves a loop's counter and branch, and costs a second loop for the rest. That is no gain for one that
 * branches or waits for loaded addresses, and one that carries many vectors would spill them.
 */
static bool gains_from_unrolling(const struct pass *pass, LLVMBasicBlockRef latch)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch);
    bool is_whole_loop = false;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        is_whole_loop |= LLVMGetSuccessor(branch, i) == latch;
    unsigned vectors = 0;
    FOR_INSTRUCTIONS (instruction, latch) {
        vectors += LLVMIsAPHINode(instruction) && is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind) ? 1 : 0;
        if (LLVMIsALoadInst(instruction) && follows_load(accessed_pointer(instruction), latch, MAX_ADDRESS_DEPTH))
            return false;
    }
    return is_whole_loop && 2 * vectors < pass->unit.register_count;
}

/* A work-item that runs alone may have long loops of its own, as kernels that are written for CPUs do. */
static void vectorize_within_items(struct pass *pass, LLVMValueRef entry)
{
    unsigned marks = LLVMGetMDKindIDInContext(pass->context, "llvm.loop", strlen("llvm.loop"));
    FOR_BLOCKS (block, entry)
        LLVMSetMetadata(LLVMGetBasicBlockTerminator(block), marks, NULL);
    pass_run_llvm(pass, entry, "loop-mssa(simple-loop-unswitch<nontrivial>),simplifycfg," COMBINE);
    pass_run_llvm(pass, entry, "loop-vectorize," COMBINE ",simplifycfg,slp-vectorizer,vector-combine," COMBINE);
    FOR_BLOCKS (block, entry)
        if (!gains_from_unrolling(pass, block))
            bridge_mark_loop(LLVMGetBasicBlockTerminator(block), "llvm.loop.unroll.disable");
    /* What stays scalar, such as a running sum, may be little more than its counter and its branch. */
    pass_run_llvm(pass, entry, "loop-unroll<O2;runtime;partial;no-peeling;no-upperbound>,simplifycfg");
}

/* The scratch area and the `local` arguments are in the cache already. */
static void prefetch_buffers(struct pass *pass, LLVMValueRef entry)
{
    pass_run_llvm(pass, entry, "loop-data-prefetch");
    FOR_FUNCTION_INSTRUCTIONS (call, entry)
        if (calls(call, "llvm.prefetch") && LLVMIsAArgument(bridge_underlying_object(LLVMGetOperand(call, 0))))
            LLVMInstructionEraseFromParent(call);
    pass_run_llvm(pass, entry, "adce");
}

static bool optimize_entry(struct pass *pass, LLVMValueRef entry)
{
    const struct tier *tier = pass->strategy->tier;
    if (!tier->optimizes || entry != find_entry(pass))
        return false;
    pass_run_llvm(pass, entry,
                  is_too_large_to_polish(tier, entry) ? "sroa,simplifycfg"
                                                      : "sroa,simplifycfg,early-cse," COMBINE
                                                        ",simplifycfg,loop-mssa(licm)");
    if (!tier->is_hot)
        return true;
    pass_run_llvm(pass, entry,
                  "jump-threading,correlated-propagation,loop-mssa(licm,simple-loop-unswitch),loop(indvars),"
                  "early-cse<memssa>," COMBINE ",simplifycfg,loop-mssa(licm),adce");
    if (pass->strategy->width == 1)
        vectorize_within_items(pass, entry);
    prefetch_buffers(pass, entry);
    return true;
}

NAMED_PASS(optimize_item, .on_item = optimize_item);
NAMED_PASS(optimize_entry, .on_function = optimize_entry);
