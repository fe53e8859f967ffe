/* Which loops to unroll fully: very short ones, and those that keep a small private array out of registers. */
#ifndef WEFTCL_COMPILER_TRANSFORM_UNROLL_H
#define WEFTCL_COMPILER_TRANSFORM_UNROLL_H

#include "compiler/ir/item.h"

struct unrolling {
    bool has_loops;
    /* A loop that may end early is among them; see ladders.h. */
    bool leaves_ladders;
};

/* Marks each loop as one to unroll or to leave to the author's pragma. */
struct unrolling mark_loops_to_unroll(const struct item *item);

#endif
