/* Tests the guesses of analysis/guess.h. */
#ifndef WEFTCL_COMPILER_WIDEN_GUESSES_H
#define WEFTCL_COMPILER_WIDEN_GUESSES_H

#include "compiler/widen/widener.h"

struct tested_address {
    /* That of the first lane. */
    LLVMValueRef base;
    /* Whether all lanes, active or not, lie the guessed stride apart. */
    LLVMValueRef holds;
};

/* False if a run of strategy/fusion.h has computed a part of the address, and has not kept its indices. */
bool can_test_guess(const struct widener *w, LLVMValueRef pointer);
/* For an access whose plan is guessed. */
struct tested_address test_guessed_address(const struct widener *w, LLVMValueRef pointer);

#endif
