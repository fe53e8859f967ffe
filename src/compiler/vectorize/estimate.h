/* The primitive for x86's 12-bit estimate of 1/sqrt(x), which gives the same bits at every width. */
#ifndef WEFTCL_COMPILER_VECTORIZE_ESTIMATE_H
#define WEFTCL_COMPILER_VECTORIZE_ESTIMATE_H

#include "compiler/support/pass.h"

bool is_estimate(LLVMValueRef instruction);

/* For a float or a vector of them. */
LLVMValueRef emit_estimate(struct pass *pass, LLVMValueRef input);

/* Replaces the calls that the vectorizer has left. */
bool lower_estimates(struct pass *pass, LLVMValueRef function);

#endif
