/* Arithmetic, bit, relational and logical instructions. */
#include "compiler/spirv/operation/emit.h"

/* Passes on what the decorations promise. `value` is a new instruction, or a constant if it was folded. */
static LLVMValueRef with_flags(const struct operation *operation, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return value;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) {
        LLVMSetNSW(value, operation->has_no_signed_wrap);
        LLVMSetNUW(value, operation->has_no_unsigned_wrap);
    } else if (LLVMCanValueUseFastMathFlags(value)) {
        LLVMSetFastMathFlags(value, operation->fast_math);
    }
    return value;
}

static LLVMValueRef build_binary(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef *x = operation->operands;
    return with_flags(operation, LLVMBuildBinOp(emitter->builder, operation->rule->code, x[0], x[1], ""));
}

static LLVMValueRef build_shift(struct emitter *emitter, const struct operation *operation)
{
    operation->operands[1] = spv_to_width(emitter, operation->operands[1], spv_bits(operation->type));
    return build_binary(emitter, operation);
}

static LLVMValueRef build_negate(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef x = operation->operands[0];
    return with_flags(operation, operation->rule->opcode == SpvOpFNegate ? LLVMBuildFNeg(emitter->builder, x, "")
                                                                         : LLVMBuildNeg(emitter->builder, x, ""));
}

static LLVMValueRef build_not(struct emitter *emitter, const struct operation *operation)
{
    return LLVMBuildNot(emitter->builder, operation->operands[0], "");
}

static LLVMValueRef build_float_remainder(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef *x = operation->operands;
    if (LLVMIsConstant(x[0]) && LLVMIsConstant(x[1]))
        return LLVMBuildFRem(emitter->builder, x[0], x[1], "");
    return spv_call_builtin(emitter, operation->type, "fmod", "s", x, 2);
}

/* The remainder that has the divisor's sign. */
static LLVMValueRef build_modulo(struct emitter *emitter, const struct operation *operation)
{
    LLVMBuilderRef builder = emitter->builder;
    bool is_float = operation->rule->opcode == SpvOpFMod;
    LLVMTypeRef integer = spv_integer(emitter, spv_bits(operation->type), element_count(operation->type));
    LLVMValueRef divisor = operation->operands[1];
    LLVMValueRef rest = is_float ? build_float_remainder(emitter, operation)
                                 : LLVMBuildSRem(builder, operation->operands[0], divisor, "");
    LLVMValueRef signs = LLVMBuildXor(builder, LLVMBuildBitCast(builder, rest, integer, ""),
                                      LLVMBuildBitCast(builder, divisor, integer, ""), "");
    LLVMValueRef differ = LLVMBuildICmp(builder, LLVMIntSLT, signs, LLVMConstNull(integer), "");
    LLVMValueRef is_inexact = is_float ? LLVMBuildFCmp(builder, LLVMRealONE, rest, LLVMConstNull(operation->type), "")
                                       : spv_is_nonzero(emitter, rest);
    LLVMValueRef moved = LLVMBuildBinOp(builder, is_float ? LLVMFAdd : LLVMAdd, rest, divisor, "");
    return LLVMBuildSelect(builder, LLVMBuildAnd(builder, differ, is_inexact, ""), moved, rest, "");
}

static LLVMValueRef build_times_scalar(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef scale = LLVMGetPoison(operation->type);
    if (LLVMTypeOf(operation->operands[1]) != element_type(operation->type))
        spv_fail(emitter, "the scalar is not of the vector's component type");
    for (unsigned i = 0; i < element_count(operation->type); i++)
        scale = spv_insert(emitter, scale, operation->operands[1], i);
    operation->operands[1] = scale;
    return build_binary(emitter, operation);
}

static LLVMValueRef fold(struct emitter *emitter, LLVMOpcode opcode, LLVMValueRef vector)
{
    LLVMValueRef result = spv_extract(emitter, vector, 0);
    for (unsigned i = 1; i < element_count(LLVMTypeOf(vector)); i++)
        result = LLVMBuildBinOp(emitter->builder, opcode, result, spv_extract(emitter, vector, i), "");
    return result;
}

static LLVMValueRef build_fold(struct emitter *emitter, const struct operation *operation)
{
    return fold(emitter, operation->rule->code, operation->operands[0]);
}

static LLVMValueRef build_dot(struct emitter *emitter, const struct operation *operation)
{
    if (element_count(LLVMTypeOf(operation->operands[0])) <= 4)
        return spv_call_builtin(emitter, operation->type, "dot", "s", operation->operands, 2);
    return fold(emitter, LLVMFAdd, build_binary(emitter, operation));
}

enum { FIRST_IS_SIGNED = 1, SECOND_IS_SIGNED = 2 };

