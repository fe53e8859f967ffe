/*
 * Take the minimum and maximum of halves in float.
 *
 * The back end does so by itself for other operations on halves, but for these it calls libm once for each element.
 * InstCombine narrows them again, so this comes last.
 *
 *     minnum half a, b   =>   fptrunc (minnum float (fpext a), (fpext b))
 *
 * Needs:  nothing.
 * Leaves: the same CFG.
 */
#include "compiler/frontend/ir.h"
#include "compiler/lower/lower.h"
#include "compiler/support/emit.h"
#include "compiler/support/inspect.h"
#include "compiler/support/walk.h"
#include "compiler/worker/named_pass.h"

static void widen_calls(struct pass *pass, LLVMValueRef intrinsic, const char *name)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(intrinsic));
    if (!is_kind(element_type(type), LLVMHalfTypeKind))
        return;
    LLVMTypeRef wide = LLVMFloatTypeInContext(pass->context);
    if (is_kind(type, LLVMVectorTypeKind))
        wide = LLVMVectorType(wide, element_count(type));

    FOR_USES (use, intrinsic) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMPositionBuilderBefore(pass->builder, call);
        LLVMValueRef a = LLVMBuildFPExt(pass->builder, LLVMGetOperand(call, 0), wide, "");
        LLVMValueRef b = LLVMBuildFPExt(pass->builder, LLVMGetOperand(call, 1), wide, "");
        replace_instruction(call, LLVMBuildFPTrunc(pass->builder, emit_binary_intrinsic(pass, name, a, b), type, ""));
    }
}

void lower_half(struct pass *pass)
{
    FOR_FUNCTIONS (function, pass->module) {
        if (ir_name_starts(function, "llvm.minnum."))
            widen_calls(pass, function, "llvm.minnum");
        else if (ir_name_starts(function, "llvm.maxnum."))
            widen_calls(pass, function, "llvm.maxnum");
    }
}

NAMED_PASS(half, .on_module = lower_half);
