/* LLVM's optimizer. Its C API sets up every analysis anew for each call, which takes longer than most of our calls. */
#ifndef WEFTCL_BRIDGE_OPTIMIZER_H
#define WEFTCL_BRIDGE_OPTIMIZER_H

#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

LLVM_C_EXTERN_C_BEGIN

/* Runs a pipeline on `function` or, if that is NULL, on the module. `machine` may be NULL too. For one thread. */
LLVMErrorRef bridge_optimize(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMValueRef function,
                             const char *pipeline);
/* Must come before a machine is disposed of. */
void bridge_forget_optimizer(LLVMTargetMachineRef machine);

LLVM_C_EXTERN_C_END

#endif
