/*
 * Mark the accesses of a tile to fetch a later tile.
 *
 * A group that stages a tile touches a line or two in each of many rows. A CPU's own prefetcher follows few such
 * streams, so each line would be a miss. The later tile is that of the next iteration of a loop with barriers, or else
 * of the next group, which the same thread nearly always runs. A wrong distance costs time and changes no result.
 *
 * Needs:  the canonical work-item function, before it is cut into regions.
 * Leaves: the marks of ir/prefetch.h, which the emitter carries out.
 */
#include <math.h>
#include <stdlib.h>

#include "bridge/ir.h"
#include "compiler/analysis/advance.h"
#include "compiler/analysis/affine.h"
#include "compiler/analysis/guess.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/prefetch.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum {
    /* Chosen on image filters and transpositions on a Zen 3, where half of it gained two thirds as much. */
    MIN_DISTANCE = 256,
    MAX_DISTANCE = 1 << 24,
    /* Where each lane has a line of its own, a smaller step would fetch that line too often. */
    MIN_SCATTERED_ADVANCE = 32,
    /* Earlier marks that are searched for one on the same line. */
    WINDOW = 16,
};

struct marker {
    const struct item *item;
    const struct shapes *shapes;
    struct map by_group;
    struct map *by_loop; /* by the index of the header */
    LIST(LLVMValueRef) marked;
};

static bool is_in_buffer(const struct item *item, LLVMValueRef pointer)
{
    int index = parameter_index(bridge_underlying_object(pointer));
    return index >= 0 && (unsigned)index < item_argument_count(item->function) && !is_owned_memory(pointer) &&
           !is_marked_memory(pointer, ITEM_STREAMED_ATTRIBUTE);
}

static double advance_to_next_tile(const struct marker *m, const struct block *block, LLVMValueRef pointer)
{
    const struct block *loop = block->loop;
    while (loop && !loop->has_barrier)
        loop = loop->parent->loop;
    double advance = loop ? advance_of(&m->by_loop[loop->index], pointer) : NAN;
    return isnan(advance) ? advance_of(&m->by_group, pointer) : advance;
}

/* 0 if the access needs none. */
static int64_t distance_for(const struct marker *m, const struct block *block, LLVMValueRef pointer)
{
    const struct geometry *geometry = &m->item->strategy->geometry;
    double advance = advance_to_next_tile(m, block, pointer);
    if (!(fabs(advance) >= 1 && fabs(advance) <= MAX_DISTANCE))
        return 0;
    int64_t stride;
    bool is_dense = guessed_stride(m->shapes, pointer, &stride) && llabs(stride) < m->item->pass->unit.cache_line_bytes;
    bool is_one_stream = is_dense && !block->loop && geometry_items(geometry) == geometry->local_size[0] &&
                         advance == (double)stride * geometry->local_size[0];
    if (is_one_stream || (!is_dense && fabs(advance) < MIN_SCATTERED_ADVANCE))
        return 0;
    return (int64_t)(advance * ceil(MIN_DISTANCE / fabs(advance)));
}

static bool is_fetched_already(const struct marker *m, LLVMValueRef access)
{
    const struct pass *pass = m->item->pass;
    int64_t offset, other_offset;
    LLVMValueRef base = without_constant_offset(pass, accessed_pointer(access), &offset);
    for (size_t i = m->marked.count; i-- && m->marked.count - i <= WINDOW;)
        if (without_constant_offset(pass, accessed_pointer(m->marked.items[i]), &other_offset) == base &&
            llabs(offset - other_offset) < pass->unit.cache_line_bytes)
            return true;
    return false;
}

static bool mark_prefetches(const struct item *item)
{
    const struct pass *pass = item->pass;
    const struct strategy *strategy = item->strategy;
    if (!strategy->tier->is_hot || strategy->width == 1 || !strategy->geometry.local_size[0] || pass->variant.checks ||
        !has_barriers(item->function) || !item_shapes(item))
        return false;
    const struct flow *flow = item_shapes(item)->flow;
    struct marker m = {item, item_shapes(item),
                       advances_by_group(pass, item->function, flow, strategy->geometry.local_size[0]),
                       ARENA_NEW(pass->arena, struct map, flow->count)};
    FOR_FLOW_BLOCKS (block, flow) {
        if (block->has_barrier)
            m.by_loop[block->index] = advances_in_loop(pass, flow, block);
        FOR_INSTRUCTIONS (access, block->ir) {
            LLVMValueRef pointer = is_plain_access(access) ? accessed_pointer(access) : NULL;
            if (!pointer || !is_in_buffer(item, pointer) || is_uniform(m.shapes, pointer))
                continue;
            int64_t distance = distance_for(&m, block, pointer);
            if (!distance || is_fetched_already(&m, access))
                continue;
            set_prefetch_distance(pass, access, distance);
            LIST_PUSH(pass->arena, m.marked, access);
        }
    }
    return m.marked.count;
}

NAMED_PASS(mark_prefetches, .on_item = mark_prefetches);
