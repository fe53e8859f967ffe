#include "compiler/ir/pass.h"

#include <llvm-c/Analysis.h>

#include "bridge/optimizer.h"

void pass_remark(struct pass *pass, LLVMValueRef instruction, const char *format, ...)
{
    if (!pass->reports)
        return;
    va_list arguments;
    va_start(arguments, format);
    struct remark remark = {.text = arena_format_list(pass->arena, format, arguments)};
    va_end(arguments);
    if (instruction && (remark.line = LLVMGetDebugLocLine(instruction))) {
        unsigned length;
        const char *file = LLVMGetDebugLocFilename(instruction, &length);
        remark.file = arena_format(pass->arena, "%.*s", (int)length, file);
    }
    LIST_PUSH(pass->arena, pass->remarks, remark);
}

void pass_verify(struct pass *pass, const char *step)
{
    if (!(pass->variant.flags & VARIANT_VERIFIED) || pass->error)
        return;
    char *message;
    if (LLVMVerifyModule(pass->module, LLVMReturnStatusAction, &message))
        PASS_FAIL(pass, "the IR is malformed after %s: %s", step, message);
    LLVMDisposeMessage(message);
}

void pass_run_llvm(struct pass *pass, LLVMValueRef function, const char *pipeline)
{
    LLVMErrorRef error = bridge_optimize(pass->machine, pass->module, function, pipeline);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        PASS_FAIL(pass, "%s", message);
        LLVMDisposeErrorMessage(message);
    }
}
