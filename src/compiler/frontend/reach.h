/* What a kernel or variable of portable IR reaches through calls and references. */
#ifndef WEFTCL_COMPILER_FRONTEND_REACH_H
#define WEFTCL_COMPILER_FRONTEND_REACH_H

#include "compiler/ir/map.h"
#include "compiler/ir/pass.h"

/* Remembers each function, so that a program's kernels can share the work. Starts as zeros but for `pass`. */
struct reach_graph {
    struct pass *pass;
    struct map nodes;
    unsigned visit;
};

struct reach {
    uint32_t traits; /* enum kernel_trait */
    uint64_t local_bytes;
    uint64_t private_bytes;
    uint64_t inlined_instructions;
    LIST(LLVMValueRef) variables;
};

/* `root` must have no obstacle (obstacles.h). Fails the pass if it is too large to compile. */
struct reach reach_from(struct reach_graph *graph, LLVMValueRef root);

#endif
