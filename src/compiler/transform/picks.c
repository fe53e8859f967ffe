/*
 * Prepare the elements that are picked by a variable index for the back end.
 *
 * `shuffle(v, m)` is an extraction from `v` for each element of `m`. The back end makes one instruction of that if it
 * finds all of it in one block, but a mask that a loop does not change has been taken apart before the loop.
 *
 * Any other pick goes through the stack, with no test of an index that cannot be out of range. Once LLVM has moved it
 * above the branch that made that so, it would read anywhere. So such an index is frozen.
 *
 * Needs:  functions that no optimizer will see again.
 */
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"

/* NULL unless the index is an element of a vector, perhaps extended. */
static LLVMValueRef repeat_index(const struct pass *pass, LLVMValueRef index)
{
    if (LLVMIsAExtractElementInst(index) && LLVMIsConstant(LLVMGetOperand(index, 1)))
        return emit_copy(pass, index, (LLVMValueRef[]){LLVMGetOperand(index, 0), LLVMGetOperand(index, 1)});
    LLVMValueRef narrow = LLVMIsAZExtInst(index) ? repeat_index(pass, LLVMGetOperand(index, 0)) : NULL;
    return narrow ? emit_copy(pass, index, &narrow) : NULL;
}

static bool settle_picks(struct pass *pass, LLVMValueRef function)
{
    bool changed = false;
    FOR_FUNCTION_INSTRUCTIONS (pick, function) {
        if (!LLVMIsAExtractElementInst(pick) && !LLVMIsAInsertElementInst(pick))
            continue;
        unsigned operand = input_count(pick) - 1;
        LLVMValueRef index = LLVMGetOperand(pick, operand);
        if (LLVMIsConstant(index))
            continue;
        LLVMPositionBuilderBefore(pass->builder, pick);
        LLVMValueRef repeated = LLVMIsAExtractElementInst(pick) ? repeat_index(pass, index) : NULL;
        LLVMSetOperand(pick, operand, repeated ? repeated : LLVMBuildFreeze(pass->builder, index, ""));
        changed = true;
    }
    return changed;
}

NAMED_PASS(settle_picks, .on_function = settle_picks);