static LLVMValueRef build_integer_dot(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef factors[2];
    for (int i = 0; i < 2; i++) {
        LLVMValueRef factor = operation->operands[i];
        if (LLVMTypeOf(factor) == spv_integer(emitter, 32, 1))
            factor = LLVMBuildBitCast(emitter->builder, factor, spv_integer(emitter, 8, 4), "");
        LLVMTypeRef wide = spv_vector(operation->type, element_count(LLVMTypeOf(factor)));
        factors[i] = LLVMBuildIntCast2(emitter->builder, factor, wide, operation->rule->code >> i & 1, "");
    }
    LLVMValueRef sum = fold(emitter, LLVMAdd, LLVMBuildMul(emitter->builder, factors[0], factors[1], ""));
    const char *accumulate = operation->rule->name;
    return accumulate ? emit_binary_intrinsic(emitter->pass, accumulate, sum, operation->operands[2]) : sum;
}

/* The low half of a result twice as wide, and its carry, borrow or high half. */
static LLVMValueRef build_extended(struct emitter *emitter, const struct operation *operation)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef type = LLVMTypeOf(operation->operands[0]);
    unsigned bits = spv_bits(type);
    LLVMTypeRef wide = spv_integer(emitter, 2 * bits, element_count(type));
    LLVMValueRef x[2];
    for (int i = 0; i < 2; i++)
        x[i] =
            LLVMBuildIntCast2(builder, operation->operands[i], wide, operation->rule->opcode == SpvOpSMulExtended, "");
    LLVMValueRef whole = LLVMBuildBinOp(builder, operation->rule->code, x[0], x[1], "");
    LLVMValueRef high = LLVMBuildLShr(builder, whole, constant_of(wide, bits), "");
    if (operation->rule->code == LLVMSub)
        high = LLVMBuildAnd(builder, high, constant_of(wide, 1), "");

    LLVMValueRef pair = LLVMGetPoison(LLVMStructTypeInContext(emitter->context, (LLVMTypeRef[]){type, type}, 2, false));
    pair = LLVMBuildInsertValue(builder, pair, LLVMBuildTrunc(builder, whole, type, ""), 0, "");
    return LLVMBuildInsertValue(builder, pair, LLVMBuildTrunc(builder, high, type, ""), 1, "");
}

static LLVMValueRef build_bit_field(struct emitter *emitter, const struct operation *operation)
{
    for (size_t i = operation->count - 2; i < operation->count; i++)
        operation->operands[i] = spv_to_width(emitter, operation->operands[i], 32);
    return spv_call_builtin(emitter, operation->type, operation->rule->name, "u", operation->operands,
                            operation->count);
}

static LLVMValueRef build_intrinsic(struct emitter *emitter, const struct operation *operation)
{
    LLVMTypeRef type =
        is_kind(operation->type, LLVMVoidTypeKind) ? operation->type : LLVMTypeOf(operation->operands[0]);
    return emit_intrinsic(emitter->pass, operation->rule->name, type, operation->operands, 1);
}

static LLVMValueRef build_bit_count(struct emitter *emitter, const struct operation *operation)
{
    return spv_to_width(emitter, build_intrinsic(emitter, operation), spv_bits(operation->type));
}

static LLVMValueRef build_compare(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef *x = operation->operands;
    int predicate = operation->rule->code;
    if (predicate >= LLVMIntEQ)
        return LLVMBuildICmp(emitter->builder, predicate, x[0], x[1], "");
    return with_flags(operation, LLVMBuildFCmp(emitter->builder, predicate, x[0], x[1], ""));
}

/* Classifies by the bits, which fast-math flags elsewhere and the denormal mode cannot upset. */
static LLVMValueRef build_classify(struct emitter *emitter, const struct operation *operation)
{
    LLVMBuilderRef builder = emitter->builder;
    unsigned bits = spv_bits(LLVMTypeOf(operation->operands[0]));
    LLVMTypeRef type = spv_integer(emitter, bits, element_count(operation->type));
    LLVMValueRef x = LLVMBuildBitCast(builder, operation->operands[0], type, "");
    if (operation->rule->opcode == SpvOpSignBitSet)
        return LLVMBuildICmp(builder, LLVMIntSLT, x, LLVMConstNull(type), "");

    uint64_t sign = 1ULL << (bits - 1), least_normal = 1ULL << (bits == 16 ? 10 : bits == 32 ? 23 : 52);
    uint64_t infinity = sign - least_normal;
    x = LLVMBuildAnd(builder, x, constant_of(type, sign - 1), "");
    if (operation->rule->opcode == SpvOpIsNormal) {
        x = LLVMBuildSub(builder, x, constant_of(type, least_normal), "");
        infinity -= least_normal;
    }
    return LLVMBuildICmp(builder, operation->rule->code, x, constant_of(type, infinity), "");
}

