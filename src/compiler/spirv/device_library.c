#include "compiler/spirv/device_library.h"

#include "compiler/spirv/operation/emit.h"

void spv_replace_assert(struct emitter *emitter)
{
    static const char name[] = "__devicelib_assert_fail";
    enum { PARAMETER_COUNT = 10 };
    LLVMValueRef stand_in = LLVMGetNamedFunction(emitter->module, name);
    if (!stand_in || LLVMIsDeclaration(stand_in) || LLVMCountParams(stand_in) != PARAMETER_COUNT)
        return;
    LLVMSetLinkage(stand_in, LLVMInternalLinkage);
    LLVMReplaceAllUsesWith(stand_in, spv_declare(emitter, name, LLVMGlobalGetValueType(stand_in)));
    LLVMDeleteFunction(stand_in);
}
