/*
 * The compiler can only estimate which code is fastest, so new code must beat the best so far in a trial: first a hot
 * variant against the baseline, then the candidates that it names, which have other widths. The cache keeps the
 * outcome.
 */
#ifndef WEFTCL_RUNTIME_TIERING_AUTOTUNING_H
#define WEFTCL_RUNTIME_TIERING_AUTOTUNING_H

#include "runtime/program/variants.h"

/* A launch that `hot` suits. */
struct tuned_launch {
    struct compiled_kernel *kernel;
    const struct variant_code *baseline;
    const struct variant_code *hot;
};

/* The code for the next turn. `*may_slice` says whether another would gain from a turn within the same launch. */
const struct variant_code *autotuning_choose(const struct tuned_launch *launch, bool *may_slice);
/* So many of a launch's groups make one turn. */
uint64_t autotuning_slice(uint64_t groups, uint64_t expected_ns, unsigned threads);
void autotuning_record(const struct tuned_launch *launch, const struct variant_code *chosen, uint64_t work_ns,
                       double items);

/* A launch is cut into tiles once, so only such variants can take turns within it. */
static inline bool have_same_tiles(const struct variant_code *a, const struct variant_code *b)
{
    return a->needs.tile_dimension == b->needs.tile_dimension && a->needs.row_step == b->needs.row_step;
}

/* Loads the hot variant that was last tuned for a geometry, perhaps by another process, with its outcome. */
void autotuning_recall(struct compiled_kernel *kernel, const struct kernel_variant *geometry);

#endif
