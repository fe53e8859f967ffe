/* How much compile time a kernel is worth: little at its first launch, more once it is hot. */
#ifndef WEFTCL_COMPILER_STRATEGY_TIER_H
#define WEFTCL_COMPILER_STRATEGY_TIER_H

#include "compiler/ir/pass.h"

struct tier {
    /* False for a debugger, which wants the code as it was written. */
    bool optimizes;
    bool is_hot;
    /* Operations that a loop may grow to by being unrolled, and the same if that puts a private array in registers. */
    unsigned unrolled_size;
    unsigned unrolled_size_for_registers;
    /* Several of LLVM's passes take quadratic time, and are left out for a function with more instructions. */
    size_t max_polished_size;
    /* A function of more instructions goes through the back end without its optimizations. */
    size_t max_back_end_size;
    /* Instructions in all but the first copy of each function that is inlined. */
    double max_inlining_growth;
    /* Code of this many operations must be twice as fast as very short code to be chosen over it. */
    double size_worth_doubling;
};

const struct tier *tier_of(const struct pass *pass);

bool is_too_large_to_polish(const struct tier *tier, LLVMValueRef function);

#endif
