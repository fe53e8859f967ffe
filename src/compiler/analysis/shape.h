/* How each value differs from one work-item to the next, and which blocks work-items enter together. */
#ifndef WEFTCL_COMPILER_ANALYSIS_SHAPE_H
#define WEFTCL_COMPILER_ANALYSIS_SHAPE_H

#include <stdint.h>

#include "compiler/analysis/flow.h"

enum shape_kind {
    /* The same in every active lane. */
    SHAPE_UNIFORM,
    /*
     * `base + lane * stride`, with wrap-around. In a lane where the value is poison, and so unused, that may differ
     * from what the instruction would compute.
     */
    SHAPE_STRIDED,
    /*
     * Strided whenever a cheap scalar test, its guard, passes: `min(id, n)` is, unless the vector straddles n. The
     * stride may be 0. It serves addresses and shortcuts only; as data the value is computed in every lane.
     */
    SHAPE_LIKELY,
    SHAPE_VARYING,
};

struct shape {
    enum shape_kind kind;
    int64_t stride;
    /* A strided or likely integer that does not pass from the largest signed value to the smallest between lanes. */
    bool is_monotonic;
    /* False for a likely value that needs no test. */
    bool has_guard;
    /* The length of the chain of likely values that ends here. */
    uint8_t chain;
    /*
     * False if the guard only tests that 32-bit indices do not wrap. That would put 4 GiB between two lanes, so it
     * needs no test where all lanes access one small object.
     */
    bool has_firm_guard;
    /* A strided address whose stride holds only in the lanes that access it. */
    bool holds_where_accessed;
    /* Of a parameter: all lanes, active or not, are from 0 to below this. 0 if that is not known. */
    uint32_t end;
};

/* All or none of the lanes that reach some block...  */
struct convergence {
    bool with_parent; /* ...reach this one, if the block is its parent */
    bool with_entry;  /* ...reach this one, if the block is the entry */
    bool on_arrival;  /* ...take each edge into this one, if the block is its parent; for a loop's exit, at once */
};

struct shape_request {
    const struct shape *parameters;
    unsigned width;
    /* Compare all work-items of a group, which run at different times, instead of the lanes of a vector. */
    bool across_group;
    /* With `across_group`: whether a load gives every work-item the same value, given the same address. */
    bool (*is_stable_load)(const void *context, LLVMValueRef load);
    const void *context;
};

struct shapes {
    struct pass *pass;
    const struct flow *flow;
    struct shape_request request;
    struct map values;
    struct map ranges;
    struct map guesses;
    struct convergence *blocks;
};

struct shapes *shapes_analyze(struct pass *pass, LLVMValueRef function, const struct flow *flow,
                              struct shape_request request);

struct shape shape_of(const struct shapes *shapes, LLVMValueRef value);

static inline bool is_uniform(const struct shapes *shapes, LLVMValueRef value)
{
    return shape_of(shapes, value).kind == SHAPE_UNIFORM;
}

static inline struct convergence convergence_of(const struct shapes *shapes, const struct block *block)
{
    return shapes->blocks[block->index];
}

/* Whether all lanes that enter a loop leave it in the same iteration. */
static inline bool is_uniform_loop(const struct shapes *shapes, const struct block *header)
{
    return convergence_of(shapes, header->loop_exit).on_arrival;
}

/* Whether lanes leave a loop at about the same time: it is uniform, or ends where their ids pass a bound. */
bool has_even_trips(const struct shapes *shapes, const struct block *header);

#endif
