/*
 * Links built-in functions on demand.
 *
 * They are gathered in a module of their own, which is linked into the program once: each link costs time in
 * proportion to its destination, and deriving overloads needs passes that should not see the program.
 */
#include "compiler/library/library.h"

#include <llvm-c/Linker.h>
#include <string.h>

#include "compiler/ir/walk.h"
#include "compiler/library/derive.h"
#include "compiler/library/index.h"
#include "compiler/library/name.h"
#include "compiler/library/overload.h"

/* Linking replaces declarations, so functions are remembered by name. */
struct derivation {
    const char *name;
    const char *source;
};

struct gathering {
    struct pass pass;
    /* Every declaration that has been dealt with. */
    LIST(const char *) visited;
    LIST(struct derivation) from_floats;
    LIST(struct derivation) from_elements;
};

bool library_has(struct arena *arena, const char *name)
{
    return library_find(name) || overload_on_elements(arena, name) || overload_on_floats(arena, name);
}

uint32_t library_traits(struct arena *arena, const char *name)
{
    const struct library_entry *entry = library_find(name);
    if (entry)
        return entry->traits;
    const char *source = overload_on_elements(arena, name);
    if (!source)
        source = overload_on_floats(arena, name);
    return source ? library_traits(arena, source) : 0;
}

void library_name_builtins(struct pass *pass)
{
    FOR_FUNCTIONS (function, pass->module) {
        const char *name = LLVMIsDeclaration(function) ? builtin_name(pass->arena, symbol_name(function)) : NULL;
        if (name && library_has(pass->arena, name))
            builtin_rename(function, name);
    }
}

static void declare(struct pass *pass, const char *name, LLVMTypeRef type)
{
    if (!LLVMGetNamedFunction(pass->module, name))
        LLVMAddFunction(pass->module, name, type);
}

static void link_module(struct pass *pass, LLVMModuleRef source)
{
    if (!source || LLVMLinkModules2(pass->module, source))
        PASS_FAIL(pass, "the built-in library cannot be linked");
}

/* Declares the function that an overload is made from. If the library lists it, linking corrects its type. */
static void plan_derivation(struct gathering *gathering, const char *name, LLVMTypeRef type)
{
    struct pass *pass = &gathering->pass;
    if (LLVMCountParamTypes(type) > DERIVE_MAX_PARAMETERS)
        return;
    bool gives_vector = LLVMGetTypeKind(LLVMGetReturnType(type)) == LLVMVectorTypeKind;
    const char *source;
    if (gives_vector && (source = overload_on_elements(pass->arena, name))) {
        LIST_PUSH(pass->arena, gathering->from_elements, (struct derivation){name, source});
        declare(pass, source, derive_element_signature(type));
    } else if ((source = overload_on_floats(pass->arena, name))) {
        LIST_PUSH(pass->arena, gathering->from_floats, (struct derivation){name, source});
        declare(pass, source, type);
    }
}

static bool is_visited(const struct gathering *gathering, const char *name)
{
    for (size_t i = 0; i < gathering->visited.count; i++)
        if (strcmp(gathering->visited.items[i], name) == 0)
            return true;
    return false;
}

static void gather(struct gathering *gathering)
{
    struct pass *pass = &gathering->pass;
    for (size_t done = 0; !pass->error;) {
        FOR_FUNCTIONS (function, pass->module)
            if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
                !is_visited(gathering, symbol_name(function)))
                LIST_PUSH(pass->arena, gathering->visited, arena_format(pass->arena, "%s", symbol_name(function)));
        if (done == gathering->visited.count)
            return;

        for (; done < gathering->visited.count; done++) {
            const char *name = gathering->visited.items[done];
            LLVMValueRef function = LLVMGetNamedFunction(pass->module, name);
            const struct library_entry *entry = library_find(name);
            if (!entry)
                plan_derivation(gathering, name, LLVMGlobalGetValueType(function));
            else if (LLVMIsDeclaration(function))
                link_module(pass, library_open(pass, entry));
        }
    }
}

static void answer(struct pass *pass, const char *question, unsigned value)
{
    LLVMValueRef function = LLVMGetNamedFunction(pass->module, question);
    if (!function)
        return;
    FOR_USES (use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMReplaceAllUsesWith(call, LLVMConstInt(LLVMTypeOf(call), value, false));
        LLVMInstructionEraseFromParent(call);
    }
}

