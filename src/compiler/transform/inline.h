/*
 * Inline calls, so that barriers, ids and private arrays are in one function and the vectorizer sees all the code.
 *
 * Needs:  no recursion.
 * Leaves: calls through pointers, and calls to `noinline` functions that need nothing of their work-item and are
 *         either long or `cold`. A call runs one lane at a time, which the author of a short function did not ask for.
 */
#ifndef WEFTCL_COMPILER_TRANSFORM_INLINE_H
#define WEFTCL_COMPILER_TRANSFORM_INLINE_H

#include "compiler/ir/pass.h"

enum inlining {
    /* Leaves long functions without side effects as calls, which are cheaper to hoist, merge and delete. */
    INLINE_STRUCTURE,
    INLINE_ALL,
};

bool inline_calls(struct pass *pass, LLVMValueRef function, enum inlining how);

/*
 * Marks functions to stay calls, those that save the most first, until the further copies of the others come to no more
 * than `max_growth` instructions. A call runs one lane after the other.
 */
void limit_inlining(struct pass *pass, LLVMValueRef root, double max_growth);

#endif
