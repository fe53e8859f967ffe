/*
 * Every decision about a kernel as a whole. Passes carry it out and never change it.
 *
 * It is made in two steps, each of which replaces `pass->strategy` by a fuller one: `arrange` decides which work-items
 * share a vector, and `choose_width` how many, once the IR shows that arrangement.
 */
#ifndef WEFTCL_COMPILER_STRATEGY_STRATEGY_H
#define WEFTCL_COMPILER_STRATEGY_STRATEGY_H

#include "abi/kernel.h"
#include "compiler/analysis/geometry.h"
#include "compiler/strategy/tier.h"

struct strategy {
    const struct tier *tier;
    /* False where work-items run one at a time whatever their code. The function is then not made canonical. */
    bool considers_lanes;

    /* From `arrange`. */
    struct geometry geometry;
    /* Some loop may wait for another work-item, so their order matters. */
    bool may_wait;
    /* A loop retries a compare-and-swap. */
    bool retries;
    /* The library cuts the launch into tiles, with this dimension of the kernel in the place of the first. */
    bool runs_in_tiles;
    int lane_dimension;
    /* One call of the work-item function does so many neighbouring rows. */
    unsigned jammed_rows;

    /* From `choose_width`. */
    unsigned width;
    /* Neighbouring rows use the same memory, so each vector goes down its column before the next starts. */
    bool runs_columns;
    /* NULL, or for each of the kernel's arguments whether it is written past the cache. */
    const bool *streamed;
    struct kernel_prospects prospects;
};

/* What holds before any choice: the launch's own groups, and the variant's width or 1. */
const struct strategy *initial_strategy(const struct pass *pass);

/* A copy of the item's strategy for the next step to fill in. It becomes the pass's. */
struct strategy *next_strategy(const struct item *item);

/* Whether passes may restructure the function for the sake of its lanes. */
bool strategy_restructures(const struct strategy *strategy);

/* The shapes within a vector of a canonical function that has the work-item's parameters. NULL after a failure. */
const struct shapes *lane_shapes(const struct item *item, LLVMValueRef function, unsigned width);
/* Those of the work-item function at the target's native width, which are kept until a pass changes it. */
const struct shapes *item_shapes(const struct item *item);

#endif
