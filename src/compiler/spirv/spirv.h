/* The SPIR-V front end. Like the OpenCL C one, it leaves unoptimized spir64 IR that calls built-ins by name. */
#ifndef WEFTCL_COMPILER_SPIRV_SPIRV_H
#define WEFTCL_COMPILER_SPIRV_SPIRV_H

#include "abi/program/metadata.h"
#include "abi/spirv/module.h"
#include "compiler/ir/pass.h"

/* A string attribute of a function whose body is a mere stand-in: why it could not be read. */
#define SPIRV_UNREADABLE_ATTRIBUTE "weft-unreadable"
/*
 * A string attribute of a kernel that is left out of its program if it cannot be compiled, so that the others run.
 * A SYCL compiler puts unrelated kernels into one module.
 */
#define SPIRV_SEPARABLE_ATTRIBUTE "weft-separable"

/*
 * Both functions need `arena`, `context` and `builder`, and set `pass->module` to a module that LLVM's verifier
 * accepts. On failure they leave it NULL and set `pass->error`.
 */

/* Reads any bytes. Where a specialization constant is given twice, the later value stands. */
void spirv_read(struct pass *pass, const void *module, size_t bytes, const struct spirv_specialization *values,
                size_t value_count);

/* Reads the LLVM bitcode of a DPC++ ahead-of-time image, which spells built-ins as SPIR-V does. */
void spirv_read_bitcode(struct pass *pass, const void *bitcode, size_t bytes);

#endif
