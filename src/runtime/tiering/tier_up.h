/*
 * Moves a kernel to the hot tier once it has run long enough to repay another compile. The hot variant is fitted to the
 * launch's geometry and to the integer arguments and global sizes that have never changed. It is compiled in the
 * background while the baseline variant goes on running.
 *
 * A `geometry` is what plan_variant() gives for PLAN_HOT: a hot variant with no values pinned yet.
 */
#ifndef WEFTCL_RUNTIME_TIERING_TIER_UP_H
#define WEFTCL_RUNTIME_TIERING_TIER_UP_H

#include "runtime/program/variants.h"

/* A shorter launch is mostly overhead, which no compiler can remove. */
enum { TIER_MIN_LAUNCH_NS = 5000 };

/* NULL if no hot variant suits the launch. */
const struct variant_code *tier_find_hot(const struct compiled_kernel *kernel, const struct kernel_variant *geometry,
                                         const struct kernel_launch *launch);
/* Where that finds none: what an earlier process left in the cache. It looks once for each geometry. */
const struct variant_code *tier_recall_hot(struct compiled_kernel *kernel, const struct kernel_variant *geometry,
                                           const struct kernel_launch *launch);
/* Notes a launch that a baseline variant ran. */
void tier_record(struct compiled_kernel *kernel, const struct variant_code *baseline,
                 const struct kernel_variant *geometry, const struct kernel_launch *launch, uint64_t work_ns);
/* Finds or makes the hot variant at once; NULL if that fails. */
const struct variant_code *tier_force_hot(struct compiled_kernel *kernel, const struct kernel_variant *geometry,
                                          const struct kernel_launch *launch);

#endif
