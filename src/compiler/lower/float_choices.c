/*
 * Keep the back end from making a minimum or maximum instruction of a choice that may meet a signalling NaN.
 *
 * `x > 0 ? x : 0` is 0 for any NaN. LLVM takes it for AArch64's `fmaxnm`, which gives NaN for a signalling one.
 *
 *     select (fcmp x, c), x, c   =>   select (fcmp x, c), (arithmetic.fence x), c
 *
 * Needs:  optimized functions.
 * Leaves: the same instructions where x is the result of arithmetic, which never signals.
 */
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"

static bool may_signal(LLVMValueRef value)
{
    switch (opcode_of(value)) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMSIToFP:
    case LLVMUIToFP: return false;
    default: return !LLVMIsConstant(value) && !calls(value, "llvm.fma.") && !calls(value, "llvm.sqrt.");
    }
}

static bool keep_choice(const struct pass *pass, LLVMValueRef select)
{
    LLVMValueRef test = LLVMIsAFCmpInst(LLVMGetOperand(select, 0));
    for (unsigned side = 1; test && side <= 2; side++) {
        LLVMValueRef value = LLVMGetOperand(select, side);
        if ((value == LLVMGetOperand(test, 0) || value == LLVMGetOperand(test, 1)) && may_signal(value)) {
            LLVMPositionBuilderBefore(pass->builder, select);
            LLVMSetOperand(select, side, emit_intrinsic(pass, "llvm.arithmetic.fence", LLVMTypeOf(value), &value, 1));
            return true;
        }
    }
    return false;
}

static bool keep_float_choices(struct pass *pass, LLVMValueRef function)
{
    if (!pass->unit.extrema_pass_on_signalling_nans)
        return false;
    bool changed = false;
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        if (LLVMIsASelectInst(instruction))
            changed |= keep_choice(pass, instruction);
    return changed;
}

NAMED_PASS(keep_float_choices, .on_function = keep_float_choices);
