#include "compiler/frontend/executable.h"

#include <llvm-c/Comdat.h>
#include <string.h>

#include "bridge/support.h"
#include "compiler/blocks/blocks.h"
#include "compiler/fpga/fpga.h"
#include "compiler/frontend/function_pointers.h"
#include "compiler/frontend/obstacles.h"
#include "compiler/frontend/pace.h"
#include "compiler/frontend/reach.h"
#include "compiler/frontend/routines.h"
#include "compiler/frontend/signature.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"
#include "compiler/spirv/spirv.h"

struct executable {
    struct pass *pass;
    struct obstacles obstacles;
    struct reach_graph graph;
    struct map paces;
    struct map described;
    LIST(struct kernel_description) kernels;
    LIST(struct variable_description) variables;
    /* Of the kernels that are left out. */
    LIST(const char *) warnings;
    const char *first_obstacle;
};

bool executable_shares(LLVMValueRef variable)
{
    return LLVMGetLinkage(variable) == LLVMExternalLinkage && !LLVMIsDeclaration(variable);
}

/* C++ for OpenCL leaves destructors of program-scope objects optional, and Clang does not say which object is meant. */
static void drop_exit_handlers(struct pass *pass)
{
    LLVMValueRef at_exit = LLVMGetNamedFunction(pass->module, "__cxa_atexit");
    if (at_exit && LLVMIsDeclaration(at_exit)) {
        FOR_USES (use, at_exit) {
            LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
            if (call && !LLVMGetFirstUse(call))
                LLVMInstructionEraseFromParent(call);
        }
    }
}

/* They keep things from an optimizer of whole programs, which there is none of. */
static void drop_lists_of_used(struct pass *pass)
{
    static const char *const names[] = {"llvm.used", "llvm.compiler.used"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        LLVMValueRef list = LLVMGetNamedGlobal(pass->module, names[i]);
        if (list)
            LLVMDeleteGlobal(list);
    }
}

static struct reach checked_reach(struct executable *executable, LLVMValueRef root)
{
    struct pass *pass = executable->pass;
    const char *obstacle = pass->error ? NULL : obstacle_from(&executable->obstacles, root);
    if (obstacle)
        PASS_FAIL(pass, "%s", obstacle);
    return pass->error ? (struct reach){0} : reach_from(&executable->graph, root);
}

/* Whether a kernel can change it or the host can look it up. */
static bool must_be_shared(struct pass *pass, LLVMValueRef variable)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
    if (is_channel(variable))
        return true;
    if (space == SPACE_LOCAL || space == SPACE_CONSTANT)
        return false;
    return !LLVMIsGlobalConstant(variable) || LLVMGetLinkage(variable) == LLVMExternalLinkage ||
           ir_attribute(pass->arena, variable, SPIRV_HOST_NAME_ATTRIBUTE);
}

static void share(struct executable *executable, LLVMValueRef variable)
{
    struct pass *pass = executable->pass;
    if (!*ir_name(variable))
        LLVMSetValueName2(variable, "unnamed", strlen("unnamed"));
    LLVMSetLinkage(variable, LLVMExternalLinkage);
    LLVMSetVisibility(variable, LLVMDefaultVisibility);
    const char *host_name = ir_attribute(pass->arena, variable, SPIRV_HOST_NAME_ATTRIBUTE);
    LIST_PUSH(pass->arena, executable->variables,
              (struct variable_description){
                  .name = ir_name(variable),
                  .host_name = host_name ? host_name : "",
                  .size = LLVMABISizeOfType(LLVMGetModuleDataLayout(pass->module), LLVMGlobalGetValueType(variable)),
              });
}

static bool is_variable_definition(LLVMValueRef variable)
{
    return !LLVMIsDeclaration(variable) && !ir_name_starts(variable, "llvm.");
}

