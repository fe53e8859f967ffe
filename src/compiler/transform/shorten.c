/*
 * Let the operand that arrives last join an integer sum last.
 *
 *     (table[x] ^ key) ^ y   =>   table[x] ^ (key ^ y)
 *
 * A work-item that runs alone spends its time on its longest chain, as in the rounds of a cipher. The back end does
 * this for vectors, but misses most scalars. The operations wrap, so their order changes no bit.
 *
 * Needs:  functions that no optimizer will see again.
 */

#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/map.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { MULTIPLY_LATENCY = 3 };

/* The cycles from the start of one block until each of its values is ready. */
struct timing {
    struct pass *pass;
    struct map cycles;
};

static uintptr_t ready_at(const struct timing *timing, LLVMValueRef value)
{
    const uintptr_t *cycles = map_get(&timing->cycles, value);
    return cycles ? *cycles : 0;
}

static uintptr_t latency_of(const struct pass *pass, LLVMValueRef instruction)
{
    if (LLVMIsAGetElementPtrInst(instruction) || LLVMIsACastInst(instruction))
        return 0;
    if (LLVMIsALoadInst(instruction))
        return (uintptr_t)pass->unit.tuning->load_latency;
    return opcode_of(instruction) == LLVMMul ? MULTIPLY_LATENCY : 1;
}

static void note_time(struct timing *timing, LLVMValueRef instruction)
{
    uintptr_t *cycles = ARENA_NEW(timing->pass->arena, uintptr_t, 1);
    for (unsigned i = 0; i < input_count(instruction); i++)
        if (ready_at(timing, LLVMGetOperand(instruction, i)) > *cycles)
            *cycles = ready_at(timing, LLVMGetOperand(instruction, i));
    *cycles += latency_of(timing->pass, instruction);
    map_put(timing->pass->arena, &timing->cycles, instruction, cycles);
}

static unsigned later_operand(const struct timing *timing, LLVMValueRef instruction)
{
    return ready_at(timing, LLVMGetOperand(instruction, 1)) > ready_at(timing, LLVMGetOperand(instruction, 0)) ? 1 : 0;
}

/* Gives the instruction that takes its place, or itself. */
static LLVMValueRef regroup(struct timing *timing, LLVMValueRef outer)
{
    LLVMOpcode opcode = opcode_of(outer);
    if ((opcode != LLVMAdd && opcode != LLVMXor) || !is_kind(LLVMTypeOf(outer), LLVMIntegerTypeKind))
        return outer;
    unsigned side = later_operand(timing, outer);
    LLVMValueRef inner = LLVMGetOperand(outer, side), beside = LLVMGetOperand(outer, 1 - side);
    if (opcode_of(inner) != opcode || !ready_at(timing, inner) || LLVMGetNextUse(LLVMGetFirstUse(inner)))
        return outer;
    side = later_operand(timing, inner);
    LLVMValueRef late = LLVMGetOperand(inner, side), early = LLVMGetOperand(inner, 1 - side);
    /* The back end moves constants outwards again, where they may become part of an address. */
    if (LLVMIsConstant(beside) || LLVMIsConstant(early) || ready_at(timing, late) <= ready_at(timing, early) + 1 ||
        ready_at(timing, late) <= ready_at(timing, beside) + 1)
        return outer;
    LLVMBuilderRef builder = timing->pass->builder;
    LLVMPositionBuilderBefore(builder, outer);
    LLVMValueRef others = LLVMBuildBinOp(builder, opcode, early, beside, "");
    LLVMValueRef whole = LLVMBuildBinOp(builder, opcode, late, others, "");
    note_time(timing, others);
    replace_instruction(outer, whole);
    LLVMInstructionEraseFromParent(inner);
    return whole;
}

static bool shorten_chains(struct pass *pass, LLVMValueRef function)
{
    if (!pass->strategy->tier->optimizes || pass->strategy->width != 1)
        return false;
    bool changed = false;
    FOR_BLOCKS (block, function) {
        struct timing timing = {pass};
        FOR_INSTRUCTIONS (instruction, block) {
            LLVMValueRef regrouped = regroup(&timing, instruction);
            changed |= regrouped != instruction;
            note_time(&timing, regrouped);
        }
    }
    return changed;
}

NAMED_PASS(shorten_chains, .on_function = shorten_chains);
