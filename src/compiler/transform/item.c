#include "compiler/transform/item.h"

#include <string.h>

#include "abi/image.h"
#include "abi/kernel.h"
#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/inline.h"

static const struct query {
    const char *primitive;
    enum item_parameter parameter;
} queries[] = {
    {"global_id_", ITEM_GLOBAL_ID},
    {"group_id_", ITEM_GROUP_ID},
    {"global_size_", ITEM_GLOBAL_SIZE},
    {"global_offset_", ITEM_GLOBAL_OFFSET},
    {"group_count_", ITEM_GROUP_COUNT},
    {"local_id_", ITEM_LOCAL_ID},
    {"local_size_", ITEM_LOCAL_SIZE},
    {"enqueued_local_size_", ITEM_ENQUEUED_LOCAL_SIZE},
    {"local_linear_id", ITEM_LINEAR_ID},
    {"work_dim", ITEM_WORK_DIM},
    {"lane_id", ITEM_LANE_ID},
    {"lane_count", ITEM_LANE_COUNT},
    {"launch", ITEM_LAUNCH},
};

static void promise_range(const struct item *item, enum item_parameter which, uint64_t low, uint64_t end)
{
    if (LLVMGetIntTypeWidth(item_parameter_type(item->pass, which)) != 32)
        return;
    unsigned kind = LLVMGetEnumAttributeKindForName("range", strlen("range"));
    LLVMAddAttributeAtIndex(item->function, item_argument_count(item->function) + which + 1,
                            LLVMCreateConstantRangeAttribute(item->pass->context, kind, 32, &low, &end));
}

static void promise_ids(const struct item *item, int d, uint64_t end)
{
    uint32_t size = item->pass->variant.local_size[d];
    promise_range(item, ITEM_GLOBAL_ID + d, 0, end);
    promise_range(item, ITEM_GROUP_ID + d, 0, size ? (end - 1) / size + 1 : end);
}

static void promise_ranges(const struct item *item)
{
    const uint32_t *size = item->pass->variant.local_size;
    for (int d = 0; d < 3; d++) {
        promise_ids(item, d, VARIANT_NARROW_ID_LIMIT);
        promise_range(item, ITEM_GLOBAL_OFFSET + d, 0, VARIANT_NARROW_ID_LIMIT);
        promise_range(item, ITEM_GLOBAL_SIZE + d, 1, VARIANT_NARROW_ID_LIMIT);
        promise_range(item, ITEM_GROUP_COUNT + d, 1,
                      size[d] ? VARIANT_NARROW_ID_LIMIT / size[d] + 1 : VARIANT_NARROW_ID_LIMIT);
        promise_range(item, ITEM_LOCAL_ID + d, 0, size[d] ? size[d] : LOCAL_SIZE_LIMIT);
        promise_range(item, ITEM_LOCAL_SIZE + d, 1, LOCAL_SIZE_LIMIT);
        promise_range(item, ITEM_ENQUEUED_LOCAL_SIZE + d, 1, LOCAL_SIZE_LIMIT);
    }
    uint64_t items = variant_group_items(&item->pass->variant);
    promise_range(item, ITEM_LINEAR_ID, 0, items ? items : LOCAL_SIZE_LIMIT);
    promise_range(item, ITEM_WORK_DIM, 1, 4);
    promise_range(item, ITEM_LANE_ID, 0, item->pass->variant.width ? item->pass->variant.width : KERNEL_MAX_WIDTH);
    promise_range(item, ITEM_LANE_COUNT, 1, KERNEL_MAX_WIDTH + 1);
}

/* No other pass sees these ranges. InstCombine would use them to turn index arithmetic into operations on bits. */
void settle_id_tests(const struct item *item)
{
    for (int d = 0; d < 3; d++)
        if (item->pass->variant.global_size[d])
            promise_ids(item, d, item->pass->variant.global_size[d]);
    pass_run_llvm(item->pass, item->function, "sccp");
    promise_ranges(item);
}

