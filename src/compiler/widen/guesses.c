#include "compiler/widen/guesses.h"

#include <stdlib.h>

#include "bridge/ir.h"
#include "compiler/analysis/guess.h"
#include "compiler/widen/forms.h"
#include "compiler/widen/vectors.h"

/* Whether 32-bit lanes from `first` on stay from 0 to the largest `int`, where both extensions keep their stride. */
static LLVMValueRef stays_positive(const struct widener *w, LLVMValueRef first, int64_t stride)
{
    int64_t span = llabs(stride) * (w->width - 1);
    LLVMValueRef lowest = stride < 0 ? LLVMBuildSub(w->builder, first, constant_i32(w->pass, span), "") : first;
    return LLVMBuildICmp(w->builder, LLVMIntULE, lowest, constant_i32(w->pass, INT32_MAX - span), "");
}

/* Returns the first lane's index. */
static LLVMValueRef test_index(const struct widener *w, LLVMValueRef index, LLVMValueRef *holds)
{
    LLVMValueRef narrow = narrow_index(w->pass, index);
    int64_t stride;
    guessed_stride(w->shapes, narrow, &stride);
    /* An inactive lane may hold anything, and the base and the test must see the same. */
    LLVMValueRef lanes = LLVMBuildFreeze(w->builder, vector_of(w, narrow), "");
    LLVMValueRef first = LLVMBuildExtractElement(w->builder, lanes, constant_i32(w->pass, 0), "");
    LLVMValueRef expected = LLVMBuildAdd(w->builder, splat(w, first), lane_steps(w, LLVMTypeOf(narrow), stride), "");
    *holds = both(w, *holds, all_lanes(w, LLVMBuildICmp(w->builder, LLVMIntEQ, lanes, expected, "")));
    if (stride && element_bits(w->pass, LLVMTypeOf(narrow)) == 32)
        *holds = both(w, *holds, stays_positive(w, first, stride));
    return narrow == index ? first : LLVMBuildCast(w->builder, opcode_of(index), first, LLVMTypeOf(index), "");
}

bool can_test_guess(const struct widener *w, LLVMValueRef pointer)
{
    for (; !is_uniform(w->shapes, pointer); pointer = LLVMGetOperand(pointer, 0)) {
        if (form_of(w, pointer).kind == FORM_FUSED)
            return false;
        for (unsigned i = 1; i < input_count(pointer); i++)
            if (form_of(w, LLVMGetOperand(pointer, i)).kind == FORM_FUSED)
                return false;
    }
    return true;
}

struct tested_address test_guessed_address(const struct widener *w, LLVMValueRef pointer)
{
    if (is_uniform(w->shapes, pointer))
        return (struct tested_address){scalar_of(w, pointer)};
    struct tested_address address = test_guessed_address(w, LLVMGetOperand(pointer, 0));
    LLVMValueRef *inputs = ARENA_NEW(w->pass->arena, LLVMValueRef, input_count(pointer));
    inputs[0] = address.base;
    for (unsigned i = 1; i < input_count(pointer); i++) {
        LLVMValueRef index = LLVMGetOperand(pointer, i);
        inputs[i] = is_uniform(w->shapes, index) ? scalar_of(w, index) : test_index(w, index, &address.holds);
    }
    address.base = emit_copy(w->pass, pointer, inputs);
    bridge_drop_promises(address.base);
    return address;
}
