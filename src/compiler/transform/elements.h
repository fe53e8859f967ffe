/* Takes short vectors apart, for analyses that follow scalars only. elements.c also has a named pass. */
#ifndef WEFTCL_COMPILER_TRANSFORM_ELEMENTS_H
#define WEFTCL_COMPILER_TRANSFORM_ELEMENTS_H

#include "compiler/analysis/flow.h"

/*
 * Gives each element of a vector that goes round a loop its own phis and operations. Returns whether there was any.
 * Leaves:  the same CFG, with insertions and extractions for `instsimplify` to cancel.
 */
bool split_carried_vectors(const struct pass *pass, const struct flow *flow, const struct block *header);

#endif
