#include "compiler/library/widen.h"

#include <string.h>

#include "compiler/library/name.h"
#include "compiler/support/map.h"
#include "compiler/support/walk.h"

enum { MAX_OPERANDS = 3 };

/* Intrinsics that work on each element alone, and whose name carries only the type of their result. */
static const char *const elementwise_intrinsics[] = {
    "abs",        "bitreverse", "bswap",     "ceil",     "copysign", "ctlz",      "ctpop",      "cttz",   "fabs",
    "floor",      "fma",        "fmuladd",   "fshl",     "fshr",     "maximum",   "maximumnum", "maxnum", "minimum",
    "minimumnum", "minnum",     "nearbyint", "rint",     "round",    "roundeven", "sadd.sat",   "smax",   "smin",
    "sqrt",       "ssub.sat",   "trunc",     "uadd.sat", "umax",     "umin",      "usub.sat",
};
/* Their names carry the type of their operand too, or only that. */
static const char *const converting_intrinsics[] = {"fptosi.sat", "fptoui.sat", "scmp", "ucmp"};
static const char *const testing_intrinsics[] = {"is.fpclass"};

struct widener {
    struct pass *pass;
    unsigned width;
    struct map vectors;
};

static bool calls_one_of(LLVMValueRef call, const char *const *intrinsics, size_t count)
{
    const char *name = symbol_name(LLVMGetCalledValue(call));
    if (strncmp(name, "llvm.", strlen("llvm.")) != 0)
        return false;
    name += strlen("llvm.");
    for (size_t i = 0; i < count; i++)
        if (strncmp(name, intrinsics[i], strlen(intrinsics[i])) == 0 && name[strlen(intrinsics[i])] == '.')
            return true;
    return false;
}

#define CALLS(call, intrinsics) calls_one_of(call, intrinsics, ARRAY_LEN(intrinsics))

static bool is_number(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMIntegerTypeKind || kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind ||
           kind == LLVMDoubleTypeKind;
}

static bool is_elementwise(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return CALLS(instruction, elementwise_intrinsics) || CALLS(instruction, converting_intrinsics) ||
               CALLS(instruction, testing_intrinsics);
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) || LLVMIsACastInst(instruction) ||
           LLVMIsACmpInst(instruction) || LLVMIsASelectInst(instruction) || LLVMIsAFreezeInst(instruction);
}

bool can_widen(LLVMValueRef scalar)
{
    if (LLVMCountBasicBlocks(scalar) != 1)
        return false;
    FOR_FUNCTION_INSTRUCTIONS (instruction, scalar) {
        if (LLVMIsAReturnInst(instruction))
            return true;
        if (!is_elementwise(instruction) || !is_number(instruction) || !is_number(LLVMGetOperand(instruction, 0)))
            break;
    }
    return false;
}

static LLVMValueRef build_splat(struct widener *widener, LLVMValueRef scalar)
{
    struct pass *pass = widener->pass;
    LLVMTypeRef index_type = LLVMInt32TypeInContext(pass->context);
    LLVMValueRef poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), widener->width));
    LLVMValueRef first = LLVMBuildInsertElement(pass->builder, poison, scalar, LLVMConstNull(index_type), "");
    LLVMValueRef zeros = LLVMConstNull(LLVMVectorType(index_type, widener->width));
    return LLVMBuildShuffleVector(pass->builder, first, poison, zeros, "");
}

static LLVMValueRef widen_operand(struct widener *widener, LLVMValueRef instruction, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    return LLVMIsConstant(operand) ? build_splat(widener, operand) : map_get(&widener->vectors, operand);
}

static bool is_immediate(LLVMValueRef intrinsic, unsigned index)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("immarg", strlen("immarg"));
    return LLVMGetEnumAttributeAtIndex(intrinsic, index + 1, kind) != NULL;
}

static LLVMValueRef widen_call(struct widener *widener, LLVMValueRef call)
{
    LLVMValueRef scalar = LLVMGetCalledValue(call);
    LLVMValueRef arguments[MAX_OPERANDS] = {0};
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = is_immediate(scalar, i) ? LLVMGetOperand(call, i) : widen_operand(widener, call, i);

    LLVMTypeRef types[] = {LLVMVectorType(LLVMTypeOf(call), widener->width), LLVMTypeOf(arguments[0])};
    LLVMValueRef wide = LLVMGetIntrinsicDeclaration(widener->pass->module, LLVMGetIntrinsicID(scalar),
                                                    CALLS(call, testing_intrinsics) ? types + 1 : types,
                                                    CALLS(call, converting_intrinsics) ? 2 : 1);
    return LLVMBuildCall2(widener->pass->builder, LLVMGlobalGetValueType(wide), wide, arguments, count, "");
}

static LLVMValueRef widen_instruction(struct widener *widener, LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return widen_call(widener, instruction);

    LLVMBuilderRef builder = widener->pass->builder;
    LLVMValueRef in[MAX_OPERANDS] = {0};
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        in[i] = widen_operand(widener, instruction, (unsigned)i);

    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(builder, opcode, in[0], LLVMVectorType(LLVMTypeOf(instruction), widener->width), "");
    switch (opcode) {
    case LLVMFNeg: return LLVMBuildFNeg(builder, in[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(builder, in[0], "");
    case LLVMICmp: return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), in[0], in[1], "");
    case LLVMFCmp: return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), in[0], in[1], "");
    case LLVMSelect: return LLVMBuildSelect(builder, in[0], in[1], in[2], "");
    default: return LLVMBuildBinOp(builder, opcode, in[0], in[1], "");
    }
}

LLVMValueRef widen(struct pass *pass, LLVMValueRef scalar, LLVMValueRef wide)
{
    struct widener widener = {.pass = pass,
                              .width = LLVMGetVectorSize(LLVMGetReturnType(LLVMGlobalGetValueType(wide)))};
    for (unsigned i = 0; i < LLVMCountParams(scalar); i++) {
        LLVMValueRef argument = LLVMGetParam(wide, i);
        if (is_number(argument))
            argument = build_splat(&widener, argument);
        map_put(pass->arena, &widener.vectors, LLVMGetParam(scalar, i), argument);
    }

    LLVMValueRef instruction = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(scalar));
    for (; !LLVMIsAReturnInst(instruction); instruction = LLVMGetNextInstruction(instruction)) {
        LLVMValueRef vector = widen_instruction(&widener, instruction);
        if (LLVMIsAInstruction(vector) && LLVMCanValueUseFastMathFlags(instruction) &&
            LLVMCanValueUseFastMathFlags(vector))
            LLVMSetFastMathFlags(vector, LLVMGetFastMathFlags(instruction));
        map_put(pass->arena, &widener.vectors, instruction, vector);
    }
    return widen_operand(&widener, instruction, 0);
}
