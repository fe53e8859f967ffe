/*
 * An estimate of a function's time and size at each width, loop by loop.
 *
 * An iteration takes the longest of three times: that to start all its operations, that of the chain which it hands on
 * to the next iteration, and that of its longest chain as far as the core cannot look past it. Wider vectors share the
 * uniform work and hide the chains, until registers spill, lanes idle or the code grows too large.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_COST_H
#define WEFTCL_COMPILER_ANALYSIS_COST_H

#include "compiler/analysis/results.h"
#include "compiler/analysis/shape.h"

/* Widths are 1 << level. */
enum { WIDTH_LEVELS = 7 };

/* What holds an iteration back. */
enum bottleneck {
    BOTTLENECK_OPERATIONS,
    BOTTLENECK_SINGLE_LANES,
    BOTTLENECK_REGISTERS,
    BOTTLENECK_LATENCY,
    BOTTLENECK_DIVERGENCE
};

/* The code of one loop without its inner loops. Loops with barriers count with the code outside all loops. */
struct loop_cost {
    const struct block *header; /* NULL for that code */
    /* It neither accesses memory, divides integers nor branches. */
    bool only_computes;
    /* Work-items leave it after different numbers of iterations. */
    bool is_uneven;
    /* For one work-item, with all iterations. */
    double cycles[WIDTH_LEVELS];
    enum bottleneck bottlenecks[WIDTH_LEVELS];
    /* If above 1, the loop is faster in so many pieces, and is counted as those. */
    unsigned pieces[WIDTH_LEVELS];
    const struct loop_results *results;
};

struct cost {
    double cycles[WIDTH_LEVELS];
    /* In operations. */
    double size[WIDTH_LEVELS];
    /* Of the work-item function. */
    unsigned instructions;
    LIST(struct loop_cost) loops;
};

struct cost cost_of(const struct shapes *shapes, bool is_hot);

/* The loop that takes the most time at a level. */
const struct loop_cost *busiest_loop(const struct cost *cost, unsigned level);

/* In simple vector operations, for all lanes. */
double instruction_cost(const struct shapes *shapes, LLVMValueRef instruction, unsigned width);

/* The registers that a value fills in so many lanes. */
double registers_of(const struct pass *pass, LLVMTypeRef type, unsigned width);

/* How often a block is taken to run for each work-item, going by its loops alone. */
double block_weight(const struct block *block);

static inline unsigned width_level(unsigned width)
{
    return (unsigned)__builtin_ctz(width);
}

#endif
