/*
 * A cycle of calls normally runs on a stack (call_stack.c), at a size that is linear in its own. But there work-items
 * that took different ways do not meet again, as a sub-group function needs. So a cycle that reaches one is unrolled
 * into a tree, with a copy of a function for each chain of calls that leads to it without recursion.
 */
#include "compiler/frontend/cycle.h"

#include <string.h>

#include "abi/kernel.h"
#include "bridge/support.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"
#include "compiler/library/library.h"
#include "compiler/spirv/spirv.h"

/* The tree of n functions that may all call each other has n! leaves. */
enum { MAX_TREE_INSTRUCTIONS = 50000 };

static LLVMValueRef text_constant(struct pass *pass, const char *text)
{
    LLVMValueRef value = LLVMConstStringInContext2(pass->context, text, strlen(text), false);
    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(pass->module, LLVMTypeOf(value), "text", SPACE_CONSTANT);
    LLVMSetInitializer(variable, value);
    LLVMSetGlobalConstant(variable, true);
    LLVMSetLinkage(variable, LLVMPrivateLinkage);
    return variable;
}

void emit_failed_call(struct pass *pass, const char *cause)
{
    LLVMValueRef arguments[4] = {text_constant(pass, cause)};
    for (int d = 0; d < 3; d++) {
        LLVMValueRef dimension = constant_i32(pass, d);
        arguments[1 + d] = ir_call(pass, "cl.get_global_id.uint", integer_type(pass, 64), &dimension, 1);
    }
    ir_call(pass, "__refuse_call", LLVMVoidTypeInContext(pass->context), arguments, ARRAY_LEN(arguments));
}

void emit_function_end(struct pass *pass, LLVMValueRef value)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(current_function(pass)));
    if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(pass->builder);
    else
        LLVMBuildRet(pass->builder, value ? value : LLVMGetUndef(result));
}

static LLVMValueRef called_function(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

/* NULL also for a variadic call or one with other types, which obstacles.c judges. */
static LLVMValueRef exact_callee(LLVMValueRef value)
{
    LLVMValueRef callee = called_function(value);
    if (!callee || LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(value))
        return NULL;
    return LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)) ? NULL : callee;
}

static LLVMValueRef function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef cycle_callee(const struct cycle *cycle, LLVMValueRef instruction)
{
    return exact_callee(instruction) ? map_get(&cycle->is_member, exact_callee(instruction)) : NULL;
}

static void find_callers(struct pass *pass, LLVMValueRef function, struct map *callers)
{
    FOR_USES (use, function) {
        if (exact_callee(LLVMGetUser(use)) != function)
            continue;
        LLVMValueRef caller = function_of(LLVMGetUser(use));
        if (!map_get(callers, caller)) {
            map_put(pass->arena, callers, caller, caller);
            find_callers(pass, caller, callers);
        }
    }
}

static void find_members(struct cycle *cycle, LLVMValueRef function, const struct map *callers)
{
    if (!map_get(callers, function) || map_get(&cycle->is_member, function))
        return;
    map_put(cycle->pass->arena, &cycle->is_member, function, function);
    LIST_PUSH(cycle->pass->arena, cycle->functions, function);
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        if (exact_callee(instruction))
            find_members(cycle, exact_callee(instruction), callers);
}

/* A barrier of the work-group waits for its work-items itself. */
static bool needs_lockstep(struct pass *pass, LLVMValueRef function, struct map *visited)
{
    if (map_get(visited, function))
        return false;
    map_put(pass->arena, visited, function, function);
    if (LLVMIsDeclaration(function))
        return (library_traits(pass->arena, ir_name(function)) & KERNEL_COOPERATES) &&
               !ir_name_starts(function, "cl.barrier.") && !ir_name_starts(function, "cl.work_group_barrier.") &&
               !ir_name_starts(function, "cl.get_");
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        if (called_function(instruction) && needs_lockstep(pass, called_function(instruction), visited))
            return true;
    return false;
}

/* The functions that are active, from the innermost outwards. */
struct chain {
    LLVMValueRef function;
    const struct chain *outer;
};

static bool is_in_chain(const struct chain *chain, LLVMValueRef function)
{
    for (; chain; chain = chain->outer)
        if (chain->function == function)
            return true;
    return false;
}

