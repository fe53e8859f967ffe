/*
 * How far an integer or address probably moves from one step to the next, where a step is the next group of a row or
 * the next iteration of a loop. In groups of 16, `a + 4 * clamp(get_global_id(0) - 1, 0, n)` advances by 64.
 *
 * It is an estimate that ignores borders and wrapping, and so serves only hints.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_ADVANCE_H
#define WEFTCL_COMPILER_ANALYSIS_ADVANCE_H

#include "compiler/analysis/flow.h"

/* Both map values to their advances. The first takes the work-item function, and the length of a group's rows. */
struct map advances_by_group(const struct pass *pass, LLVMValueRef function, const struct flow *flow, unsigned length);
struct map advances_in_loop(const struct pass *pass, const struct flow *flow, const struct block *header);

/* NaN if it is not known. */
double advance_of(const struct map *advances, LLVMValueRef value);

#endif
