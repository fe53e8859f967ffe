/*
 * Integers and addresses as sums of the work-item's ids, in all three dimensions:
 *
 *     a + 4 * (group_id(0) * 16 + local_id(0) + n * local_id(1))   is   64 * group_id(0) + 4 * local_id(0) + rest
 *
 * All arithmetic wraps at the width of the value's type.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_AFFINE_H
#define WEFTCL_COMPILER_ANALYSIS_AFFINE_H

#include "compiler/analysis/shape.h"

enum { MAX_LINEAR_TERMS = 4 };

/* One instruction as `constant + scale * input + ...`. An input of another width is truncated, or extended with its
 * sign. */
struct linear {
    int64_t constant;
    unsigned count;
    struct linear_term {
        LLVMValueRef input;
        int64_t scale;
    } terms[MAX_LINEAR_TERMS];
};

/* False if the value is no such sum. Extensions are not, since their input may wrap. */
bool linear_of(const struct pass *pass, LLVMValueRef value, struct linear *linear);

/* The address that `pointer` is `*offset` bytes from. */
LLVMValueRef without_constant_offset(const struct pass *pass, LLVMValueRef pointer, int64_t *offset);

/* The first three stand for their triples. */
enum affine_id { AFFINE_GLOBAL = 0, AFFINE_GROUP = 3, AFFINE_LOCAL = 6, AFFINE_LINEAR = 9, AFFINE_ID_COUNT };

struct affine {
    int64_t slopes[AFFINE_ID_COUNT];
    /* A bit for each id from which the rest is computed in some other way. Loops are not followed. */
    unsigned tangled;
    /* The value is a sum of its inputs, and so has their slopes. */
    bool is_sum;
};

/* For a function with the parameters of the work-item function. Maps values to their `struct affine`. */
struct map affine_analyze(const struct shapes *shapes, LLVMValueRef function);

/* All zeros for a value that no id leads to. */
const struct affine *affine_of(const struct map *affines, LLVMValueRef value);

#endif