static LLVMValueRef build_select(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef *x = operation->operands;
    unsigned length = element_count(LLVMTypeOf(x[0]));
    if (length != 1 && length != element_count(operation->type))
        spv_fail(emitter, "the condition has the wrong length");
    return with_flags(operation, LLVMBuildSelect(emitter->builder, x[0], x[1], x[2], ""));
}

static LLVMValueRef build_pointer_difference(struct emitter *emitter, const struct operation *operation)
{
    if (!operation->pointee || LLVMABISizeOfType(emitter->layout, operation->pointee) == 0)
        spv_fail(emitter, "the pointers are to a type without a size");
    LLVMTypeRef word = spv_integer(emitter, 64, 1);
    LLVMValueRef bytes =
        LLVMBuildSub(emitter->builder, LLVMBuildPtrToInt(emitter->builder, operation->operands[0], word, ""),
                     LLVMBuildPtrToInt(emitter->builder, operation->operands[1], word, ""), "");
    LLVMValueRef size = constant_of(word, LLVMABISizeOfType(emitter->layout, operation->pointee));
    return LLVMBuildIntCast2(emitter->builder, LLVMBuildSDiv(emitter->builder, bytes, size, ""), operation->type, true,
                             "");
}

static LLVMValueRef build_copy(struct emitter *emitter, const struct operation *operation)
{
    (void)emitter;
    return operation->operands[0];
}

