/*
 * One iteration of a loop as a function of its own, which can be widened like a work-item. The loop stays as it is.
 *
 * The function does not update the accumulators. It leaves the operands of each update in an array with an element for
 * each lane, or neutral ones if the iteration skips the update. A last array is negative for the lanes that came to
 * any.
 */
#ifndef WEFTCL_COMPILER_TRANSFORM_LOOP_BODY_H
#define WEFTCL_COMPILER_TRANSFORM_LOOP_BODY_H

#include "compiler/analysis/recurrences.h"
#include "compiler/ir/item.h"

/* The function's parameters: these two, then its inputs, then its arrays. */
enum { BODY_ITERATION, BODY_LANE, BODY_FIRST_INPUT };

struct loop_body {
    const struct block *header;
    unsigned trips;
    unsigned width;
    struct recurrences recurrences;

    /* The rest is set by copy_loop_body(). */
    LLVMValueRef function;
    /* Values from before the loop. A pointer among them is a whole object. */
    LIST(LLVMValueRef) inputs;
    /* The element types of the arrays, in the order of recurrences, updates and operands. */
    LIST(LLVMTypeRef) arrays;
    size_t operand_count;
};

/* False if the loop uses private memory or a pointer into some unknown object. */
bool copy_loop_body(const struct item *item, const struct flow *flow, struct loop_body *body);

#endif
