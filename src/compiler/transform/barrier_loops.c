#include "compiler/transform/barrier_loops.h"

#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

static bool has_effect(LLVMValueRef instruction)
{
    return !is_hint(instruction) && (bridge_may_read_memory(instruction) || bridge_may_write_memory(instruction) ||
                                     calls_primitive(instruction, ""));
}

/* The barrier, if the first or last thing that a block does is one. */
static LLVMValueRef outermost_barrier(const struct block *block, bool is_last)
{
    LLVMValueRef at = is_last ? LLVMGetLastInstruction(block->ir) : LLVMGetFirstInstruction(block->ir);
    while (at && !has_effect(at))
        at = is_last ? LLVMGetPreviousInstruction(at) : LLVMGetNextInstruction(at);
    return at && calls_primitive(at, "barrier") ? at : NULL;
}

/* The end of an inner loop that is also the end of an outer one has no work to keep apart. */
static bool only_steers(const struct block *block)
{
    FOR_INSTRUCTIONS (instruction, block->ir)
        if (accessed_pointer(instruction))
            return false;
    return !block->children.count;
}

static void begin_with_barrier(const struct pass *pass, const struct block *block, LLVMValueRef model)
{
    if (outermost_barrier(block, false))
        return;
    position_at_start(pass, block->ir);
    emit_copy(pass, model, NULL);
}

static LLVMValueRef any_barrier(LLVMValueRef function)
{
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        if (calls_primitive(instruction, "barrier"))
            return instruction;
    return NULL;
}

void frame_barrier_loops(const struct item *item, const struct shapes *in_group)
{
    /* A work-item that waits before the loop may count on another's getting into it. */
    bool may_move = strategy_restructures(item->strategy) && !item->strategy->may_wait;
    LLVMValueRef model = any_barrier(item->function);
    FOR_FLOW_BLOCKS (header, in_group->flow) {
        if (!header->has_barrier || !convergence_of(in_group, header).with_entry)
            continue;
        /* These would each be one more value to keep. */
        FOR_PHIS (phi, header->loop_exit->ir)
            if (LLVMCountIncoming(phi) == 1)
                replace_instruction(phi, LLVMGetIncomingValue(phi, 0));
        const struct block *latch = flow_latch(header);
        bool moves = may_move && is_uniform_loop(in_group, header);
        LLVMValueRef last = moves ? outermost_barrier(latch, true) : NULL;
        if (last)
            LLVMInstructionRemoveFromParent(last);
        if (last || !only_steers(header->loop_exit))
            begin_with_barrier(item->pass, header->loop_exit, model);
        if (last && outermost_barrier(header, false)) {
            model = outermost_barrier(header, false);
            LLVMDeleteInstruction(last);
        } else if (last) {
            position_at_start(item->pass, header->ir);
            LLVMInsertIntoBuilder(item->pass->builder, last);
        }
    }
}
