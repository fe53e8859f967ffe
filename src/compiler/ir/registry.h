/* Passes by name, for the pipeline and for `weftcl compile --passes`, which runs them alone on text IR. */
#ifndef WEFTCL_COMPILER_IR_REGISTRY_H
#define WEFTCL_COMPILER_IR_REGISTRY_H

#include "compiler/ir/item.h"
#include "os/section.h"

/* Has one of the functions. */
struct named_pass {
    const char *name;
    void (*on_module)(struct pass *pass);
    /* These two return whether they changed anything. The first gets each function that has a body. */
    bool (*on_function)(struct pass *pass, LLVMValueRef function);
    bool (*on_item)(const struct item *item);
};

/* At file scope, in any file of the compiler: NAMED_PASS(division, .on_module = lower_division); */
#define NAMED_PASS(label, ...) \
    OS_IN_SECTION(weft_passes) static const struct named_pass named_##label = {.name = #label, __VA_ARGS__}

/* Returns whether the pass says that it changed something. A name that is not ours is taken for one of LLVM's. */
bool run_named_pass(struct pass *pass, const char *name);

#endif
