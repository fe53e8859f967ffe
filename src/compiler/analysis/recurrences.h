/*
 * The values that a loop hands from one iteration to the next, where they still let its iterations run side by side.
 *
 * Needs:  a canonical function, and a loop without inner loops that is left only at its latch.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_RECURRENCES_H
#define WEFTCL_COMPILER_ANALYSIS_RECURRENCES_H

#include "compiler/analysis/flow.h"

enum recurrence_kind {
    /* `i += 4` and `bits >>= 1`: any iteration's value follows from its number. */
    RECURRENCE_COUNTER,
    RECURRENCE_SHIFTER,
    /* `if (near) sum += x`: nothing in the loop looks at it, so its updates can be made afterwards, in their order. */
    RECURRENCE_ACCUMULATOR,
};

struct update {
    LLVMValueRef instruction;
    unsigned carried_operand;
    /* NULL, or the selection that keeps or discards the update. */
    LLVMValueRef choice;
};

struct recurrence {
    enum recurrence_kind kind;
    LLVMValueRef phi;
    LLVMValueRef start;
    LLVMValueRef next;
    int64_t step;
    LIST(struct update) updates;
};

struct recurrences {
    LIST(struct recurrence) all;
    /* Maps each value of an accumulator to its phi. */
    struct map accumulated;
};

/* False if some phi of the header is none of these, or if anything but an accumulator's last value leaves the loop. */
bool find_recurrences(const struct pass *pass, const struct flow *flow, const struct block *header, unsigned trips,
                      struct recurrences *found);

/* The value of an update's other operand with which it changes nothing, not even the sign of a zero. */
LLVMValueRef neutral_operand(const struct update *update, unsigned operand);

#endif
