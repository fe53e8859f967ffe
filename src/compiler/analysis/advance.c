#include "compiler/analysis/advance.h"

#include <math.h>

#include "compiler/analysis/affine.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

double advance_of(const struct map *advances, LLVMValueRef value)
{
    const double *advance = map_get(advances, value);
    return advance ? *advance : 0;
}

static void set_advance(const struct pass *pass, struct map *advances, LLVMValueRef value, double advance)
{
    if (advance == 0)
        return;
    double *kept = ARENA_NEW(pass->arena, double, 1);
    *kept = advance;
    map_put(pass->arena, advances, value, kept);
}

/* At a border an index stands still or turns back, so the operand that goes forward the most is the usual one. */
static double advance_of_choice(const struct map *advances, LLVMValueRef choice, unsigned first)
{
    double usual = 0;
    for (unsigned i = first; i < input_count(choice); i++) {
        double advance = advance_of(advances, LLVMGetOperand(choice, i));
        if (isnan(advance) || usual == 0 || (advance != 0 && advance > usual))
            usual = advance;
    }
    return usual;
}

static double advance_by_constant(LLVMOpcode opcode, double advance, int64_t constant)
{
    switch (opcode) {
    case LLVMLShr:
    case LLVMAShr: return ldexp(advance, -(int)(constant & 63));
    case LLVMUDiv:
    case LLVMSDiv: return constant ? advance / (double)constant : NAN;
    case LLVMURem:
    case LLVMSRem: return fmod(advance, (double)constant);
    case LLVMAnd: return constant < 0 ? advance : fmod(advance, (double)constant + 1);
    default: return NAN;
    }
}

static double derive(const struct pass *pass, const struct map *advances, LLVMValueRef value)
{
    bool moves = false;
    for (unsigned i = 0; i < input_count(value); i++)
        moves |= map_get(advances, LLVMGetOperand(value, i)) != NULL;
    if (!moves)
        return 0;
    struct linear linear;
    if (linear_of(pass, value, &linear)) {
        double sum = 0;
        for (unsigned i = 0; i < linear.count; i++)
            sum += (double)linear.terms[i].scale * advance_of(advances, linear.terms[i].input);
        return sum;
    }
    if (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value))
        return advance_of(advances, LLVMGetOperand(value, 0));
    /* What comes around a loop has no advance yet, so its phi keeps that of its start. */
    if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || is_integer_extremum(value) || calls(value, "llvm.abs."))
        return advance_of_choice(advances, value, LLVMIsASelectInst(value) ? 1 : 0);
    int64_t constant;
    if (LLVMIsABinaryOperator(value) && is_constant_integer(LLVMGetOperand(value, 1), &constant))
        return advance_by_constant(opcode_of(value), advance_of(advances, LLVMGetOperand(value, 0)), constant);
    return NAN;
}

struct map advances_by_group(const struct pass *pass, LLVMValueRef function, const struct flow *flow, unsigned length)
{
    struct map advances = {0};
    set_advance(pass, &advances, item_parameter(function, ITEM_GROUP_ID), 1);
    set_advance(pass, &advances, item_parameter(function, ITEM_GLOBAL_ID), length);
    set_advance(pass, &advances, item_parameter(function, ITEM_ORIGIN), length);
    FOR_FLOW_BLOCKS (block, flow)
        FOR_INSTRUCTIONS (value, block->ir)
            set_advance(pass, &advances, value, derive(pass, &advances, value));
    return advances;
}

static double step_of_counter(const struct pass *pass, LLVMValueRef phi)
{
    struct linear next;
    for (unsigned i = 0; i < input_count(phi); i++)
        if (linear_of(pass, LLVMGetOperand(phi, i), &next) && next.count == 1 && next.terms[0].input == phi &&
            next.terms[0].scale == 1)
            return (double)next.constant;
    return NAN;
}

struct map advances_in_loop(const struct pass *pass, const struct flow *flow, const struct block *header)
{
    struct map advances = {0};
    FOR_FLOW_BLOCKS (block, flow) {
        if (!flow_loop_contains(header, block))
            continue;
        FOR_INSTRUCTIONS (value, block->ir)
            set_advance(pass, &advances, value,
                        block == header && LLVMIsAPHINode(value) ? step_of_counter(pass, value)
                                                                 : derive(pass, &advances, value));
    }
    return advances;
}
