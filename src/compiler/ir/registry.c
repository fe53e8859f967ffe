#include "compiler/ir/registry.h"

#include <string.h>

#include "compiler/ir/module.h"
#include "compiler/ir/walk.h"

OS_SECTION_ENDS(weft_passes, struct named_pass, first_pass, end_pass);

static bool run_on_functions(struct pass *pass, const struct named_pass *named)
{
    /* The pass may add and delete functions. */
    LIST(const char *) names = {0};
    FOR_FUNCTIONS (function, pass->module)
        if (!LLVMIsDeclaration(function))
            LIST_PUSH(pass->arena, names, arena_format(pass->arena, "%s", ir_name(function)));
    bool changed = false;
    for (size_t i = 0; i < names.count; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(pass->module, names.items[i]);
        if (function)
            changed |= named->on_function(pass, function);
    }
    return changed;
}

static bool run_on_item(struct pass *pass, const struct named_pass *named)
{
    LLVMValueRef function = LLVMGetNamedFunction(pass->module, ITEM_NAME);
    if (!function)
        PASS_FAIL(pass, "%s needs the function " ITEM_NAME ", which make_item makes", named->name);
    return function && named->on_item(&(struct item){pass, function, pass->strategy});
}

bool run_named_pass(struct pass *pass, const char *name)
{
    const struct named_pass *named = first_pass;
    while (named < end_pass && strcmp(named->name, name) != 0)
        named++;
    bool changed = false;
    if (named == end_pass)
        pass_run_llvm(pass, NULL, name);
    else if (named->on_module)
        named->on_module(pass);
    else
        changed = named->on_item ? run_on_item(pass, named) : run_on_functions(pass, named);
    if (changed || named == end_pass || named->on_module)
        pass->known_shapes = NULL;
    pass_verify(pass, name);
    return changed;
}