static LLVMValueRef answer(const struct item *item, LLVMValueRef call, enum item_parameter which)
{
    const struct pass *pass = item->pass;
    int64_t constant;
    if (is_constant_parameter(pass, &item->strategy->geometry, which, &constant))
        return constant_i64(pass, constant);
    int d = (int)which % 3;
    uint64_t size = pass->variant.global_size[d];
    if (size && (which - d == ITEM_GLOBAL_SIZE || which - d == ITEM_GLOBAL_OFFSET))
        return constant_i64(pass, which - d == ITEM_GLOBAL_SIZE ? (int64_t)size : 0);
    LLVMValueRef parameter = item_parameter(item->function, which);
    if (LLVMTypeOf(parameter) == LLVMTypeOf(call))
        return parameter;
    LLVMValueRef wide = LLVMBuildZExt(pass->builder, parameter, LLVMTypeOf(call), "");
    LLVMSetNNeg(wide, true);
    return wide;
}

static void replace_query(const struct item *item, LLVMValueRef call)
{
    const char *name = primitive_name(LLVMGetCalledValue(call));
    for (size_t i = 0; i < ARRAY_LEN(queries); i++) {
        size_t length = strlen(queries[i].primitive);
        if (strncmp(name, queries[i].primitive, length) != 0)
            continue;
        int dimension = queries[i].parameter < ITEM_LINEAR_ID ? name[length] - '0' : 0;
        LLVMPositionBuilderBefore(item->pass->builder, call);
        replace_instruction(call, answer(item, call, queries[i].parameter + dimension));
        return;
    }
}

static void return_at(const struct pass *pass, LLVMValueRef call)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
    bridge_split_block(call);
    LLVMInstructionEraseFromParent(call);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    LLVMPositionBuilderAtEnd(pass->builder, block);
    LLVMBuildRetVoid(pass->builder);
}

static void bind_primitives(const struct item *item)
{
    LIST(LLVMValueRef) exits = {0};
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function) {
        if (calls_primitive(instruction, "exit"))
            LIST_PUSH(item->pass->arena, exits, instruction);
        else if (calls_primitive(instruction, ""))
            replace_query(item, instruction);
    }
    for (size_t i = 0; i < exits.count; i++)
        return_at(item->pass, exits.items[i]);
}

/* LLVM takes `noalias` to mean that no other work-item touches the memory, even across a barrier or under a lock. */
static bool exchanges_data(const struct pass *pass)
{
    if (pass->traits & KERNEL_SYNCHRONIZES)
        return true;
    FOR_FUNCTIONS (function, pass->module) {
        const char *name = primitive_name(function);
        if (name && LLVMGetFirstUse(function) && (strstr(name, "barrier") || strstr(name, "lanes_")))
            return true;
    }
    return false;
}

/* A blended store may run past the end of one `local` argument into the next, so those must pass for one object. */
static bool is_own_object(const struct item *item, LLVMValueRef kernel, unsigned index)
{
    if (!is_local_argument(kernel, index))
        return has_attribute(kernel, index + 1, "noalias") || (item->pass->variant.flags & VARIANT_DISJOINT_ARGUMENTS);
    for (unsigned other = 0; other < item_argument_count(item->function); other++)
        if (other != index && is_local_argument(kernel, other))
            return false;
    return true;
}

