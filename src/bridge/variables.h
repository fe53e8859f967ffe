/* Tells a debugger about variables that lie behind a pointer. */
#ifndef WEFTCL_BRIDGE_VARIABLES_H
#define WEFTCL_BRIDGE_VARIABLES_H

#include <llvm-c/Core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes the declaration of a stack slot out of its function. NULL if there is none. */
LLVMDbgRecordRef bridge_take_declaration(LLVMValueRef slot);

/* Declares a global variable anew, as one of the function whose source `user` comes from. NULL if that is unknown. */
LLVMDbgRecordRef bridge_declare_as_local(LLVMValueRef global, LLVMValueRef user);

/* Puts such a declaration to use: the variable is `offset` bytes past the pointer that the stack slot holds. */
void bridge_place_declaration(LLVMDbgRecordRef declaration, LLVMValueRef slot, uint64_t offset);

#ifdef __cplusplus
}
#endif

#endif
