/* Passes that replace what the languages have and the back end does not. Each file says what its pass needs. */
#ifndef WEFTCL_COMPILER_LOWER_LOWER_H
#define WEFTCL_COMPILER_LOWER_LOWER_H

#include "compiler/ir/pass.h"

void lower_bfloat(struct pass *pass);
void lower_components(struct pass *pass);
void lower_division(struct pass *pass);
void lower_rounding(struct pass *pass);
void lower_volatiles(struct pass *pass);

void lower_poison(struct pass *pass);
/* The part of lower_poison() that is due before a function is optimized on its own. */
void define_values(const struct pass *pass, LLVMValueRef function);
/* The part of lower_poison() that is due again whenever stack slots have become values. */
void zero_unset_values(LLVMValueRef function);

void lower_conversions(struct pass *pass);

/* Whether lower_calls() replaces the calls of a function, which then need not be in the built-in library. */
bool lower_provides(const char *name);
/* What such a function adds to the traits of a kernel. */
uint32_t lower_traits(const char *name);
void lower_calls(struct pass *pass);

/* For lower_calls(): each builds, just before `call`, the value that replaces it. */
LLVMValueRef lower_printf(struct pass *pass, LLVMValueRef call);

#endif
