#include "compiler/transform/inline.h"

#include <math.h>
#include <string.h>

#include "bridge/ir.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/map.h"
#include "compiler/ir/module.h"
#include "compiler/ir/walk.h"

enum {
    MAX_STACK_BYTES = 4096,
    MIN_DEFERRED_SIZE = 24,
    /* Instructions in all copies of a `noinline` function that is inlined nonetheless. */
    MAX_UNWANTED_GROWTH = 2000,
    MAX_INLINED_INSTRUCTIONS = 20 * 1000 * 1000,
    /* A shorter function would lose too much to the call, and to arguments that are no longer constants. */
    MIN_CALLED_SIZE = 200,
    /* Most of a large built-in, such as an image read, folds away once it is inlined. */
    MAX_BUILT_IN_SIZE = 50,
};

#define CALLED_ATTRIBUTE "weft.called"

struct callee {
    unsigned size;
    /* With everything that it calls. */
    double full_size;
    unsigned call_count;
    /* It, or something that it calls, uses a primitive, synchronizes or has large arrays. */
    bool needs_item;
    bool has_effects;
    /* For limit_inlining(), under its choices so far. */
    double copies;
    double inlined_size;
    bool is_called;
};

struct inliner {
    struct pass *pass;
    struct map callees;
    LIST(LLVMValueRef) callees_first;
};

