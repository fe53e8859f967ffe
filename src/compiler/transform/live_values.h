/*
 * Keep the values that are live across barriers.
 *
 * A value that all work-items share is kept once. One that is cheap address or id arithmetic is computed again. The
 * rest go to the vector's record: one copy if the lanes share it or only count up from it, else one for each lane.
 *
 * Needs:  barriers in blocks of their own, and the shapes of values.
 * Leaves: those values in stack slots that each barrier fills again, so that the function can be cut there.
 */
#ifndef WEFTCL_COMPILER_TRANSFORM_LIVE_VALUES_H
#define WEFTCL_COMPILER_TRANSFORM_LIVE_VALUES_H

#include "compiler/analysis/shape.h"
#include "compiler/ir/item.h"

struct live_value {
    LLVMValueRef value;
    /* Some path from the definition gets here without another barrier. */
    bool is_fresh;
};

struct barrier {
    const struct block *before;
    /* Holds only the call, and then whatever brings values back. */
    const struct block *resume;
    LIST(struct live_value) live;
};

struct barriers {
    const struct item *item;
    const struct flow *flow;
    struct barrier *items;
    unsigned count;
    struct barrier **resumed_at; /* by block index */
    const struct shapes *in_vector;
    const struct shapes *in_group;
    struct map kept;
    LIST(LLVMValueRef) uniform_values;
};

void find_live_values(struct barriers *barriers);
void keep_live_values(struct barriers *barriers);
void forget_dead_uniforms(struct barriers *barriers);
/* For a region that has been cut out: leaves a value alone that would be put back where it came from. */
void drop_needless_saves(const struct pass *pass, LLVMValueRef region);

/* The address of this lane's element in a field of the record. `function` has the work-item's parameters. */
LLVMValueRef emit_lane_field(const struct item *item, LLVMValueRef function, uint64_t offset, uint64_t size);

#endif
