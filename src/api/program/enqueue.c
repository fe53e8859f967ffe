/* Launches kernels. */
#include "api/call.h"
#include "api/program/commands.h"
#include "runtime/device.h"

cl_int api_check_kernel(cl_command_queue queue, cl_kernel kernel)
{
    if (!object_is(kernel, OBJECT_KERNEL))
        return api_invalid(OBJECT_KERNEL, "kernel");
    if (kernel->object.context != queue->object.context)
        return fail(CL_INVALID_CONTEXT, "kernel and command_queue are of different contexts");
    if (!program_runs_on(kernel->program, queue->device))
        return fail(CL_INVALID_PROGRAM_EXECUTABLE, "kernel was not built for the device of command_queue");
    return CL_SUCCESS;
}

static cl_int check_ready(cl_command_queue queue, cl_kernel kernel)
{
    cl_int error = api_check_kernel(queue, kernel);
    if (error || !kernel->unset_count)
        return error;
    const struct kernel_description *description = kernel->compiled->description;
    uint32_t index = 0;
    while (kernel->arguments.bindings[index].is_set)
        index++;
    return fail(CL_INVALID_KERNEL_ARGS, "argument %u (%s) of kernel %s is not set", index,
                description->arguments[index].name, description->name);
}

cl_int api_launch_command(cl_command_queue queue, cl_kernel kernel, const struct range *range, struct command **command)
{
    cl_int error = check_ready(queue, kernel);
    if (!error && kernel->arguments.is_concurrent)
        error = api_check_concurrent_range(queue, kernel, range);
    if (!error)
        error = queue->device->class->create_launch(kernel->compiled, kernel->arguments, range, queue->device, command);
    return error;
}

static cl_int enqueue_launch(const struct enqueue *request, cl_kernel kernel, const struct range *range,
                             cl_command_type type)
{
    struct command *command = NULL;
    cl_int error = api_check_enqueue(request);
    if (!error)
        error = api_launch_command(request->queue, kernel, range, &command);
    if (!command)
        return error;
    command->type = type;
    return queue_submit(request, command);
}

cl_int CL_API_CALL clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                          const size_t *global_work_offset, const size_t *global_work_size,
                                          const size_t *local_work_size, cl_uint num_events_in_wait_list,
                                          const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_queue);
    struct enqueue request = {command_queue, num_events_in_wait_list, event_wait_list, event, false};
    struct range range = {work_dim, global_work_offset, global_work_size, local_work_size};
    return enqueue_launch(&request, kernel, &range, CL_COMMAND_NDRANGE_KERNEL);
}

cl_int CL_API_CALL clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_queue);
    struct enqueue request = {command_queue, num_events_in_wait_list, event_wait_list, event, false};
    const size_t one = 1;
    return enqueue_launch(&request, kernel, &(struct range){1, NULL, &one, &one}, CL_COMMAND_TASK);
}

cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                                     const size_t *global_work_offset, const size_t *global_work_size,
                                                     size_t *suggested_local_work_size)
{
    API_CALL(command_queue);
    struct kernel_launch launch;
    cl_int error = api_check_enqueue(&(struct enqueue){.queue = command_queue});
    if (!error)
        error = check_ready(command_queue, kernel);
    if (error)
        return error;
    error =
        range_resolve(kernel->compiled, &(struct range){work_dim, global_work_offset, global_work_size, NULL}, &launch);
    if (error)
        return error;
    if (!range_item_count(&launch))
        return fail(CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is NULL or has a zero");
    if (!suggested_local_work_size)
        return fail(CL_INVALID_VALUE, "suggested_local_work_size is NULL");

    struct plan_request plan = kernel->compiled->plan;
    plan.thread_count = command_queue->device->compute_units;
    if (!launch.local_size[0])
        plan_local_size(&plan, launch.global_size, launch.local_size);
    for (cl_uint d = 0; d < work_dim; d++)
        suggested_local_work_size[d] = launch.local_size[d];
    return CL_SUCCESS;
}
