/* Loads and stores that are marked to fetch memory for a later run of themselves. */
#ifndef WEFTCL_COMPILER_IR_PREFETCH_H
#define WEFTCL_COMPILER_IR_PREFETCH_H

#include "compiler/ir/pass.h"

void set_prefetch_distance(const struct pass *pass, LLVMValueRef access, int64_t bytes);
/* In bytes from its own address, or 0. */
int64_t prefetch_distance(const struct pass *pass, LLVMValueRef access);

/* Fetches one cache line for each line's length from `pointer + offset` on. Any address will do: nothing faults. */
void emit_prefetch(const struct pass *pass, LLVMValueRef pointer, int64_t offset, int64_t bytes);

#endif