static LLVMValueRef defined_callee(LLVMValueRef instruction)
{
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

static bool is_cold(LLVMValueRef function)
{
    return has_attribute(function, LLVMAttributeFunctionIndex, "cold");
}

static bool names_local_variable(LLVMValueRef instruction)
{
    for (unsigned i = 0; i < input_count(instruction); i++) {
        LLVMValueRef input = LLVMGetOperand(instruction, i);
        if (!LLVMIsConstant(input) || !is_kind(LLVMTypeOf(input), LLVMPointerTypeKind))
            continue;
        if (is_local_variable(bridge_underlying_object(input)))
            return true;
    }
    return false;
}

static struct callee *describe(struct inliner *inliner, LLVMValueRef function)
{
    struct callee *facts = map_get(&inliner->callees, function);
    if (facts)
        return facts;
    facts = ARENA_NEW(inliner->pass->arena, struct callee, 1);
    map_put(inliner->pass->arena, &inliner->callees, function, facts);
    FOR_USES (use, function)
        facts->call_count++;
    FOR_FUNCTION_INSTRUCTIONS (instruction, function) {
        facts->size++;
        facts->full_size++;
        facts->needs_item |= names_local_variable(instruction);
        if (defined_callee(instruction)) {
            const struct callee *inner = describe(inliner, defined_callee(instruction));
            facts->full_size += is_cold(defined_callee(instruction)) ? 0 : inner->full_size;
            facts->needs_item |= inner->needs_item;
            facts->has_effects |= inner->has_effects && bridge_may_read_memory(instruction);
        } else if (LLVMIsAAllocaInst(instruction)) {
            facts->needs_item |=
                LLVMABISizeOfType(inliner->pass->layout, LLVMGetAllocatedType(instruction)) > MAX_STACK_BYTES;
            facts->has_effects = true;
        } else if (!is_rough_rsqrt(instruction)) {
            facts->needs_item |= calls_primitive(instruction, "") && !calls_primitive(instruction, "host_");
            facts->needs_item |= is_synchronizing(instruction);
            facts->has_effects |= bridge_may_read_memory(instruction) || bridge_may_write_memory(instruction);
        }
    }
    LIST_PUSH(inliner->pass->arena, inliner->callees_first, function);
    return facts;
}

static bool is_built_in(LLVMValueRef function)
{
    size_t length;
    return strncmp(LLVMGetValueName2(function, &length), "cl.", strlen("cl.")) == 0;
}

static void measure_copies(struct inliner *inliner)
{
    LLVMValueRef *functions = inliner->callees_first.items;
    for (size_t i = 0; i < inliner->callees_first.count; i++) {
        struct callee *facts = describe(inliner, functions[i]);
        facts->inlined_size = facts->size;
        facts->copies = i + 1 == inliner->callees_first.count ? 1 : 0;
        FOR_FUNCTION_INSTRUCTIONS (call, functions[i])
            if (defined_callee(call) && !describe(inliner, defined_callee(call))->is_called)
                facts->inlined_size += describe(inliner, defined_callee(call))->inlined_size;
        if (is_built_in(functions[i]))
            facts->inlined_size = fmin(facts->inlined_size, MAX_BUILT_IN_SIZE);
    }
    for (size_t i = inliner->callees_first.count; i--;) {
        struct callee *facts = describe(inliner, functions[i]);
        facts->copies = facts->is_called ? 1 : facts->copies;
        FOR_FUNCTION_INSTRUCTIONS (call, functions[i])
            if (defined_callee(call) && !is_built_in(functions[i]))
                describe(inliner, defined_callee(call))->copies += facts->copies;
    }
}

void limit_inlining(struct pass *pass, LLVMValueRef root, double max_growth)
{
    struct inliner inliner = {pass};
    if (describe(&inliner, root)->full_size <= max_growth)
        return;
    for (;;) {
        measure_copies(&inliner);
        LLVMValueRef best = NULL;
        double growth = 0, most_saved = 0;
        for (size_t i = 0; i < inliner.callees_first.count; i++) {
            LLVMValueRef function = inliner.callees_first.items[i];
            const struct callee *facts = describe(&inliner, function);
            double further_copies = fmax(0, facts->copies - 1);
            growth += further_copies * (is_built_in(function) ? facts->inlined_size : facts->size);
            if (!facts->needs_item && facts->inlined_size >= MIN_CALLED_SIZE &&
                further_copies * facts->inlined_size > most_saved) {
                most_saved = further_copies * facts->inlined_size;
                best = function;
            }
        }
        if (growth <= max_growth || !best)
            return;
        describe(&inliner, best)->is_called = true;
        add_string_attribute(pass, best, LLVMAttributeFunctionIndex, CALLED_ATTRIBUTE);
        pass_remark(pass, NULL, "%s stays a call: its copies would take too long to compile", ir_name(best));
    }
}

static bool stays_a_call(struct inliner *inliner, LLVMValueRef call, enum inlining how)
{
    LLVMValueRef function = defined_callee(call);
    const struct callee *callee = describe(inliner, function);
    if (callee->needs_item)
        return false;
    if (has_string_attribute(function, LLVMAttributeFunctionIndex, CALLED_ATTRIBUTE))
        return true;
    if (has_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
        return !has_attribute(function, LLVMAttributeFunctionIndex, "optnone") &&
               (is_cold(function) || inliner->pass->is_debugged ||
                callee->full_size * callee->call_count > MAX_UNWANTED_GROWTH);
    return how == INLINE_STRUCTURE && is_built_in(function) && callee->size >= MIN_DEFERRED_SIZE &&
           !callee->has_effects && !bridge_may_read_memory(call);
}

bool inline_calls(struct pass *pass, LLVMValueRef function, enum inlining how)
{
    struct inliner inliner = {pass};
    size_t added = 0;
    for (;;) {
        LIST(LLVMValueRef) calls = {0};
        FOR_FUNCTION_INSTRUCTIONS (instruction, function)
            if (defined_callee(instruction) && !stays_a_call(&inliner, instruction, how))
                LIST_PUSH(pass->arena, calls, instruction);
        if (!calls.count)
            return added != 0;
        /* Last first, so that splitting a long block moves few instructions each time. */
        while (calls.count) {
            LLVMValueRef call = calls.items[--calls.count];
            const char *name = callee_name(call);
            added += describe(&inliner, defined_callee(call))->size;
            if (added > MAX_INLINED_INSTRUCTIONS)
                PASS_FAIL(pass, "the kernel has over %d instructions once its calls are inlined",
                          MAX_INLINED_INSTRUCTIONS);
            else if (!bridge_inline_call(call))
                PASS_FAIL(pass, "a call to %s cannot be inlined", name);
            if (pass->error)
                return true;
        }
    }
}
