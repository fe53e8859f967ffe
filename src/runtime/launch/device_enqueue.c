#include "runtime/launch/device_enqueue.h"

#include <stdlib.h>
#include <string.h>

#include "os/mapping.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/launch/launch.h"
#include "runtime/launch/run.h"
#include "runtime/launch/task.h"
#include "runtime/program/module.h"
#include "runtime/queue.h"

/* Clang's ndrange_t. */
struct ndrange {
    cl_uint dimensions;
    size_t offset[3];
    size_t global_size[3];
    size_t local_size[3]; /* zeros if none was given */
};

/* The start of a block literal, which the captured variables follow. */
struct literal {
    uint32_t size;
    uint32_t alignment;
};

struct block {
    const char *name;
    const struct literal *literal;
    cl_uint local_count;
    const size_t *local_sizes;
};

static struct compiled_kernel *find_kernel(const struct kernel_launch *launch, const char *name)
{
    const struct module *module = task_origin_of(launch_task(launch)).module;
    uint32_t index = 0;
    /* The compiler took the name from this very program. */
    while (strcmp(module->description->kernels[index].name, name) != 0)
        index++;
    return &module->kernels[index];
}

static KERNEL_CALL cl_command_queue default_queue(const struct kernel_launch *launch)
{
    cl_command_queue host_queue = task_origin_of(launch_task(launch)).queue;
    cl_context context = host_queue->object.context;
    os_lock(&context->lock);
    cl_command_queue queue = *context_device_queue(context, host_queue->device);
    os_unlock(&context->lock);
    return queue;
}

static cl_int check_request(cl_command_queue queue, struct task_events events)
{
    if (!object_is(queue, OBJECT_QUEUE) || !(queue->flags & CL_QUEUE_ON_DEVICE))
        return fail(CL_INVALID_DEVICE_QUEUE, "a kernel enqueues, but not to a device queue; is there a default one?");
    if ((events.wait_count == 0) != (events.wait_list == NULL))
        return fail(CL_INVALID_EVENT_WAIT_LIST, "a kernel enqueues with only one of a wait list and its length");
    for (cl_uint i = 0; i < events.wait_count; i++) {
        if (!task_is_valid(events.wait_list[i]))
            return fail(CL_INVALID_EVENT_WAIT_LIST, "a kernel enqueues with a wait list whose entry %u is no event", i);
    }
    return CL_SUCCESS;
}

static cl_int check_block(const struct compiled_kernel *kernel, const struct block *block,
                          const struct ndrange *ndrange)
{
    if (ndrange->dimensions < 1 || ndrange->dimensions > 3)
        return fail(CL_INVALID_WORK_DIMENSION, "the range of %s has %u dimensions", block->name, ndrange->dimensions);
    if (kernel->description->argument_count != 1 + block->local_count)
        return fail(CL_INVALID_KERNEL_ARGS, "%s is given the wrong number of local sizes", block->name);
    for (cl_uint i = 0; i < block->local_count; i++) {
        if (block->local_sizes[i] == 0)
            return fail(CL_INVALID_ARG_SIZE, "the size of local argument %u of %s is 0", i, block->name);
    }
    return CL_SUCCESS;
}

static struct range range_of(const struct ndrange *ndrange)
{
    const size_t *local_size = ndrange->local_size[0] ? ndrange->local_size : NULL;
    return (struct range){ndrange->dimensions, ndrange->offset, ndrange->global_size, local_size};
}

/* The kernel of a block takes the literal and then the `local` pointers. */
static cl_int create_launch(struct compiled_kernel *kernel, const struct block *block, const struct ndrange *ndrange,
                            cl_device_id device, struct command **command)
{
    size_t count = kernel->description->argument_count;
    struct binding *bindings = calloc(1, count * sizeof *bindings + kernel->description->argument_bytes);
    if (!bindings)
        return fail_out_of_memory();
    struct arguments arguments = {bindings, (uint8_t *)&bindings[count]};
    memcpy(arguments.block, (const void *)&block->literal, sizeof(void *));
    bindings[0] = (struct binding){.start = (uintptr_t)block->literal, .size = block->literal->size, .is_set = true};
    for (cl_uint i = 0; i < block->local_count; i++)
        bindings[1 + i] = (struct binding){.size = block->local_sizes[i], .is_set = true};

    struct range range = range_of(ndrange);
    cl_int error = launch_create(kernel, arguments, &range, device, command);
    free(bindings);
    return error;
}