const struct rule spv_arithmetic_rules[] = {
    {SpvOpSNegate, "i=", build_negate},
    {SpvOpFNegate, "f=", build_negate},
    {SpvOpIAdd, "i==", build_binary, .code = LLVMAdd},
    {SpvOpISub, "i==", build_binary, .code = LLVMSub},
    {SpvOpIMul, "i==", build_binary, .code = LLVMMul},
    {SpvOpUDiv, "i==", build_binary, .code = LLVMUDiv},
    {SpvOpSDiv, "i==", build_binary, .code = LLVMSDiv},
    {SpvOpUMod, "i==", build_binary, .code = LLVMURem},
    {SpvOpSRem, "i==", build_binary, .code = LLVMSRem},
    {SpvOpSMod, "i==", build_modulo},
    {SpvOpFAdd, "f==", build_binary, .code = LLVMFAdd},
    {SpvOpFSub, "f==", build_binary, .code = LLVMFSub},
    {SpvOpFMul, "f==", build_binary, .code = LLVMFMul},
    {SpvOpFDiv, "f==", build_binary, .code = LLVMFDiv},
    {SpvOpFRem, "f==", build_float_remainder},
    {SpvOpFMod, "f==", build_modulo},
    {SpvOpVectorTimesScalar, "f=F", build_times_scalar, .code = LLVMFMul},
    {SpvOpDot, "Fe0", build_dot, .code = LLVMFMul},
    {SpvOpSDot, "Iy0?I", build_integer_dot, NULL, FIRST_IS_SIGNED | SECOND_IS_SIGNED},
    {SpvOpUDot, "Iy0?I", build_integer_dot},
    {SpvOpSUDot, "Iy0?I", build_integer_dot, NULL, FIRST_IS_SIGNED},
    {SpvOpSDotAccSat, "Iy0=?I", build_integer_dot, "llvm.sadd.sat", FIRST_IS_SIGNED | SECOND_IS_SIGNED},
    {SpvOpUDotAccSat, "Iy0=?I", build_integer_dot, "llvm.uadd.sat"},
    {SpvOpSUDotAccSat, "Iy0=?I", build_integer_dot, "llvm.sadd.sat", FIRST_IS_SIGNED},
    {SpvOpIAddCarry, "*y0", build_extended, .code = LLVMAdd},
    {SpvOpISubBorrow, "*y0", build_extended, .code = LLVMSub},
    {SpvOpUMulExtended, "*y0", build_extended, .code = LLVMMul},
    {SpvOpSMulExtended, "*y0", build_extended, .code = LLVMMul},

    {SpvOpShiftRightLogical, "i=i", build_shift, .code = LLVMLShr},
    {SpvOpShiftRightArithmetic, "i=i", build_shift, .code = LLVMAShr},
    {SpvOpShiftLeftLogical, "i=i", build_shift, .code = LLVMShl},
    {SpvOpBitwiseOr, "i==", build_binary, .code = LLVMOr},
    {SpvOpBitwiseXor, "i==", build_binary, .code = LLVMXor},
    {SpvOpBitwiseAnd, "i==", build_binary, .code = LLVMAnd},
    {SpvOpNot, "i=", build_not},
    {SpvOpBitFieldInsert, "i==II", build_bit_field, "bitfield_insert"},
    {SpvOpBitFieldSExtract, "i=II", build_bit_field, "bitfield_extract_signed"},
    {SpvOpBitFieldUExtract, "i=II", build_bit_field, "bitfield_extract_unsigned"},
    {SpvOpBitReverse, "i=", build_intrinsic, "llvm.bitreverse"},
    {SpvOpBitCount, "ii", build_bit_count, "llvm.ctpop"},

    {SpvOpAny, "Bx", build_fold, .code = LLVMOr},
    {SpvOpAll, "Bx", build_fold, .code = LLVMAnd},
    {SpvOpIsNan, "bf", build_classify, .code = LLVMIntUGT},
    {SpvOpIsInf, "bf", build_classify, .code = LLVMIntEQ},
    {SpvOpIsFinite, "bf", build_classify, .code = LLVMIntULT},
    {SpvOpIsNormal, "bf", build_classify, .code = LLVMIntULT},
    {SpvOpSignBitSet, "bf", build_classify},
    {SpvOpLogicalEqual, "b==", build_compare, .code = LLVMIntEQ},
    {SpvOpLogicalNotEqual, "b==", build_binary, .code = LLVMXor},
    {SpvOpLogicalOr, "b==", build_binary, .code = LLVMOr},
    {SpvOpLogicalAnd, "b==", build_binary, .code = LLVMAnd},
    {SpvOpLogicalNot, "b=", build_not},
    {SpvOpSelect, "*x==", build_select},
    {SpvOpIEqual, "bi0", build_compare, .code = LLVMIntEQ},
    {SpvOpINotEqual, "bi0", build_compare, .code = LLVMIntNE},
    {SpvOpUGreaterThan, "bi0", build_compare, .code = LLVMIntUGT},
    {SpvOpSGreaterThan, "bi0", build_compare, .code = LLVMIntSGT},
    {SpvOpUGreaterThanEqual, "bi0", build_compare, .code = LLVMIntUGE},
    {SpvOpSGreaterThanEqual, "bi0", build_compare, .code = LLVMIntSGE},
    {SpvOpULessThan, "bi0", build_compare, .code = LLVMIntULT},
    {SpvOpSLessThan, "bi0", build_compare, .code = LLVMIntSLT},
    {SpvOpULessThanEqual, "bi0", build_compare, .code = LLVMIntULE},
    {SpvOpSLessThanEqual, "bi0", build_compare, .code = LLVMIntSLE},
    {SpvOpLessOrGreater, "bf0", build_compare, .code = LLVMRealONE},
    {SpvOpOrdered, "bf0", build_compare, .code = LLVMRealORD},
    {SpvOpUnordered, "bf0", build_compare, .code = LLVMRealUNO},
    {SpvOpFOrdEqual, "bf0", build_compare, .code = LLVMRealOEQ},
    {SpvOpFUnordEqual, "bf0", build_compare, .code = LLVMRealUEQ},
    {SpvOpFOrdNotEqual, "bf0", build_compare, .code = LLVMRealONE},
    {SpvOpFUnordNotEqual, "bf0", build_compare, .code = LLVMRealUNE},
    {SpvOpFOrdLessThan, "bf0", build_compare, .code = LLVMRealOLT},
    {SpvOpFUnordLessThan, "bf0", build_compare, .code = LLVMRealULT},
    {SpvOpFOrdGreaterThan, "bf0", build_compare, .code = LLVMRealOGT},
    {SpvOpFUnordGreaterThan, "bf0", build_compare, .code = LLVMRealUGT},
    {SpvOpFOrdLessThanEqual, "bf0", build_compare, .code = LLVMRealOLE},
    {SpvOpFUnordLessThanEqual, "bf0", build_compare, .code = LLVMRealULE},
    {SpvOpFOrdGreaterThanEqual, "bf0", build_compare, .code = LLVMRealOGE},
    {SpvOpFUnordGreaterThanEqual, "bf0", build_compare, .code = LLVMRealUGE},
    {SpvOpPtrEqual, "Bp0", build_compare, .code = LLVMIntEQ},
    {SpvOpPtrNotEqual, "Bp0", build_compare, .code = LLVMIntNE},
    {SpvOpPtrDiff, "Ip0", build_pointer_difference},

    {SpvOpCopyObject, "*=", build_copy},
    {SpvOpExpectKHR, "s==", build_copy},
    {SpvOpAssumeTrueKHR, "vB", build_intrinsic, "llvm.assume"},
    {SpvOpArithmeticFenceEXT, "f=", build_intrinsic, "llvm.arithmetic.fence"},
    {0},
};