static LLVMValueRef add_failing_function(struct pass *pass, LLVMValueRef model)
{
    LLVMValueRef function = LLVMAddFunction(pass->module, "recursive.call", LLVMGlobalGetValueType(model));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(model));
    LLVMPositionBuilderAtEnd(pass->builder, LLVMAppendBasicBlockInContext(pass->context, function, ""));
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    emit_failed_call(pass, "the call is recursive");
    emit_function_end(pass, NULL);
    return function;
}

struct tree {
    const struct cycle *cycle;
    struct map failing; /* by the function that would be called recursively */
    size_t instructions;
};

static LLVMValueRef unroll(struct tree *tree, LLVMValueRef function, const struct chain *outer)
{
    struct pass *pass = tree->cycle->pass;
    if (is_in_chain(outer, function) && !map_get(tree->cycle->is_chooser, function)) {
        if (!map_get(&tree->failing, function))
            map_put(pass->arena, &tree->failing, function, add_failing_function(pass, function));
        return map_get(&tree->failing, function);
    }
    LLVMValueRef copy = bridge_clone_function(function);
    LLVMSetLinkage(copy, LLVMInternalLinkage);
    FOR_FUNCTION_INSTRUCTIONS (instruction, copy) {
        LLVMValueRef callee = cycle_callee(tree->cycle, instruction);
        if (++tree->instructions <= MAX_TREE_INSTRUCTIONS && callee)
            ir_set_callee(instruction, unroll(tree, callee, &(struct chain){function, outer}));
    }
    return copy;
}

/* The kernels that reach one of the functions are refused. */
static void refuse(const struct cycle *cycle)
{
    const char *reason = arena_format(cycle->pass->arena,
                                      "functions that may call each other through pointers use a sub-group or "
                                      "work-group function, and pass the limit of %d instructions once unrolled",
                                      MAX_TREE_INSTRUCTIONS);
    for (size_t i = 0; i < cycle->functions.count; i++)
        LLVMAddTargetDependentFunctionAttr(cycle->functions.items[i], SPIRV_UNREADABLE_ATTRIBUTE, reason);
}

static bool runs_outside(const struct cycle *cycle, LLVMValueRef function)
{
    return ir_is_kernel(function) || !map_get(&cycle->is_member, function);
}

static void unroll_into_tree(const struct cycle *cycle)
{
    struct pass *pass = cycle->pass;
    LIST(LLVMValueRef) entries = {0};
    for (size_t i = 0; i < cycle->functions.count; i++)
        FOR_USES (use, cycle->functions.items[i])
            if (cycle_callee(cycle, LLVMGetUser(use)) && runs_outside(cycle, function_of(LLVMGetUser(use))))
                LIST_PUSH(pass->arena, entries, LLVMGetUser(use));

    struct tree tree = {cycle};
    struct map roots = {0};
    for (size_t i = 0; i < entries.count; i++) {
        LLVMValueRef function = LLVMGetCalledValue(entries.items[i]);
        if (!map_get(&roots, function))
            map_put(pass->arena, &roots, function, unroll(&tree, function, NULL));
    }
    if (tree.instructions > MAX_TREE_INSTRUCTIONS)
        refuse(cycle);
    else
        for (size_t i = 0; i < entries.count; i++)
            ir_set_callee(entries.items[i], map_get(&roots, LLVMGetCalledValue(entries.items[i])));
    /* Only the copies run, and the cycle's other choosers must not find it again. */
    for (size_t i = 0; i < cycle->functions.count; i++)
        if (map_get(cycle->is_chooser, cycle->functions.items[i]))
            bridge_empty_function(cycle->functions.items[i]);
}

void cycle_break(struct pass *pass, LLVMValueRef chooser, const struct map *is_chooser)
{
    struct cycle cycle = {.pass = pass, .is_chooser = is_chooser};
    struct map callers = {0}, visited = {0};
    find_callers(pass, chooser, &callers);
    find_members(&cycle, chooser, &callers);
    if (!cycle.functions.count)
        return;
    if (needs_lockstep(pass, chooser, &visited))
        unroll_into_tree(&cycle);
    else
        cycle_run_on_stack(&cycle);
}
