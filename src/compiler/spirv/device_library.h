/* Functions of DPC++'s device library that the runtime has to provide. */
#ifndef WEFTCL_COMPILER_SPIRV_DEVICE_LIBRARY_H
#define WEFTCL_COMPILER_SPIRV_DEVICE_LIBRARY_H

#include "compiler/spirv/operation/operation.h"

/* A module brings a stand-in for the function behind `assert` that says nothing. This puts ours in its place. */
void spv_replace_assert(struct emitter *emitter);

#endif
