/* Whether the iterations of a loop keep out of each other's memory. */
#ifndef WEFTCL_COMPILER_ANALYSIS_DEPENDENCES_H
#define WEFTCL_COMPILER_ANALYSIS_DEPENDENCES_H

#include "compiler/analysis/shape.h"

/*
 * For the body of a loop as a function, with its iterations as lanes: whether none touches what another in its vector
 * writes. Pointer parameters with `noalias` must be objects by themselves.
 */
bool are_iterations_independent(const struct shapes *shapes, LLVMValueRef body);

#endif
