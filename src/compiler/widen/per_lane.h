/* The way out for whatever has no vector form: do it for one lane after the other. */
#ifndef WEFTCL_COMPILER_WIDEN_PER_LANE_H
#define WEFTCL_COMPILER_WIDEN_PER_LANE_H

#include "compiler/strategy/fusion.h"
#include "compiler/widen/widener.h"

/*
 * Gives the scalar values of single lanes. Outside a loop over lanes, the inactive ones repeat the last active one,
 * so that loads and stores can run for all of them without a branch.
 */
struct lane_reader {
    LLVMValueRef last_active;
    /* They give 0 instead, which is quicker. */
    bool fills_with_zero;
    /* Set in a loop: vectors are put on the stack before this branch. */
    LLVMValueRef loop_entry;
    size_t slots_used;
    struct map sources;
    /* The results of a run's instructions in the present lane. */
    struct map own;
};

LLVMValueRef read_lane(const struct widener *w, struct lane_reader *reader, LLVMValueRef value, LLVMValueRef lane);
LLVMValueRef fill_inactive(const struct widener *w, struct lane_reader *reader, LLVMValueRef vector);
unsigned lane_run_parts(const struct lane_run *run);
/* Both repeat their work for each active lane in order, and give the parts of all results. */
LLVMValueRef *loop_over_run(const struct widener *w, const struct lane_run *run);
LLVMValueRef *loop_over_lanes(const struct widener *w, LLVMValueRef instruction);
/* The same without a loop, when all lanes are active. */
LLVMValueRef *unroll_run(const struct widener *w, const struct lane_run *run);
LLVMValueRef *unroll_over_lanes(const struct widener *w, LLVMValueRef instruction);

#endif
