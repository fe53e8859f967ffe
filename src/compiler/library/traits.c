#include "compiler/library/traits.h"

#include "abi/kernel.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

enum {
    IN_GROUP = KERNEL_SEES_GROUPS | KERNEL_COOPERATES,
    IN_SUB_GROUP = IN_GROUP | KERNEL_SEES_SUB_GROUPS,
    /* A child kernel gets pointers through its block. */
    ON_QUEUE = KERNEL_ENQUEUES | KERNEL_FOLLOWS_POINTERS,
};

/* Every primitive of builtins/primitives.h and of the host, by the start of its name. The first match counts. */
static const struct primitive {
    const char *prefix;
    uint32_t traits;
} primitives[] = {
    {"global_"},
    {"work_dim"},
    {"launch"},
    {"exit"},
    {"is_local"},
    {"is_private"},
    {"rsqrt_estimate"},
    {"local_", KERNEL_SEES_GROUPS},
    {"enqueued_local_size_", KERNEL_SEES_GROUPS},
    {"group_id_", KERNEL_SEES_GROUPS},
    {"group_count_", KERNEL_SEES_GROUPS},
    {"group_slot", IN_GROUP},
    {"barrier", IN_GROUP},
    {"lane_", IN_SUB_GROUP},
    {"lanes_", IN_SUB_GROUP},
    {"host_assert_fail", KERNEL_SEES_GROUPS},
    {"host_refuse_call"},
    {"host_is_concurrent"},
    {"host_wait_for_groups", IN_GROUP | KERNEL_SYNCHRONIZES},
    {"host_load_pixel"},
    {"host_store_pixel"},
    {"host_channel_", IN_GROUP | KERNEL_SYNCHRONIZES | KERNEL_USES_CHANNELS},
    {"host_pipe_", KERNEL_SYNCHRONIZES},
    {"host_block_", ON_QUEUE},
    {"host_capture_event_times", ON_QUEUE},
    {"host_create_user_event", ON_QUEUE},
    {"host_default_queue", ON_QUEUE},
    {"host_enqueue_", ON_QUEUE},
    {"host_is_valid_event", ON_QUEUE},
    {"host_release_event", ON_QUEUE},
    {"host_retain_event", ON_QUEUE},
    {"host_set_user_event_status", ON_QUEUE},
};

struct survey {
    struct pass *pass;
    struct builtin_traits found;
    /* It is a work-group function, which gives the same at any width unless it rounds. */
    bool has_group_slot;
    bool combines_floats;
    bool has_fence;
};

static uint32_t primitive_traits(struct pass *pass, LLVMValueRef call)
{
    for (const struct primitive *primitive = primitives; primitive < primitives + ARRAY_LEN(primitives); primitive++)
        if (calls_primitive(call, primitive->prefix))
            return primitive->traits;
    PASS_FAIL(pass, "library/traits.c does not list the primitive %s", callee_name(call));
    return 0;
}

static bool combines_floats(LLVMValueRef call)
{
    return !is_kind(LLVMTypeOf(call), LLVMIntegerTypeKind) &&
           (calls_primitive(call, "lanes_reduce_") || calls_primitive(call, "lanes_scan_") ||
            calls_primitive(call, "lanes_prescan_"));
}

static void survey_function(struct survey *survey, LLVMValueRef function)
{
    FOR_FUNCTION_INSTRUCTIONS (instruction, function) {
        LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
        if (LLVMIsAFenceInst(instruction))
            survey->has_fence = true;
        else if (is_synchronizing(instruction))
            survey->found.traits |= KERNEL_SYNCHRONIZES;
        if (!callee || LLVMGetIntrinsicID(callee))
            continue;
        if (primitive_name(callee)) {
            survey->found.traits |= primitive_traits(survey->pass, instruction);
            survey->has_group_slot |= calls_primitive(instruction, "group_slot");
            survey->combines_floats |= combines_floats(instruction);
        } else if (LLVMIsDeclaration(callee)) {
            LIST_PUSH(survey->pass->arena, survey->found.callees, callee);
        } else {
            survey_function(survey, callee);
        }
    }
}

struct builtin_traits builtin_traits_of(struct pass *pass, LLVMValueRef function)
{
    struct survey survey = {pass};
    survey_function(&survey, function);
    /* A barrier's fence matters only beside the atomic operations of the kernel, which give it the trait. */
    if (survey.has_fence && !(survey.found.traits & KERNEL_COOPERATES))
        survey.found.traits |= KERNEL_SYNCHRONIZES;
    /* Its volatile accesses are to the slot, which only its own thread sees. */
    if (survey.has_group_slot)
        survey.found.traits &= ~KERNEL_SYNCHRONIZES;
    /* The order of a floating-point sum follows the width, so a kernel with one keeps the width of a sub-group. */
    if (survey.has_group_slot && !survey.combines_floats)
        survey.found.traits &= ~KERNEL_SEES_SUB_GROUPS;
    return survey.found;
}
