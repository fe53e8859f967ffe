/*
 * Place the barriers of a loop so that the group, and not each vector, decides whether it goes on.
 *
 *     do { work(); barrier(); } while (more);   =>   do { barrier(); work(); } while (more); barrier();
 *
 * On the left, the region behind the barrier would hold a second copy of `work`, and all that follows the loop.
 *
 * Needs:  the canonical work-item function, and its shapes across the group. Only loops that all work-items are known
 *         to run in step are changed.
 */
#ifndef WEFTCL_COMPILER_TRANSFORM_BARRIER_LOOPS_H
#define WEFTCL_COMPILER_TRANSFORM_BARRIER_LOOPS_H

#include "compiler/analysis/shape.h"
#include "compiler/ir/item.h"

void frame_barrier_loops(const struct item *item, const struct shapes *in_group);

#endif
