/* What Clang's `__builtin_` functions ask of a C library, which a kernel is not linked with. */
#ifndef WEFTCL_COMPILER_FRONTEND_ROUTINES_H
#define WEFTCL_COMPILER_FRONTEND_ROUTINES_H

#include "compiler/ir/pass.h"

/*
 * Turns math into built-ins, which are vectorized and give the same bits on every host.
 *
 *     expf(x), llvm.exp.f32(x)   =>   cl.exp.float(x)
 *
 * Needs:  portable IR that is linked, since another unit may define `expf`.
 * Leaves: the same CFG; such calls only on types that OpenCL has no math for.
 */
void routines_lower(struct pass *pass);

/* Whether a declared function is one of C's that os/kernel_calls.h supplies, with C's type. */
bool routines_host_has(LLVMValueRef function);

/* Whether the back end can do an intrinsic with instructions, or with what os/kernel_calls.h supplies. */
bool routines_back_end_has(LLVMValueRef intrinsic);

#endif
