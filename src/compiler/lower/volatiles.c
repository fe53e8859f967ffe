/*
 * Let a private integer that is set once lose its `volatile`. Kernels write `volatile int id = get_local_id(0);` to
 * steer a GPU's register allocator, and it would hide from the vectorizer how the value differs between work-items.
 *
 * Nothing else can see such a variable. One that is set again may count a delay, and a floating-point one may be there
 * to force a rounding, so those stay.
 *
 * Needs:  variables in stack slots, as the front ends leave them.
 */
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"
#include "compiler/lower/lower.h"

static bool is_set_once(LLVMValueRef variable)
{
    unsigned stores = 0, loads = 0;
    FOR_USES (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != variable)
            stores++;
        else if (LLVMIsALoadInst(user))
            loads++;
        else if (!is_hint(user))
            return false;
    }
    return stores == 1 && loads;
}

void lower_volatiles(struct pass *pass)
{
    FOR_FUNCTIONS (function, pass->module) {
        if (LLVMIsDeclaration(function))
            continue;
        FOR_INSTRUCTIONS (variable, LLVMGetEntryBasicBlock(function)) {
            if (!LLVMIsAAllocaInst(variable) || !is_kind(LLVMGetAllocatedType(variable), LLVMIntegerTypeKind) ||
                !is_set_once(variable))
                continue;
            FOR_USES (use, variable)
                if (accessed_pointer(LLVMGetUser(use)))
                    LLVMSetVolatile(LLVMGetUser(use), false);
        }
    }
}
