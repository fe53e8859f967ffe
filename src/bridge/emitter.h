/* LLVM's back end, kept from one module to the next. To set up its passes takes as long as a small kernel does. */
#ifndef WEFTCL_BRIDGE_EMITTER_H
#define WEFTCL_BRIDGE_EMITTER_H

#include <llvm-c/TargetMachine.h>

LLVM_C_EXTERN_C_BEGIN

struct emitter;

/* `machine` must outlive the result. `omitted` names passes as `llc -debug-pass=Arguments` does, and ends with NULL. */
struct emitter *bridge_emitter_create(LLVMTargetMachineRef machine, LLVMCodeGenFileType type,
                                      const char *const *omitted);
void bridge_emitter_dispose(struct emitter *emitter);

/* Changes the module. Errors go to the handler of its context. */
LLVMMemoryBufferRef bridge_emit(struct emitter *emitter, LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
