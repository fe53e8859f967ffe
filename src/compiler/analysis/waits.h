/*
 * The loops in which a work-item may wait for another.
 *
 *     while (atomic_or(lock, 1)) {}
 *
 * Such a loop polls: whether it ends depends on an atomic or volatile read. Two kinds of polling loop are known to end
 * when lanes run in step. One retries an update with the value that it last saw, so that some lane gets through each
 * time. The other polls memory that nothing else in the function writes, as a probe of a hash table does.
 *
 * Needs:  a canonical function.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_WAITS_H
#define WEFTCL_COMPILER_ANALYSIS_WAITS_H

#include "compiler/analysis/flow.h"

struct waits {
    LIST(LLVMBasicBlockRef) headers;
    /* The reads on which the ends of those loops may depend. */
    LIST(LLVMValueRef) polls;
    /* The exchanges of the loops that retry an update, and so do not wait. */
    LIST(LLVMValueRef) retried;
};

struct waits find_waits(const struct pass *pass, const struct flow *flow);

/* As is_synchronizing(), but not on private memory. */
bool synchronizes_with_others(LLVMValueRef instruction);
/* Whether an instruction may write what a poll reads. */
bool may_release(const struct pass *pass, LLVMValueRef instruction, LLVMValueRef poll);

#endif