static void describe_arguments(const struct item *item, LLVMValueRef kernel)
{
    const struct pass *pass = item->pass;
    bool is_isolated = !exchanges_data(pass);
    for (unsigned i = 0; i < item_argument_count(item->function); i++) {
        if (!is_kind(LLVMTypeOf(LLVMGetParam(kernel, i)), LLVMPointerTypeKind))
            continue;
        bool is_image = has_string_attribute(kernel, i + 1, ITEM_IMAGE_ATTRIBUTE);
        bool is_constant = is_image || has_attribute(kernel, i + 1, "byval");
        if (is_image) {
            add_attribute(pass, item->function, i + 1, "dereferenceable", sizeof(struct image_view));
            add_attribute(pass, item->function, i + 1, "align", _Alignof(struct image_view));
        }
        if (is_constant)
            add_attribute(pass, item->function, i + 1, "readonly", 0);
        if (is_local_argument(kernel, i)) {
            add_string_attribute(pass, item->function, i + 1, LOCAL_MEMORY_ATTRIBUTE);
            add_string_attribute(pass, item->function, i + 1, ITEM_OWNED_ATTRIBUTE);
        }
        if (is_constant || (is_isolated && is_own_object(item, kernel, i)))
            add_attribute(pass, item->function, i + 1, "noalias", 0);
    }
    for (unsigned which = ITEM_LOCAL_VARIABLES; which <= ITEM_RECORD; which++) {
        add_string_attribute(pass, item->function, item_argument_count(item->function) + which + 1,
                             ITEM_OWNED_ATTRIBUTE);
        if (is_isolated)
            add_attribute(pass, item->function, item_argument_count(item->function) + which + 1, "noalias", 0);
    }
    FOR_FUNCTIONS (function, pass->module)
        for (unsigned i = 0;
             function != item->function && !LLVMIsDeclaration(function) && i < LLVMCountParams(function); i++)
            remove_attribute(function, i + 1, "noalias");
}

static void call_kernel(const struct item *item, LLVMValueRef kernel)
{
    const struct pass *pass = item->pass;
    LLVMValueRef *arguments = ARENA_NEW(pass->arena, LLVMValueRef, LLVMCountParams(item->function));
    LLVMGetParams(item->function, arguments);
    for (unsigned i = 0; i < pass->variant.pinned_count && i < VARIANT_MAX_PINNED; i++) {
        struct pinned_argument pinned = pass->variant.pinned[i];
        if (pinned.index < item_argument_count(item->function) &&
            is_kind(LLVMTypeOf(arguments[pinned.index]), LLVMIntegerTypeKind))
            arguments[pinned.index] = constant_of(LLVMTypeOf(arguments[pinned.index]), (int64_t)pinned.value);
    }
    remove_attribute(kernel, LLVMAttributeFunctionIndex, "noinline");
    LLVMBuildCall2(pass->builder, LLVMGlobalGetValueType(kernel), kernel, arguments,
                   item_argument_count(item->function), "");
    LLVMBuildRetVoid(pass->builder);
}

static void name_parameters(const struct item *item)
{
    for (size_t i = 0; i < ARRAY_LEN(queries); i++) {
        for (int d = 0; d < (queries[i].parameter < ITEM_LINEAR_ID ? 3 : 1); d++) {
            const char *name = queries[i].primitive;
            if (queries[i].parameter < ITEM_LINEAR_ID)
                name = arena_format(item->pass->arena, "%s%d", name, d);
            LLVMSetValueName2(item_parameter(item->function, queries[i].parameter + d), name, strlen(name));
        }
    }
}

static void make_item(struct pass *pass)
{
    LLVMValueRef kernel = find_kernel(pass);
    if (!kernel) {
        PASS_FAIL(pass, "the module has no kernel");
        return;
    }
    unsigned count = LLVMCountParams(kernel) + ITEM_PARAMETER_COUNT;
    LLVMTypeRef *types = ARENA_NEW(pass->arena, LLVMTypeRef, count);
    LLVMGetParamTypes(LLVMGlobalGetValueType(kernel), types);
    for (unsigned which = 0; which < ITEM_PARAMETER_COUNT; which++)
        types[LLVMCountParams(kernel) + which] = item_parameter_type(pass, which);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(pass->context), types, count, false);
    const struct item item = {pass, add_function(pass, ITEM_NAME, type, kernel), pass->strategy};
    add_attribute(pass, item.function, LLVMAttributeFunctionIndex, "convergent", 0);
    name_parameters(&item);
    promise_ranges(&item);
    describe_arguments(&item, kernel);
    call_kernel(&item, kernel);
    limit_inlining(pass, item.function, item.strategy->tier->max_inlining_growth);
    inline_calls(pass, item.function, INLINE_STRUCTURE);
    bind_primitives(&item);
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
}

NAMED_PASS(make_item, .on_module = make_item);
