/*
 * Tell that two addresses lie a constant apart, however differently they were written or have been simplified.
 *
 *     &a[n * 16 + (i & ~1)]   and   &(a + (n << 4))[i | 1]   are both   a + 64 * n + 4 * (i & ~1),   plus 0 and 4
 *
 * With 32-bit indices into an object below 2 GiB, the sums are taken modulo 2^32. It then does not matter where an
 * index wraps or how it is extended, but the distance holds only between two accesses that are both made.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_SUMS_H
#define WEFTCL_COMPILER_ANALYSIS_SUMS_H

#include "compiler/analysis/shape.h"

enum { MAX_SUM_TERMS = 12 };

struct address_sum {
    /* Of the modulus: 32 or 64. */
    unsigned bits;
    LLVMValueRef start;
    int64_t offset;
    unsigned count;
    /* `scale * (value & mask)` */
    struct sum_term {
        LLVMValueRef value;
        uint64_t mask;
        uint64_t scale;
    } terms[MAX_SUM_TERMS];
};

struct address_sum address_sum_of(const struct shapes *shapes, LLVMValueRef pointer);

/* Whether the two differ by their offsets alone. */
bool have_same_base(const struct address_sum *a, const struct address_sum *b);

#endif
