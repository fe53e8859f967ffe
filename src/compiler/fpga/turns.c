/*
 * Kernels that use channels take turns on one thread, and lose their turn only in a call of the library. So add a call
 * wherever a kernel could go round for ever without one: before a volatile or atomic read, which may await another
 * kernel's write, and in each loop that may never end.
 *
 * A kernel that goes on after a failed transfer also says when it does what others can see, so that the library can
 * tell whether it only waits; see runtime/fpga/polling.h.
 *
 * Needs:  the work-item function, with its calls inlined and its private arrays still on the stack.
 * Leaves: the common case of each transfer in line.
 */
#include "abi/fpga.h"
#include "abi/kernel.h"
#include "bridge/ir.h"
#include "compiler/fpga/transfers.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/map.h"
#include "compiler/ir/module.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"

/* Each adds four blocks, and a loop that is unrolled over an array of channels may have thousands. */
enum { MAX_INLINED_TRANSFERS = 256 };

static bool is_private(LLVMValueRef pointer)
{
    return LLVMIsAAllocaInst(bridge_underlying_object(pointer));
}

static bool awaits_memory(LLVMValueRef instruction)
{
    LLVMValueRef pointer = LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction)
                               ? LLVMGetOperand(instruction, 1)
                               : accessed_pointer(instruction);
    return pointer && is_synchronizing(instruction) && !LLVMIsAStoreInst(instruction) && !is_private(pointer);
}

static bool acts(LLVMValueRef instruction)
{
    if (LLVMIsAMemIntrinsic(instruction))
        return !is_private(LLVMGetOperand(instruction, 0)) || awaits_memory(instruction);
    if (LLVMIsAStoreInst(instruction))
        return !is_private(accessed_pointer(instruction));
    if (calls_primitive(instruction, "host_"))
        return !calls_primitive(instruction, "host_channel_");
    return awaits_memory(instruction);
}

static bool polls(const struct pass *pass)
{
    FOR_FUNCTIONS (function, pass->module)
        FOR_FUNCTION_INSTRUCTIONS (call, function) {
            int64_t blocks;
            if (is_transfer(call) && !(is_constant_integer(LLVMGetOperand(call, TRANSFER_BLOCKS), &blocks) && blocks))
                return true;
        }
    return pass->traits & KERNEL_AUTORUN;
}

static void add_step(struct pass *pass)
{
    ir_call(pass, FPGA_STEP_SYMBOL, LLVMVoidTypeInContext(pass->context), NULL, 0);
}

static void note_act(struct pass *pass)
{
    LLVMValueRef flag = LLVMGetNamedGlobal(pass->module, FPGA_HAS_ACTED_SYMBOL);
    if (!flag)
        flag = LLVMAddGlobal(pass->module, integer_type(pass, 8), FPGA_HAS_ACTED_SYMBOL);
    emit_store(pass, constant_of(integer_type(pass, 8), 1), flag, 1);
}

static bool is_in_loop(const struct map *blocks, LLVMBasicBlockRef block, LLVMBasicBlockRef header)
{
    const struct bridge_block *inner = map_get(blocks, block);
    LLVMBasicBlockRef around = inner->loop_header;
    while (around && around != header)
        around = ((const struct bridge_block *)map_get(blocks, around))->outer_header;
    return around;
}

static void step_at_end(struct pass *pass, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderBefore(pass->builder, LLVMGetBasicBlockTerminator(block));
    add_step(pass);
}

/* An autorun kernel may idle by design, as a state machine does, in a loop that it could leave in another state. */
static void step_in_endless_loops(struct pass *pass, LLVMValueRef function)
{
    bool may_idle = pass->traits & KERNEL_AUTORUN;
    struct bridge_block *blocks = ARENA_NEW(pass->arena, struct bridge_block, LLVMCountBasicBlocks(function));
    unsigned count = bridge_describe_blocks(function, may_idle, blocks);
    struct map by_block = {0}, has_exit = {0};
    for (unsigned i = 0; i < count; i++)
        map_put(pass->arena, &by_block, blocks[i].block, &blocks[i]);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(blocks[i].block);
        for (unsigned side = 0; side < LLVMGetNumSuccessors(branch); side++) {
            const struct bridge_block *next = map_get(&by_block, LLVMGetSuccessor(branch, side));
            if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(next->block)))
                continue;
            /* A cycle with several entries has no header. */
            if (next <= &blocks[i] && !is_in_loop(&by_block, blocks[i].block, next->block))
                step_at_end(pass, blocks[i].block);
            for (LLVMBasicBlockRef header = blocks[i].loop_header;
                 header && !is_in_loop(&by_block, next->block, header);
                 header = ((const struct bridge_block *)map_get(&by_block, header))->outer_header)
                map_put(pass->arena, &has_exit, header, header);
        }
    }
    for (unsigned i = 0; i < count; i++)
        if (blocks[i].loop_header == blocks[i].block &&
            (may_idle ? !blocks[i].trip_count : !map_get(&has_exit, blocks[i].block)))
            step_at_end(pass, blocks[i].block);
}

static void inline_transfers(struct pass *pass, LLVMValueRef function, bool notes_acts)
{
    LIST(LLVMValueRef) transfers = {0};
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        if (is_transfer(instruction))
            LIST_PUSH(pass->arena, transfers, instruction);
    if (pass->variant.width != 1 || transfers.count > MAX_INLINED_TRANSFERS)
        return;
    while (transfers.count) {
        LLVMValueRef store = inline_transfer(pass, transfers.items[--transfers.count]);
        if (store && notes_acts) {
            LLVMPositionBuilderBefore(pass->builder, store);
            note_act(pass);
        }
    }
}

static void take_turns(struct pass *pass)
{
    if (!(pass->traits & KERNEL_USES_CHANNELS))
        return;
    bool notes_acts = polls(pass);
    FOR_FUNCTIONS (function, pass->module) {
        if (LLVMIsDeclaration(function))
            continue;
        FOR_FUNCTION_INSTRUCTIONS (instruction, function) {
            if (!acts(instruction))
                continue;
            LLVMPositionBuilderBefore(pass->builder, instruction);
            if (awaits_memory(instruction))
                add_step(pass);
            if (notes_acts)
                note_act(pass);
        }
        step_in_endless_loops(pass, function);
        inline_transfers(pass, function, notes_acts);
    }
}

NAMED_PASS(take_turns, .on_module = take_turns);
