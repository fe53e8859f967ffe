/* Local arrays of records as one array for each word. planes.c has the named pass. */
#ifndef WEFTCL_COMPILER_TRANSFORM_PLANES_H
#define WEFTCL_COMPILER_TRANSFORM_PLANES_H

#include "compiler/ir/item.h"

/* Does so wherever it can, without asking whether the work-items gain. Leaves the function to be tidied. */
void split_into_planes(const struct item *item, LLVMValueRef variable);

#endif