static void answer_questions(struct pass *pass, const struct library_options *options)
{
    answer(pass, "__library_has_fma", options->has_fma);
    answer(pass, "__library_orders_weakly", options->orders_weakly);
    answer(pass, "__library_rsqrt_bits", options->rsqrt_bits);
    answer(pass, "__library_is_math_relaxed", options->is_math_relaxed);
    answer(pass, "__library_flushes_denormals", options->flushes_denormals);
    answer(pass, "__library_image_layouts", options->image_layouts);
}

static void set_function_linkage(struct pass *pass, LLVMLinkage linkage)
{
    FOR_FUNCTIONS (function, pass->module)
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, linkage);
}

static void derive_all(struct pass *pass, const struct derivation *derivations, size_t count,
                       void (*derive)(struct pass *, LLVMValueRef, LLVMValueRef))
{
    for (size_t i = 0; i < count && !pass->error; i++)
        derive(pass, LLVMGetNamedFunction(pass->module, derivations[i].name),
               LLVMGetNamedFunction(pass->module, derivations[i].source));
}

static void derive_overloads(struct gathering *gathering)
{
    struct pass *pass = &gathering->pass;
    derive_all(pass, gathering->from_floats.items, gathering->from_floats.count, derive_from_floats);
    if (gathering->from_elements.count > 0) {
        /* Flatten the scalar functions so that they can be widened. Nothing calls them yet. */
        set_function_linkage(pass, LLVMExternalLinkage);
        pass_run_llvm(pass, NULL, "always-inline,function(instsimplify,simplifycfg,instsimplify)");
    }
    derive_all(pass, gathering->from_elements.items, gathering->from_elements.count, derive_from_elements);
    set_function_linkage(pass, LLVMLinkOnceODRLinkage);
}

/* The linker would accept any type, and the optimizer then take the call for unreachable. */
static void check_types(struct pass *pass, LLVMModuleRef builtins)
{
    FOR_FUNCTIONS (builtin, builtins) {
        LLVMValueRef used = LLVMGetNamedFunction(pass->module, symbol_name(builtin));
        if (used && LLVMGlobalGetValueType(used) != LLVMGlobalGetValueType(builtin) && !LLVMIsDeclaration(builtin))
            builtin_reject_types(pass, builtin);
    }
}

static void link_and_internalize(struct pass *pass, LLVMModuleRef builtins)
{
    LIST(const char *) functions = {0}, variables = {0};
    FOR_FUNCTIONS (function, builtins)
        if (!LLVMIsDeclaration(function))
            LIST_PUSH(pass->arena, functions, arena_format(pass->arena, "%s", symbol_name(function)));
    FOR_GLOBALS (variable, builtins)
        LIST_PUSH(pass->arena, variables, arena_format(pass->arena, "%s", symbol_name(variable)));

    link_module(pass, builtins);
    for (size_t i = 0; i < functions.count + variables.count; i++) {
        LLVMValueRef global = i < functions.count
                                  ? LLVMGetNamedFunction(pass->module, functions.items[i])
                                  : LLVMGetNamedGlobal(pass->module, variables.items[i - functions.count]);
        if (global && LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(global, LLVMInternalLinkage);
    }
}

void library_link(struct pass *pass, const struct library_options *options)
{
    struct gathering gathering = {.pass = *pass};
    struct pass *builtins = &gathering.pass;
    builtins->module = LLVMModuleCreateWithNameInContext("built-ins", pass->context);
    LLVMSetTarget(builtins->module, LLVMGetTarget(pass->module));
    LLVMSetDataLayout(builtins->module, LLVMGetDataLayoutStr(pass->module));

    FOR_FUNCTIONS (function, pass->module)
        if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !LLVMGetIntrinsicID(function))
            declare(builtins, symbol_name(function), LLVMGlobalGetValueType(function));
    gather(&gathering);
    answer_questions(builtins, options);
    derive_overloads(&gathering);

    pass->error = builtins->error;
    check_types(pass, builtins->module);
    link_and_internalize(pass, builtins->module);
}
