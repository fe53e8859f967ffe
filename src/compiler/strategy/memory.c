#include "compiler/strategy/memory.h"

#include "bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

/* Lanes that are this many bytes apart are taken to be in different rows of a matrix. */
enum { MIN_COLUMN_STRIDE = 256 };

/* A matrix product reads the same columns for each row, and a transposition touches one line in each of many rows. */
static bool reuses_columns(const struct shapes *shapes)
{
    FOR_FLOW_BLOCKS (block, shapes->flow) {
        FOR_INSTRUCTIONS (instruction, block->ir) {
            LLVMValueRef pointer = accessed_pointer(instruction);
            if (!pointer || is_uniform(shapes, pointer) || !LLVMIsAArgument(bridge_underlying_object(pointer)))
                continue;
            int64_t stride = shape_of(shapes, pointer).stride;
            if (stride >= MIN_COLUMN_STRIDE || stride <= -MIN_COLUMN_STRIDE ||
                (block->loop && is_uniform_loop(shapes, block->loop)))
                return true;
        }
    }
    return false;
}

/*
 * An ordinary store first reads its cache line from memory, which is a quarter to a third of the traffic of a kernel
 * that streams. That is waste if the launch is too large for the cache and the kernel never reads the buffer.
 */
static const bool *find_streams(const struct item *item)
{
    struct pass *pass = item->pass;
    bool *is_streamed = ARENA_NEW(pass->arena, bool, LLVMCountParams(item->function));
    bool *is_read = ARENA_NEW(pass->arena, bool, LLVMCountParams(item->function));
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function) {
        LLVMValueRef pointer = accessed_pointer(instruction);
        int index = pointer ? parameter_index(bridge_underlying_object(pointer)) : -1;
        if (index >= 0)
            (LLVMIsAStoreInst(instruction) ? is_streamed : is_read)[index] = true;
    }
    for (unsigned i = 0; i < item_argument_count(item->function); i++) {
        is_streamed[i] &= !is_read[i] && !is_local_argument(item->function, i);
        if (is_streamed[i])
            pass_remark(pass, NULL,
                        "argument %u is written past the cache: the launch is larger than that, and never reads it", i);
    }
    return is_streamed;
}

void choose_memory_order(const struct item *item, const struct shapes *shapes, struct strategy *strategy)
{
    struct pass *pass = item->pass;
    bool is_free_of_groups = strategy->runs_in_tiles || !(pass->traits & KERNEL_SEES_GROUPS);
    strategy->runs_columns = is_free_of_groups && !strategy->may_wait && reuses_columns(shapes);
    if (strategy->runs_columns && strategy->geometry.local_size[1] != 1 && uses_dimension(item->function, 1))
        pass_remark(pass, NULL, "vectors go down their columns: neighbouring rows use the same memory");
    if (!pass->unit.store_fence)
        return;
    /* Such stores are not ordered with the others, so nothing could publish them. */
    if ((pass->variant.flags & VARIANT_EXCEEDS_CACHE) && !(pass->traits & (KERNEL_SYNCHRONIZES | KERNEL_ENQUEUES)))
        strategy->streamed = find_streams(item);
}
