/*
 * Fetch the next tile while this one is worked on.
 *
 *     for (k = 0; k < n; k += 16) {                    for (k = 0; k < n; k += 16) {
 *         tile[me] = a[k * pitch + me];                    tile[me] = a[k * pitch + me];
 *         barrier();                              =>       barrier();  prefetch(&a[(k + 16) * pitch + me]);
 *
 * A whole group makes these loads in a burst, from rows that hardware does not foresee. The region after the barrier
 * leaves memory idle, and spreads the prefetches over its length. A prefetch cannot fault, so the one past the last
 * tile does no harm.
 *
 * Needs:  the canonical work-item function.
 * Leaves: the same CFG.
 */
#include "bridge/ir.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { MAX_ADDRESS_DEPTH = 10, FOR_READING = 0, INTO_SECOND_CACHE = 2, OF_DATA = 1 };

struct fetcher {
    struct pass *pass;
    const struct flow *flow;
    const struct block *header;
    /* What each value will be in the next iteration. */
    struct map next;
};

static bool is_invariant(const struct fetcher *f, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) || !flow_loop_contains(f->header, flow_block_of(f->flow, value));
}

/* The instruction that adds an invariant to a counter of the loop, or NULL for any other phi. */
static LLVMValueRef step_of(const struct fetcher *f, LLVMValueRef phi)
{
    if (LLVMGetInstructionParent(phi) != f->header->ir || LLVMCountIncoming(phi) != 2)
        return NULL;
    LLVMValueRef step = LLVMGetIncomingValue(phi, is_invariant(f, LLVMGetIncomingValue(phi, 0)) ? 1 : 0);
    bool adds = opcode_of(step) == LLVMAdd || (LLVMIsAGetElementPtrInst(step) && input_count(step) == 2);
    return adds && LLVMGetOperand(step, 0) == phi && is_invariant(f, LLVMGetOperand(step, 1)) ? step : NULL;
}

static bool can_foresee(const struct fetcher *f, LLVMValueRef value, unsigned depth)
{
    if (is_invariant(f, value))
        return true;
    if (LLVMIsAPHINode(value))
        return step_of(f, value);
    if (!depth || !has_vector_form(value) || is_integer_division(value) || input_count(value) > 2)
        return false;
    for (unsigned i = 0; i < input_count(value); i++)
        if (!can_foresee(f, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static LLVMValueRef emit_next(struct fetcher *f, LLVMValueRef value)
{
    LLVMValueRef next = is_invariant(f, value) ? value : map_get(&f->next, value);
    if (next)
        return next;
    LLVMValueRef model = LLVMIsAPHINode(value) ? step_of(f, value) : value;
    LLVMValueRef inputs[2];
    for (unsigned i = 0; i < input_count(model); i++)
        inputs[i] = model == value ? emit_next(f, LLVMGetOperand(value, i)) : LLVMGetOperand(model, i);
    next = emit_copy(f->pass, model, inputs);
    /* They need not hold past the last iteration. */
    bridge_drop_promises(next);
    map_put(f->pass->arena, &f->next, value, next);
    return next;
}

static bool loads_tile(const struct fetcher *f, const struct shapes *shapes, LLVMValueRef load)
{
    LLVMValueRef pointer = LLVMIsALoadInst(load) && is_plain_access(load) ? accessed_pointer(load) : NULL;
    return pointer && shape_of(shapes, pointer).stride && LLVMIsAArgument(bridge_underlying_object(pointer)) &&
           !is_owned_memory(pointer) && !is_invariant(f, pointer) && can_foresee(f, pointer, MAX_ADDRESS_DEPTH);
}

static bool prefetch_in_loop(const struct shapes *shapes, const struct block *header)
{
    struct fetcher f = {shapes->pass, shapes->flow, header};
    LIST(LLVMValueRef) addresses = {0};
    FOR_FLOW_BLOCKS (block, shapes->flow) {
        if (block->loop != header)
            continue;
        FOR_INSTRUCTIONS (instruction, block->ir) {
            if (loads_tile(&f, shapes, instruction))
                LIST_PUSH(f.pass->arena, addresses, accessed_pointer(instruction));
            if (!calls_primitive(instruction, "barrier") || !addresses.count)
                continue;
            position_before(f.pass, LLVMGetNextInstruction(instruction));
            for (size_t i = 0; i < addresses.count; i++) {
                LLVMValueRef arguments[] = {emit_next(&f, addresses.items[i]), constant_i32(f.pass, FOR_READING),
                                            constant_i32(f.pass, INTO_SECOND_CACHE), constant_i32(f.pass, OF_DATA)};
                emit_intrinsic(f.pass, "llvm.prefetch", LLVMVoidTypeInContext(f.pass->context), arguments,
                               ARRAY_LEN(arguments));
            }
            return true;
        }
    }
    return false;
}

static bool prefetch_tiles(const struct item *item)
{
    if (!item->strategy->tier->is_hot || item->pass->variant.checks || !has_barriers(item->function))
        return false;
    const struct shapes *shapes = item_shapes(item);
    if (!shapes)
        return false;
    /* Only in one loop, since the shapes do not cover what has been added. */
    for (unsigned i = shapes->flow->count; i--;)
        if (shapes->flow->blocks[i].has_barrier && prefetch_in_loop(shapes, &shapes->flow->blocks[i]))
            return true;
    return false;
}

NAMED_PASS(prefetch_tiles, .on_item = prefetch_tiles);
