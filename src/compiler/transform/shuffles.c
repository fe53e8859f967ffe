/*
 * Keep the indices of a shuffle with a variable mask beside it.
 *
 * `shuffle(v, m)` is an extraction from `v` for each element of `m`. The back end makes one instruction of that if it
 * finds all of it in one block, but a mask that a loop does not change has been taken apart before the loop.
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

static bool gather_shuffles(struct pass *pass, LLVMValueRef function)
{
    bool changed = false;
    FOR_FUNCTION_INSTRUCTIONS (pick, function) {
        LLVMValueRef index = LLVMIsAExtractElementInst(pick) ? LLVMIsAInstruction(LLVMGetOperand(pick, 1)) : NULL;
        if (!index || LLVMGetInstructionParent(index) == LLVMGetInstructionParent(pick))
            continue;
        LLVMPositionBuilderBefore(pass->builder, pick);
        index = repeat_index(pass, index);
        if (index)
            LLVMSetOperand(pick, 1, index);
        changed |= index != NULL;
    }
    return changed;
}

NAMED_PASS(gather_shuffles, .on_function = gather_shuffles);
