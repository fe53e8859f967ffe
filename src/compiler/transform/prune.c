/*
 * Drop all but the entry and what it calls.
 *
 * Needs:  the entry.
 * Leaves: those functions with their own calls inlined, and no primitive but the host's and the rough square root.
 */
#include "abi/kernel.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/inline.h"
#include "compiler/transform/optimize.h"

static void keep_only_entry(struct pass *pass, LLVMValueRef entry)
{
    FOR_FUNCTIONS (function, pass->module)
        if (function != entry && !LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMValueRef needs = LLVMGetNamedGlobal(pass->module, KERNEL_NEEDS_SYMBOL);
    FOR_GLOBALS (variable, pass->module)
        if (variable != needs && !LLVMIsDeclaration(variable) && !LLVMGetFirstUse(variable))
            LLVMSetLinkage(variable, LLVMInternalLinkage);
    pass_run_llvm(pass, NULL, "globaldce");
}

static void prune(struct pass *pass)
{
    LLVMValueRef entry = find_entry(pass);
    keep_only_entry(pass, entry);
    bool inlined = false;
    FOR_FUNCTIONS (function, pass->module) {
        if (function != entry && !LLVMIsDeclaration(function)) {
            inlined |= inline_calls(pass, function, INLINE_ALL);
            if (pass->strategy->tier->optimizes)
                optimize_callee(&(struct item){pass, function, pass->strategy});
        }
    }
    if (inlined)
        keep_only_entry(pass, entry);
    FOR_FUNCTIONS (function, pass->module)
        if (primitive_name(function) && LLVMGetFirstUse(function)) {
            LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(function));
            if (!calls_primitive(call, "host_") && !is_rough_rsqrt(call))
                PASS_FAIL(pass, "a function that is not inlined uses %s", callee_name(call));
        }
}

NAMED_PASS(prune, .on_module = prune);
