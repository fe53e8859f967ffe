#include "compiler/strategy/tier.h"

#include <stdint.h>

#include "compiler/ir/walk.h"

/* The sizes were chosen on the benchmark's kernels, by their run and compile times. */
static const struct tier first = {
    .optimizes = true,
    .unrolled_size = 32,
    .unrolled_size_for_registers = 700,
    .max_polished_size = 16000,
    .max_back_end_size = 8000,
    .max_inlining_growth = 12000,
    .size_worth_doubling = 400,
};

static const struct tier hot = {
    .optimizes = true,
    .is_hot = true,
    .unrolled_size = 200,
    .unrolled_size_for_registers = 1500,
    .max_polished_size = SIZE_MAX,
    .max_back_end_size = SIZE_MAX,
    .max_inlining_growth = 40000,
    .size_worth_doubling = 4000,
};

static const struct tier debugged = {.max_inlining_growth = 12000};

const struct tier *tier_of(const struct pass *pass)
{
    if (pass->is_debugged)
        return &debugged;
    return pass->variant.flags & VARIANT_HOT ? &hot : &first;
}

bool is_too_large_to_polish(const struct tier *tier, LLVMValueRef function)
{
    size_t count = 0;
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        count++;
    return count > tier->max_polished_size;
}
