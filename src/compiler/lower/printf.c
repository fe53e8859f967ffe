/*
 * Hand printf's arguments to the library, which does the formatting.
 *
 *     printf(format, int, float2)   =>   __weft_host_printf(__weft_launch(), format, "iff", values)
 */
#include "abi/program/host.h"
#include "compiler/frontend/ir.h"
#include "compiler/lower/lower.h"
#include "compiler/support/emit.h"

struct printed {
    LIST(char) kinds;
    LIST(LLVMValueRef) values;
};

static void add_value(struct pass *pass, struct printed *printed, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    char kind;
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
            LLVMValueRef index = constant_i32(pass, i);
            add_value(pass, printed, LLVMBuildExtractElement(pass->builder, value, index, ""));
        }
        return;
    case LLVMIntegerTypeKind:
        kind = PRINTF_INTEGER;
        value = LLVMBuildIntCast2(pass->builder, value, LLVMInt64TypeInContext(pass->context), true, "");
        break;
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        kind = PRINTF_DOUBLE;
        value = LLVMBuildFPCast(pass->builder, value, LLVMDoubleTypeInContext(pass->context), "");
        break;
    case LLVMPointerTypeKind: kind = PRINTF_POINTER; break;
    default: PASS_FAIL(pass, "printf takes only numbers, vectors and pointers"); return;
    }
    LIST_PUSH(pass->arena, printed->kinds, kind);
    LIST_PUSH(pass->arena, printed->values, value);
}

LLVMValueRef lower_printf(struct pass *pass, LLVMValueRef call)
{
    struct printed printed = {0};
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        add_value(pass, &printed, LLVMGetOperand(call, i));
    LIST_PUSH(pass->arena, printed.kinds, '\0');

    LLVMValueRef arguments[] = {
        ir_launch(pass),
        LLVMGetOperand(call, 0),
        LLVMBuildGlobalString(pass->builder, printed.kinds.items, ""),
        ir_words(pass, printed.values.items, printed.values.count),
    };
    return ir_call(pass, HOST_PRINTF_SYMBOL, LLVMTypeOf(call), arguments, ARRAY_LEN(arguments));
}