static cl_int enqueue_block(const struct kernel_launch *launch, struct block block, const struct ndrange *ndrange,
                            struct task_events events)
{
    struct compiled_kernel *kernel = find_kernel(launch, block.name);
    cl_int error = check_block(kernel, &block, ndrange);
    if (error)
        return error;

    void *literal = os_aligned_alloc(KERNEL_MEMORY_ALIGNMENT, block.literal->size);
    if (!literal)
        return fail_out_of_memory();
    block.literal = memcpy(literal, block.literal, block.literal->size);

    struct task *parent = launch_task(launch);
    struct command *command;
    error = create_launch(kernel, &block, ndrange, task_origin_of(parent).queue->device, &command);
    if (error) {
        os_aligned_free(literal);
        return error;
    }
    return task_enqueue(parent, command, literal, events);
}

static KERNEL_CALL bool enqueue_kernel(const struct kernel_launch *launch, cl_command_queue queue,
                                       const struct ndrange *ndrange, cl_uint wait_count, struct task *const *wait_list,
                                       struct task **event, const char *name, const struct literal *literal,
                                       cl_uint local_count, const size_t *local_sizes)
{
    struct task_events events = {wait_count, wait_list, event};
    struct block block = {name, literal, local_count, local_sizes};
    return check_request(queue, events) == CL_SUCCESS && enqueue_block(launch, block, ndrange, events) == CL_SUCCESS;
}

static KERNEL_CALL bool enqueue_marker(const struct kernel_launch *launch, cl_command_queue queue, cl_uint wait_count,
                                       struct task *const *wait_list, struct task **event)
{
    struct task_events events = {wait_count, wait_list, event};
    if (wait_count == 0) {
        error_report(CL_INVALID_EVENT_WAIT_LIST, "a kernel enqueues a marker without a wait list");
        return false;
    }
    return check_request(queue, events) == CL_SUCCESS &&
           task_enqueue(launch_task(launch), NULL, NULL, events) == CL_SUCCESS;
}

static KERNEL_CALL struct task *create_user_event(const struct kernel_launch *launch)
{
    return task_create_user_event(launch_task(launch));
}

/* The size of the groups of `ndrange`, or without one the largest size. */
static KERNEL_CALL cl_uint block_group_size(const struct kernel_launch *launch, const char *name,
                                            const struct ndrange *ndrange)
{
    const struct compiled_kernel *kernel = find_kernel(launch, name);
    if (!ndrange)
        return (cl_uint)kernel->plan.max_group_size;

    struct range range = range_of(ndrange);
    struct kernel_launch child;
    if (range_resolve(kernel, &range, &child) != CL_SUCCESS || range_item_count(&child) == 0)
        return 0;
    if (child.local_size[0] == 0) {
        struct plan_request plan = kernel->plan;
        plan.thread_count = task_origin_of(launch_task(launch)).queue->device->compute_units;
        plan_local_size(&plan, child.global_size, child.local_size);
    }
    return (cl_uint)(child.local_size[0] * child.local_size[1] * child.local_size[2]);
}

static KERNEL_CALL cl_uint block_sub_group_size(const struct kernel_launch *launch, const char *name)
{
    return find_kernel(launch, name)->plan.sub_group_size;
}

const struct host_symbol device_queue_host_symbols[] = {
    HOST_SYMBOL("__weft_host_default_queue", default_queue),
    HOST_SYMBOL("__weft_host_enqueue_kernel", enqueue_kernel),
    HOST_SYMBOL("__weft_host_enqueue_marker", enqueue_marker),
    HOST_SYMBOL("__weft_host_block_group_size", block_group_size),
    HOST_SYMBOL("__weft_host_block_sub_group_size", block_sub_group_size),
    HOST_SYMBOL("__weft_host_create_user_event", create_user_event),
    HOST_SYMBOL("__weft_host_is_valid_event", task_is_valid),
    HOST_SYMBOL("__weft_host_retain_event", task_retain),
    HOST_SYMBOL("__weft_host_release_event", task_release),
    HOST_SYMBOL("__weft_host_set_user_event_status", task_set_status),
    HOST_SYMBOL("__weft_host_capture_event_times", task_capture_times),
    {NULL, NULL},
};
