/* Loads and stores, as analysis/access.h plans them. */
#ifndef WEFTCL_COMPILER_WIDEN_MEMORY_H
#define WEFTCL_COMPILER_WIDEN_MEMORY_H

#include "compiler/widen/widener.h"

void widen_access(const struct widener *w, LLVMValueRef instruction);

/* Whether a store that was emitted here goes past the cache. It must then keep its alignment. */
bool is_streaming_store(LLVMValueRef access);

#endif