/* What a shared variable points to is shared too, so that it has one address. */
static void divide_variables(struct executable *executable)
{
    struct pass *pass = executable->pass;
    struct map shared = {0};
    FOR_GLOBALS (variable, pass->module) {
        if (!is_variable_definition(variable) || !must_be_shared(pass, variable))
            continue;
        struct reach reach = checked_reach(executable, variable);
        for (size_t i = 0; i < reach.variables.count; i++)
            map_put(pass->arena, &shared, reach.variables.items[i], variable);
    }
    FOR_GLOBALS (variable, pass->module) {
        if (!is_variable_definition(variable))
            continue;
        LLVMSetComdat(variable, NULL);
        if (map_get(&shared, variable))
            share(executable, variable);
        else if (LLVMGetLinkage(variable) != LLVMPrivateLinkage)
            LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
}

static void add_kernel(struct executable *executable, LLVMValueRef function, uint32_t flags)
{
    struct pass *pass = executable->pass;
    map_put(pass->arena, &executable->described, function, function);
    /* LLVM allows it only beside `noinline`, and a kernel is inlined into its loops over work-items. */
    remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    struct kernel_description kernel = signature_describe(pass, function);
    struct reach reach = checked_reach(executable, function);
    kernel.flags |= flags;
    kernel.traits = reach.traits;
    if (!pass->error)
        kernel.traits |= pace_traits(pass, &executable->paces, function);
    kernel.local_bytes = reach.local_bytes;
    kernel.private_bytes = reach.private_bytes;
    kernel.instruction_count = reach.inlined_instructions;
    fpga_describe_kernel(pass, function, &kernel);
    if (!pass->error)
        LIST_PUSH(pass->arena, executable->kernels, kernel);
}

static void add_visible_kernel(struct executable *executable, LLVMValueRef function)
{
    struct pass *pass = executable->pass;
    add_kernel(executable, function, 0);
    if (!pass->error || !ir_attribute(pass->arena, function, SPIRV_SEPARABLE_ATTRIBUTE))
        return;
    const char *obstacle = ir_take_error(pass);
    if (!executable->first_obstacle)
        executable->first_obstacle = obstacle;
    LIST_PUSH(pass->arena, executable->warnings,
              arena_format(pass->arena, "warning: kernel '%s' is left out: %s\n", ir_name(function), obstacle));
}

static void add_kernels(struct executable *executable)
{
    struct pass *pass = executable->pass;
    FOR_FUNCTIONS (function, pass->module) {
        if (pass->error || !ir_is_kernel(function) || map_get(&executable->described, function))
            continue;
        if (ir_attribute(pass->arena, function, BLOCK_KERNEL_ATTRIBUTE))
            add_kernel(executable, function, KERNEL_HIDDEN);
        else
            add_visible_kernel(executable, function);
    }
    bool has_visible_kernel = false;
    for (size_t i = 0; i < executable->kernels.count; i++)
        has_visible_kernel |= !(executable->kernels.items[i].flags & KERNEL_HIDDEN);
    if (executable->first_obstacle && !has_visible_kernel)
        PASS_FAIL(pass, "%s", executable->first_obstacle);
}

static const char *with_warnings(const struct executable *executable, const char *log)
{
    size_t length = strlen(log);
    for (size_t i = 0; i < executable->warnings.count; i++)
        length += strlen(executable->warnings.items[i]);
    char *text = ARENA_NEW(executable->pass->arena, char, length + 1);
    char *end = stpcpy(text, log);
    for (size_t i = 0; i < executable->warnings.count; i++)
        end = stpcpy(end, executable->warnings.items[i]);
    return text;
}

/* `list` names one of LLVM's arrays of priorities and functions. */
static void add_listed_kernels(struct executable *executable, const char *list, uint32_t flags)
{
    LLVMValueRef variable = LLVMGetNamedGlobal(executable->pass->module, list);
    LLVMValueRef entries = variable ? LLVMGetInitializer(variable) : NULL;
    for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef function = LLVMIsAFunction(LLVMGetAggregateElement(LLVMGetOperand(entries, i), 1));
        if (function)
            add_kernel(executable, function, flags | KERNEL_HIDDEN);
    }
}

struct program_description executable_finish(struct pass *pass, const char **log)
{
    struct executable executable = {.pass = pass, .obstacles = {.pass = pass}, .graph = {.pass = pass}};
    drop_exit_handlers(pass);
    drop_lists_of_used(pass);
    bridge_resolve_aliases(pass->module);
    routines_lower(pass);
    lower_function_pointers(pass);
    divide_variables(&executable);
    add_listed_kernels(&executable, "llvm.global_ctors", KERNEL_CONSTRUCTOR);
    add_listed_kernels(&executable, "llvm.global_dtors", KERNEL_DESTRUCTOR);
    add_kernels(&executable);
    if (!pass->error)
        *log = with_warnings(&executable, *log);
    struct program_description description = {
        .kernel_count = (uint32_t)executable.kernels.count,
        .kernels = executable.kernels.items,
        .variable_count = (uint32_t)executable.variables.count,
        .variables = executable.variables.items,
    };
    fpga_describe_channels(pass, &description);
    return description;
}
