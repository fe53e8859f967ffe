/*
 * Take the branches out of an unrolled loop that may end early, so that its private array can live in registers.
 *
 *     for (j = 3; j > 0 && v[j - 1] > x; j--)
 *         v[j] = v[j - 1];
 *     v[j] = x;
 *
 * Unrolled, this is a ladder: each rung leaves for the same block, or goes on to the next. The store behind the loop
 * moves up to the rungs, where its index is a constant. Then all rungs but the first, which often ends the loop, run
 * whether they were reached or not, and store what was there before if not.
 *
 * A rung may hold only arithmetic that cannot trap, and accesses at constant places within private variables.
 */
#ifndef WEFTCL_COMPILER_TRANSFORM_LADDERS_H
#define WEFTCL_COMPILER_TRANSFORM_LADDERS_H

#include "compiler/ir/item.h"

void flatten_ladders(const struct item *item);

#endif
