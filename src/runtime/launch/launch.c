#include "runtime/launch/launch.h"

#include <inttypes.h>

#include "abi/program/options.h"
#include "runtime/check/check.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/launch/cost.h"
#include "runtime/launch/run.h"
#include "runtime/launch/task.h"
#include "runtime/program/baseline.h"
#include "runtime/queue.h"
#include "runtime/settings.h"
#include "runtime/tiering/tier_up.h"

enum { DEFAULT_PRIVATE_BYTES = 64 << 20 };

static cl_int run_launch(const struct command *command, cl_command_queue queue)
{
    const struct compiled_kernel *kernel = ((const struct launch *)command)->kernel;
    if (kernel->description->traits & KERNEL_ENQUEUES)
        return task_run_tree((struct task_origin){queue, kernel->module}, command);
    return launch_run_task(command, queue->device, NULL);
}

static void let_go(struct launch *launch)
{
    if (!launch->holds_module)
        return;
    launch->holds_module = false;
    module_release(launch->kernel->module);
    if (settings.checks)
        check_count_launch(-1);
}

static void finalize_launch(struct command *command)
{
    struct launch *launch = (struct launch *)command;
    for (uint32_t i = 0; i < launch->kernel->description->argument_count; i++)
        if (launch->bindings[i].object)
            object_drop(launch->bindings[i].object);
    let_go(launch);
}

static bool launch_may_touch(const struct command *command, struct span span)
{
    const struct launch *launch = (const struct launch *)command;
    const struct kernel_description *kernel = launch->kernel->description;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct binding *binding = &launch->bindings[i];
        if (binding->size == BINDING_SIZE_UNKNOWN ||
            (binding->start && spans_overlap((struct span){binding->start, binding->size}, span)))
            return true;
    }
    return kernel->traits & KERNEL_FOLLOWS_POINTERS;
}

static const struct command_class launch_class = {run_launch, finalize_launch, launch_may_touch};

static cl_int check_memory(const struct kernel_description *kernel, uint64_t local_argument_bytes)
{
    uint64_t limit = device_limits.local_memory_bytes;
    if (local_argument_bytes > limit || kernel->local_bytes > limit - local_argument_bytes)
        return fail(CL_OUT_OF_RESOURCES,
                    "kernel %s needs %" PRIu64 " bytes of local memory for variables and %" PRIu64
                    " for arguments, but the limit is %" PRIu64,
                    kernel->name, kernel->local_bytes, local_argument_bytes, limit);
    limit = settings.private_memory_bytes ? settings.private_memory_bytes : DEFAULT_PRIVATE_BYTES;
    if (kernel->private_bytes > limit)
        return fail(CL_OUT_OF_RESOURCES,
                    "kernel %s needs %" PRIu64 " bytes of private memory, but the limit is %" PRIu64, kernel->name,
                    kernel->private_bytes, limit);
    return CL_SUCCESS;
}

/* Also after a failure, every object that is bound is held. */
static cl_int copy_arguments(struct launch *launch, struct arguments arguments)
{
    const struct kernel_description *kernel = launch->kernel->description;
    cl_int error = CL_SUCCESS;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        launch->bindings[i] = arguments.bindings[i];
        if (arguments.bindings[i].object && !object_hold_if_alive(arguments.bindings[i].object)) {
            launch->bindings[i].object = NULL;
            error = fail(CL_INVALID_KERNEL_ARGS, "argument %u (%s) of kernel %s was released after it was set", i,
                         kernel->arguments[i].name, kernel->name);
        }
    }
    uint8_t *block = (uint8_t *)&launch->bindings[kernel->argument_count];
    block += -(uintptr_t)block % KERNEL_MEMORY_ALIGNMENT;
    if (kernel->argument_bytes)
        memcpy(block, arguments.block, kernel->argument_bytes);
    launch->range.arguments = block;
    launch->range.local_argument_bytes = arguments_place_local(kernel, launch->bindings, block);
    return error;
}

