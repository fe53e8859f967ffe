/* Copies a scalar function as vector operations, so that mad() on float8 is one instruction. */
#ifndef WEFTCL_COMPILER_LIBRARY_WIDEN_H
#define WEFTCL_COMPILER_LIBRARY_WIDEN_H

#include "compiler/support/pass.h"

/* Whether the function is a single block of arithmetic on scalars. */
bool can_widen(LLVMValueRef scalar);

/* Builds the body of `scalar` on the parameters of `wide`, and returns its result. */
LLVMValueRef widen(struct pass *pass, LLVMValueRef scalar, LLVMValueRef wide);

#endif
