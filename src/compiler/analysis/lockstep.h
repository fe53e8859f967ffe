/*
 * Kernels that lack a barrier, but work on GPUs because neighbouring work-items run in step there.
 *
 *     sizes[me] = in[me];
 *     if (me == 0) total = sizes[0] + sizes[1];
 *
 * The answer is a guess that only steers the width, so no valid kernel's result depends on it.
 *
 * Needs:  a canonical function whose local memory has not been placed.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_LOCKSTEP_H
#define WEFTCL_COMPILER_ANALYSIS_LOCKSTEP_H

#include "compiler/analysis/shape.h"

/* A load from one place in a local object that work-items have filled since the last barrier, or NULL. */
LLVMValueRef find_unguarded_read(const struct shapes *shapes);

#endif
