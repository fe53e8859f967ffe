/*
 * Which instructions of a loop serve which of its results.
 *
 * A loop that writes no memory can run several times, each time for a share of its results: a piece. Neighbours in the
 * code stay together, as they tend to use the same loads.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_RESULTS_H
#define WEFTCL_COMPILER_ANALYSIS_RESULTS_H

#include "compiler/analysis/shape.h"

enum { MAX_LOOP_RESULTS = 64 };

struct loop_results {
    /* The values that are used behind the loop, in its order. */
    LLVMValueRef values[MAX_LOOP_RESULTS];
    unsigned count;
    /* For each instruction, a bit for each result that needs it. */
    struct map needs;
};

/* NULL unless the loop is one block that only loads and computes, and that all lanes leave together. */
const struct loop_results *results_of(const struct shapes *shapes, const struct block *header);

/* The bits of the results that make up one of so many pieces. */
uint64_t piece_of(const struct loop_results *results, unsigned piece, unsigned pieces);
bool serves_piece(const struct loop_results *results, LLVMValueRef instruction, uint64_t piece);

#endif
