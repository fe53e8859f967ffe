#include "compiler/ir/annotation.h"

#include "compiler/ir/inspect.h"

enum { TARGET, TEXT, FILE_NAME, LINE, ARGUMENTS };

static LLVMValueRef pointee_of(LLVMValueRef entry, unsigned operand)
{
    LLVMValueRef pointer = LLVMGetOperand(entry, operand);
    return LLVMIsAConstantExpr(pointer) ? LLVMGetOperand(pointer, 0) : pointer;
}

static const char *text_of(LLVMValueRef entry, unsigned operand)
{
    LLVMValueRef characters = LLVMGetInitializer(pointee_of(entry, operand));
    return LLVMIsAConstantDataArray(characters) ? LLVMGetAsString(characters, &(size_t){0}) : "";
}

struct annotation annotation_read(struct pass *pass, LLVMValueRef entry)
{
    struct annotation annotation = {
        .target = pointee_of(entry, TARGET),
        .text = text_of(entry, TEXT),
        .error_start = arena_format(pass->arena, "%s:%llu: error: ", text_of(entry, FILE_NAME),
                                    LLVMConstIntGetZExtValue(LLVMGetOperand(entry, LINE))),
    };
    LLVMValueRef arguments = LLVMIsAGlobalVariable(pointee_of(entry, ARGUMENTS));
    for (unsigned i = 0; arguments && i < ARRAY_LEN(annotation.numbers); i++) {
        LLVMValueRef argument = LLVMGetAggregateElement(LLVMGetInitializer(arguments), i);
        if (!argument || !is_constant_integer(argument, &annotation.numbers[i]))
            break;
        annotation.number_count++;
    }
    return annotation;
}