__attribute__((cold)) static cl_int fail_to_compile(const struct compiled_kernel *kernel)
{
    const char *name = kernel->description->name, *cause = module_last_log(kernel->module);
    /* A SYCL runtime does not ask for the log. */
    if (kernel->module->option_flags & OPTION_FROM_IL)
        log_warning("kernel %s: %s", name, cause);
    return fail(CL_OUT_OF_RESOURCES, "kernel %s: %s", name, cause);
}

static cl_int choose_code(struct launch *launch, cl_device_id device)
{
    struct compiled_kernel *kernel = launch->kernel;
    launch->plan = kernel->plan;
    if (launch->is_concurrent)
        launch->plan.traits |= KERNEL_SEES_GROUPS | KERNEL_COOPERATES; /* so that it keeps its groups */
    launch->plan.thread_count = device->compute_units;
    launch->plan.last_cache_bytes = device_limits.last_cache_bytes;
    if (kernel->module->variable_bytes < VARIANT_SMALL_OBJECT_BYTES &&
        arguments_are_small(kernel->description, launch->bindings))
        launch->plan.argument_flags = VARIANT_SMALL_OBJECTS;
    launch->plan.image_flags = arguments_image_flags(kernel->description, launch->bindings);
    plan_groups(&launch->plan, &launch->range);

    if (settings.specialize == SPECIALIZE_ALWAYS) {
        struct kernel_variant geometry = launch_hot_geometry(launch);
        launch->code = tier_force_hot(kernel, &geometry, &launch->range);
    } else {
        launch->code = baseline_for_launch(kernel, &launch->plan, &launch->range);
    }
    return launch->code ? CL_SUCCESS : fail_to_compile(kernel);
}

cl_int launch_create(struct compiled_kernel *kernel, struct arguments arguments, const struct range *range,
                     cl_device_id device, struct command **command)
{
    const struct kernel_description *description = kernel->description;
    struct kernel_launch resolved;
    cl_int error = range_resolve(kernel, range, &resolved);
    if (error)
        return error;
    if (!range_item_count(&resolved)) {
        *command = command_create_empty(CL_COMMAND_NDRANGE_KERNEL);
        return *command ? CL_SUCCESS : fail_out_of_memory();
    }

    size_t size = sizeof(struct launch) + description->argument_count * sizeof(struct binding) +
                  KERNEL_MEMORY_ALIGNMENT + description->argument_bytes;
    struct launch *launch = command_create(size, &launch_class, CL_COMMAND_NDRANGE_KERNEL);
    if (!launch)
        return fail_out_of_memory();
    module_retain(kernel->module);
    if (settings.checks)
        check_count_launch(1);
    launch->command.label = description->name;
    launch->kernel = kernel;
    launch->range = resolved;
    launch->holds_module = true;
    launch->is_concurrent = arguments.is_concurrent;

    error = copy_arguments(launch, arguments);
    if (!error)
        error = check_memory(description, launch->range.local_argument_bytes);
    if (!error)
        error = choose_code(launch, device);
    if (error) {
        command_release(&launch->command);
        return error;
    }
    cost_predict(launch);
    *command = &launch->command;
    return CL_SUCCESS;
}

struct compiled_kernel *launch_kernel(const struct command *command)
{
    return command->class == &launch_class ? ((const struct launch *)command)->kernel : NULL;
}

void launch_disown_module(struct command *command)
{
    let_go((struct launch *)command);
}

cl_int launch_alone(struct compiled_kernel *kernel)
{
    if (kernel->description->argument_count)
        return fail(CL_INVALID_KERNEL_ARGS, "kernel %s has arguments", kernel->description->name);
    if (kernel->description->traits & KERNEL_ENQUEUES)
        return fail(CL_INVALID_OPERATION, "%s uses a device queue outside of any command", kernel->description->name);
    struct command *command;
    struct range one_item = {.work_dim = 1, .global_size = &(size_t){1}};
    cl_int error = launch_create(kernel, (struct arguments){0}, &one_item, device_root(), &command);
    if (error)
        return error;
    error = launch_run_untiered((const struct launch *)command, device_root());
    command_release(command);
    return error;
}
