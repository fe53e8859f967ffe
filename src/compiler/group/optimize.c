/*
 * LLVM's optimizations, before and after vectorizing.
 *
 * The lists are short because compile time counts. Before the vectorizer they also avoid what hides strides from it:
 * partial redundancy elimination and sinking turn addresses into phis, and wider induction variables halve the lanes.
 */
#include "bridge/ir.h"
#include "compiler/group/steps.h"
#include "compiler/support/walk.h"

#define COMBINE "instcombine<no-verify-fixpoint>"

enum {
    /* Instructions that a loop may grow to by being unrolled. */
    UNROLL_ALWAYS = 32,
    UNROLL_HOT = 200,
    UNROLL_FOR_REGISTERS = 3000,
    /* A private array up to this size may end up in registers. */
    MAX_REGISTER_ARRAY_BYTES = 1024,
    CALL_SIZE = 40,
};

struct loop_facts {
    uint64_t size;
    bool indexes_private_array;
    bool pins_private_array;
    /* It holds a barrier or a loop that stays. */
    bool is_complex;
};

static bool is_hot(const struct group *group)
{
    return group->pass->variant.flags & VARIANT_HOT;
}

static bool indexes_private_array(const struct pass *pass, LLVMValueRef instruction)
{
    if (!LLVMIsAGetElementPtrInst(instruction))
        return false;
    LLVMValueRef array = LLVMIsAAllocaInst(bridge_underlying_object(instruction));
    if (!array || LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(array)) > MAX_REGISTER_ARRAY_BYTES)
        return false;
    for (unsigned i = 1; i < input_count(instruction); i++)
        if (LLVMIsAInstruction(LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

static void count_block(const struct pass *pass, LLVMBasicBlockRef block, struct loop_facts *loop)
{
    FOR_INSTRUCTIONS (instruction, block) {
        bool is_call = LLVMIsACallInst(instruction) && !intrinsic_of(instruction);
        loop->size += is_call ? CALL_SIZE : !LLVMIsAPHINode(instruction) && !LLVMIsACastInst(instruction);
        loop->indexes_private_array |= indexes_private_array(pass, instruction);
        loop->is_complex |= calls_primitive(instruction, "barrier");
    }
}

static struct loop_facts *facts_of(struct pass *pass, struct map *loops, LLVMBasicBlockRef header)
{
    struct loop_facts *loop = map_get(loops, header);
    if (!loop)
        map_put(pass->arena, loops, header, loop = ARENA_NEW(pass->arena, struct loop_facts, 1));
    return loop;
}

static bool should_unroll(const struct group *group, const struct loop_facts *loop, unsigned trips)
{
    uint64_t limit = is_hot(group) ? UNROLL_HOT : UNROLL_ALWAYS;
    if (loop->is_complex)
        limit = 0;
    /* An inner loop that stays and indexes the array keeps it in memory anyway. */
    if (loop->indexes_private_array && !loop->pins_private_array && (is_hot(group) || !loop->is_complex))
        limit = UNROLL_FOR_REGISTERS;
    return trips && loop->size * trips <= limit;
}

/* Marks each loop as one to unroll fully or to leave to the author's pragma. Returns whether there are any. */
static bool mark_loops(const struct group *group)
{
    struct pass *pass = group->pass;
    struct bridge_block *blocks = ARENA_NEW(pass->arena, struct bridge_block, LLVMCountBasicBlocks(group->item));
    struct map loops = {0};
    struct map passed = {0};
    for (unsigned i = bridge_describe_blocks(group->item, true, blocks); i--;) {
        const struct bridge_block *block = &blocks[i];
        map_put(pass->arena, &passed, block->block, block->block);
        if (!block->loop_header)
            continue;
        struct loop_facts *loop = facts_of(pass, &loops, block->loop_header);
        count_block(pass, block->block, loop);
        if (block->block != block->loop_header)
            continue;
        bool unrolls = should_unroll(group, loop, block->trip_count);
        FOR_USES (use, LLVMBasicBlockAsValue(block->block))
            if (map_get(&passed, LLVMGetInstructionParent(LLVMGetUser(use))))
                bridge_mark_loop(LLVMGetUser(use), unrolls ? "llvm.loop.unroll.full" : "llvm.loop.disable_nonforced");
        if (block->outer_header) {
            struct loop_facts *outer = facts_of(pass, &loops, block->outer_header);
            outer->size += loop->size * (unrolls ? block->trip_count : 1);
            outer->pins_private_array |= loop->pins_private_array || (loop->indexes_private_array && !unrolls);
            outer->is_complex |= loop->is_complex || !unrolls;
        }
    }
    return loops.count != 0;
}

void optimize_item(struct group *group)
{
    struct pass *pass = group->pass;
    if (pass->is_debugged) {
        inline_calls(pass, group->item, INLINE_ALL);
        return;
    }
    pass_run_llvm(pass, group->item,
                  "lower-expect,sroa,early-cse,simplifycfg," COMBINE
                  ",simplifycfg,loop-mssa(loop-rotate,licm),loop-simplify");
    if (mark_loops(group))
        pass_run_llvm(pass, group->item,
                      "loop(loop-deletion,loop-unroll-full),sroa,early-cse<memssa>," COMBINE
                      ",simplifycfg,loop-mssa(licm)");
    if (is_hot(group))
        pass_run_llvm(pass, group->item, "early-cse<memssa>,dse,sroa," COMBINE ",simplifycfg");
    if (inline_calls(pass, group->item, INLINE_ALL))
        pass_run_llvm(pass, group->item,
                      is_hot(group) ? "lower-expect,early-cse," COMBINE ",simplifycfg,loop-mssa(licm)"
                                    : "lower-expect,early-cse,simplifycfg");
    pass_run_llvm(pass, group->item, "adce");
}

void optimize_entry(struct group *group, LLVMValueRef entry)
{
    if (group->pass->is_debugged)
        return;
    pass_run_llvm(group->pass, entry, "sroa,simplifycfg,early-cse," COMBINE ",simplifycfg,loop-mssa(licm)");
    if (is_hot(group))
        pass_run_llvm(group->pass, entry,
                      "jump-threading,correlated-propagation,loop-mssa(licm,simple-loop-unswitch),loop(indvars),"
                      "early-cse<memssa>," COMBINE ",simplifycfg,loop-mssa(licm),adce");
}
