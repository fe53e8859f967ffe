/*
 * Convert from floating point to integer with one result for every input, whatever the width or the tier.
 *
 * Out of range, `fptosi` is poison, and its scalar, vector and folded forms differ. `llvm.lrint` gives a value, which
 * LLVM does not fold, so it stands in while the optimizer runs:
 *
 *     fptosi x to i8    =>   trunc (lrint.i32 (trunc x))
 *     fptoui x to i32   =>   low = lrint.i32 (trunc x); low | (lrint.i32 (trunc (x - 2^31)) & (low >> 31))
 *
 * After the optimizer, finish_conversions makes one instruction of each. Its result is the CPU's own.
 *
 * Where that instruction saturates, `llvm.fptosi.sat` and `llvm.fptoui.sat` describe it exactly, and are used instead.
 */
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/lower/lower.h"

static LLVMTypeRef shaped_like(LLVMTypeRef model, LLVMTypeRef element)
{
    return is_kind(model, LLVMVectorTypeKind) ? LLVMVectorType(element, element_count(model)) : element;
}

static LLVMValueRef to_signed(const struct pass *pass, LLVMValueRef x, LLVMTypeRef type)
{
    LLVMValueRef whole = emit_intrinsic(pass, "llvm.trunc", LLVMTypeOf(x), &x, 1);
    return emit_intrinsic(pass, "llvm.lrint", type, &whole, 1);
}

static LLVMValueRef to_unsigned(const struct pass *pass, LLVMValueRef x, LLVMTypeRef type)
{
    LLVMBuilderRef builder = pass->builder;
    unsigned sign_bit = element_bits(pass, type) - 1;
    LLVMValueRef half_range =
        LLVMBuildUIToFP(builder, constant_of(type, (int64_t)(UINT64_C(1) << sign_bit)), LLVMTypeOf(x), "");
    LLVMValueRef low = to_signed(pass, x, type);
    LLVMValueRef high = to_signed(pass, LLVMBuildFSub(builder, x, half_range, ""), type);
    LLVMValueRef is_high = LLVMBuildAShr(builder, low, constant_of(type, sign_bit), "");
    return LLVMBuildOr(builder, low, LLVMBuildAnd(builder, high, is_high, ""), "");
}

static LLVMValueRef convert(const struct pass *pass, LLVMValueRef cast)
{
    LLVMValueRef x = LLVMGetOperand(cast, 0);
    LLVMTypeRef type = LLVMTypeOf(cast);
    unsigned bits = element_bits(pass, type);
    bool is_signed = opcode_of(cast) == LLVMFPToSI;
    /* The CPU has no instruction for these, and `llvm.lrint` would call the C library. */
    if (bits > 64 || element_bits(pass, LLVMTypeOf(x)) > 64)
        return emit_intrinsic(pass, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat", type, &x, 1);
    if (element_bits(pass, LLVMTypeOf(x)) < 32)
        x = LLVMBuildFPExt(pass->builder, x, shaped_like(type, LLVMFloatTypeInContext(pass->context)), "");
    LLVMTypeRef word = shaped_like(type, integer_type(pass, bits > 32 ? 64 : 32));
    bool needs_unsigned = !is_signed && type == word;
    if (pass->unit.conversions_saturate) {
        x = emit_intrinsic(pass, needs_unsigned ? "llvm.fptoui.sat" : "llvm.fptosi.sat", word, &x, 1);
        return LLVMBuildTruncOrBitCast(pass->builder, x, type, "");
    }
    if (needs_unsigned)
        return to_unsigned(pass, x, type);
    return LLVMBuildTruncOrBitCast(pass->builder, to_signed(pass, x, word), type, "");
}

void lower_conversions(struct pass *pass)
{
    FOR_FUNCTIONS (function, pass->module) {
        FOR_FUNCTION_INSTRUCTIONS (instruction, function) {
            if (opcode_of(instruction) != LLVMFPToSI && opcode_of(instruction) != LLVMFPToUI)
                continue;
            LLVMPositionBuilderBefore(pass->builder, instruction);
            replace_instruction(instruction, convert(pass, instruction));
        }
    }
}

/* The CPU truncates as it converts. The fence, which costs nothing, hides constants from the back end's folder. */
static void finish_conversion(const struct pass *pass, LLVMValueRef call)
{
    LLVMValueRef x = LLVMGetOperand(call, 0);
    bool truncates = calls(x, "llvm.trunc.");
    if (!truncates && !calls(x, "llvm.floor.") && !calls(x, "llvm.ceil.") && !calls(x, "llvm.roundeven."))
        return;
    LLVMValueRef input = truncates ? LLVMGetOperand(x, 0) : x;
    LLVMPositionBuilderBefore(pass->builder, call);
    LLVMValueRef hidden = emit_intrinsic(pass, "llvm.arithmetic.fence", LLVMTypeOf(input), &input, 1);
    replace_instruction(call, LLVMBuildFPToSI(pass->builder, hidden, LLVMTypeOf(call), ""));
    if (!LLVMGetFirstUse(x))
        LLVMInstructionEraseFromParent(x);
}

static void finish_conversions(struct pass *pass)
{
    FOR_FUNCTIONS (function, pass->module)
        if (ir_name_starts(function, "llvm.lrint."))
            FOR_USES (use, function)
                finish_conversion(pass, LLVMGetUser(use));
}

NAMED_PASS(conversions, .on_module = lower_conversions);
NAMED_PASS(finish_conversions, .on_module = finish_conversions);
