/* Copying between modules with a change of types, which LLVM's C API cannot do. */
#ifndef WEFTCL_BRIDGE_RETARGET_H
#define WEFTCL_BRIDGE_RETARGET_H

#include <llvm-c/Core.h>

LLVM_C_EXTERN_C_BEGIN

/*
 * Copies `roots`, and all that they reach, into `destination`, an empty module of the same context. In the copy every
 * address space is 0, every target type is a pointer, every bfloat is an i16 and every call follows the C convention.
 * Bodies that are still in a lazily read module are read as needed. Returns false if one of them is damaged.
 */
LLVMBool bridge_copy_flattened(LLVMModuleRef destination, const LLVMValueRef *roots, size_t root_count);

/* Reads the body of a function in a lazily read module. Returns false if it is damaged. */
LLVMBool bridge_materialize(LLVMValueRef function);

/*
 * Finishes reading such a module, but only the functions that its kernels and variables reach. The others are deleted.
 * False if the bitcode is damaged.
 */
LLVMBool bridge_materialize_reached(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
