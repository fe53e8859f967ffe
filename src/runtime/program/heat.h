/*
 * Recompiles a kernel that has run long enough to repay it. The hot variant is fitted to the launch's shape and to the
 * integer arguments and global sizes that have never changed, and is made in the background while the ordinary one goes
 * on running.
 *
 * A `shape` is the plan's PLAN_HOT variant for a launch.
 */
#ifndef WEFTCL_RUNTIME_PROGRAM_HEAT_H
#define WEFTCL_RUNTIME_PROGRAM_HEAT_H

#include "runtime/program/variants.h"

/* A shorter launch is mostly overhead, which no compiler can remove. */
enum { HEAT_MIN_LAUNCH_NS = 5000 };

/* NULL if no hot variant suits the launch. */
const struct variant_code *heat_find(const struct compiled_kernel *kernel, const struct kernel_variant *shape,
                                     const struct kernel_launch *launch);
/* Notes a launch that an ordinary variant ran. */
void heat_record(struct compiled_kernel *kernel, const struct variant_code *ordinary,
                 const struct kernel_variant *shape, const struct kernel_launch *launch, uint64_t work_ns);
/* Finds or makes the hot variant at once; NULL if that fails. */
const struct variant_code *heat_force(struct compiled_kernel *kernel, const struct kernel_variant *shape,
                                      const struct kernel_launch *launch);

#endif
