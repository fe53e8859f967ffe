/* Small things that LLVM's C API lacks. */
#ifndef WEFTCL_BRIDGE_SUPPORT_H
#define WEFTCL_BRIDGE_SUPPORT_H

#include <llvm-c/Core.h>

LLVM_C_EXTERN_C_BEGIN

/* A string attribute of a function or variable, or NULL. */
LLVMAttributeRef bridge_string_attribute(LLVMValueRef global, const char *name);
void bridge_add_global_attribute(LLVMValueRef variable, const char *name, const char *value);

/* A symbol as its source spells it, for LLVMDisposeMessage(). */
char *bridge_demangle(const char *name);

/* `handler` is called when Clang or LLVM runs out of memory, and must not return. */
void bridge_on_exhaustion(void (*handler)(void));

LLVM_C_EXTERN_C_END

#endif
