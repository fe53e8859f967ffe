/*
 * A function's blocks as a tree that can be run in order under masks.
 *
 * It is the dominator tree, except that the one exit block of a loop hangs below the loop's header. Each subtree has
 * one way in, and its values leave it only through phis, so it can be skipped or emitted twice as a whole.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_FLOW_H
#define WEFTCL_COMPILER_ANALYSIS_FLOW_H

#include "compiler/ir/map.h"
#include "compiler/ir/pass.h"

struct block {
    LLVMBasicBlockRef ir;
    unsigned index; /* in reverse post-order */
    unsigned depth;
    unsigned loop_depth;
    struct block *parent;
    LIST(struct block *) children; /* in order, without a loop's exit */
    LIST(struct block *) predecessors;
    struct block *successors[2];
    unsigned successor_count;

    struct block *loop;      /* the header of the innermost loop around it, or itself */
    struct block *loop_exit; /* of a header */
    bool has_barrier;        /* of a header: somewhere in its loop */
    bool is_loop_exit;
    /* Only its parent branches to it. */
    bool is_direct;
    /* Every work-item that reaches its parent comes here. */
    bool is_certain;
    /* It lies behind a branch that is marked as almost never taken. */
    bool is_unlikely;
};

struct flow {
    struct block *blocks;
    unsigned count;
    struct block *end; /* it returns */
    struct map by_ir;
};

/* The reachable blocks of any function, in reverse post-order. */
struct bridge_block *describe_blocks(struct pass *pass, LLVMValueRef function, unsigned *count);

/* Needs a function that is canonical, as transform/canonical.h makes it. */
struct flow *flow_analyze(struct pass *pass, LLVMValueRef function);

struct block *flow_block_of(const struct flow *flow, LLVMValueRef instruction);

/* NULL for a block that ends in no two-way branch. */
LLVMValueRef flow_condition(const struct block *block);

static inline bool flow_is_header(const struct block *block)
{
    return block->loop == block;
}

static inline bool flow_is_back_edge(const struct block *from, const struct block *to)
{
    return to->index <= from->index;
}

/* The block that goes back to a loop's header. */
static inline const struct block *flow_latch(const struct block *header)
{
    const struct block *first = header->predecessors.items[0];
    return flow_is_back_edge(first, header) ? first : header->predecessors.items[1];
}

/* Whether `above` is `block` or one of its ancestors in the tree. */
bool flow_is_above(const struct block *above, const struct block *block);
bool flow_loop_contains(const struct block *header, const struct block *block);

#define FOR_FLOW_BLOCKS(item, flow)                                                          \
    for (const struct block *item = (flow)->blocks; (item) < (flow)->blocks + (flow)->count; \
         (item)++) // NOLINT(bugprone-macro-parentheses)

#endif
