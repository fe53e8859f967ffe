/* Loads and stores that are not contiguous across lanes: from wide moves and shuffles down to one move per lane. */
#ifndef WEFTCL_COMPILER_WIDEN_TUPLES_H
#define WEFTCL_COMPILER_WIDEN_TUPLES_H

#include "compiler/widen/widener.h"

/* A tuple is what one lane loads or stores; it is moved as `count` words of one type. */
struct tuples {
    LLVMValueRef pointer; /* in the scalar function */
    LLVMTypeRef word;
    unsigned count;
    /* With a base, the tuples are a constant stride apart. */
    LLVMValueRef base;
    int64_t stride;
    bool may_read_first; /* see struct access_plan */
};

/* Both touch memory only where an active lane does, or between two tuples when all lanes are active. */
LLVMValueRef *load_tuples(const struct widener *w, const struct tuples *tuples);
void store_tuples(const struct widener *w, const struct tuples *tuples, const LLVMValueRef *words);

#endif
