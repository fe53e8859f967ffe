/* LLVM's optimizations. The named passes are in optimize.c. */
#ifndef WEFTCL_COMPILER_TRANSFORM_OPTIMIZE_H
#define WEFTCL_COMPILER_TRANSFORM_OPTIMIZE_H

#include "compiler/ir/item.h"

/* For a function that stays a call, with its own calls inlined. */
void optimize_callee(const struct item *callee);

#endif
