/*
 * How the lanes of a vector make a load or store: the one plan that the cost model, the passes, the emitter and
 * `--report` read. Memory that other threads may use is never written for an inactive lane.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_ACCESS_H
#define WEFTCL_COMPILER_ANALYSIS_ACCESS_H

#include "compiler/analysis/shape.h"

enum move {
    /* All lanes have one address; a store writes the last lane's value. */
    MOVE_ONCE,
    /* One vector move, forwards or backwards. */
    MOVE_CONTIGUOUS,
    /* Addresses a constant apart: wide moves and shuffles, down to a move for each lane. */
    MOVE_STRIDED,
    /* `array[id ^ distance]` in owned memory: a move and a permute for each register. */
    MOVE_PERMUTED,
    /* `array[atomic_inc(count)] = x`: the active lanes side by side. */
    MOVE_COMPRESSED,
    /* The target's gather or scatter. */
    MOVE_GATHERED,
    /* A move for each lane, in line or in a loop. */
    MOVE_UNROLLED,
    MOVE_LOOPED,
    /* A small private array: a choice among all its elements. */
    MOVE_CHOSEN,
    /* Packed vectors, as one stretch of memory or each lane's by itself. */
    MOVE_PACKED,
    MOVE_PACKED_BY_LANE,
};

/* What keeps inactive lanes out. */
enum masking {
    MASKING_NOT_NEEDED, /* all lanes are active, or the move sees to it */
    MASKING_BLEND,      /* load all lanes; a store blends and writes them back */
    MASKING_INSTRUCTION,
    MASKING_SLOW_INSTRUCTION, /* the same, but only after a test has found inactive lanes */
    MASKING_TEST_ALL_ACTIVE,
    MASKING_TEST_SAME_PAGE, /* or that the load stays in one page, from which an active lane reads */
};

/* The circumstances of an access. */
struct access_site {
    const struct shapes *shapes;
    unsigned width;
    bool is_masked;
    /* More code is worth its compile time here. */
    bool is_hot;
    /* The strides of its addresses have been tested already. */
    bool guards_hold;
    /* The last block on the way here that all lanes ran, or NULL. */
    const struct block *last_unmasked;
};

struct access_plan {
    enum move move;
    enum masking masking;
    bool tests_stride;
    /* The stride is only a guess, and its test compares the lanes' indices. */
    bool is_guessed;
    /* If any test is made: the move where it fails. */
    bool has_fallback;
    enum move fallback;
    /* Whole cache lines go past the cache. */
    bool streams;
    /* A load from `array[index]`, whose inactive lanes may take 0 for the index. */
    bool may_read_first;

    /* Each lane moves a tuple of words. Small elements go together: a uchar4 is one word. */
    LLVMTypeRef word;
    unsigned word_count;
    unsigned word_bytes;
    int64_t stride;
    /* Of MOVE_PERMUTED. */
    LLVMValueRef id;
    LLVMValueRef distance;
    /* Of MOVE_CHOSEN. */
    LLVMValueRef array;

    /* In simple vector operations, for all lanes, when the tests pass. */
    double cost;
    /* For `--report`: why it costs more than a plain vector move, or NULL. */
    const char *remark;
};

/* For a load or store that is not the same in all lanes. */
struct access_plan plan_access(const struct access_site *site, LLVMValueRef access);

/* Whether the addresses have no order that the plan could use. */
static inline bool is_irregular_move(enum move move)
{
    return move == MOVE_GATHERED || move == MOVE_UNROLLED || move == MOVE_LOOPED;
}

/* Whether words this far apart are loaded by reading all that lies between. */
bool is_dense_stride(int64_t stride, unsigned word_bytes);
enum { MAX_DENSE_STRIDE_WORDS = 4 };

#endif
