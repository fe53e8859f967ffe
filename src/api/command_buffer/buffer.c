/* The life of a command buffer. */
#include "api/call.h"
#include "api/command_buffer/record.h"
#include "api/info.h"
#include "runtime/device.h"

cl_int api_parse_bit_properties(const cl_properties *list, const struct bit_property known[2],
                                cl_properties copy[RECORDING_MAX_PROPERTIES], size_t *length)
{
    bool seen[2] = {false, false};
    size_t at = 0;
    for (; list && list[at]; at += 2) {
        size_t which = list[at] == known[1].name;
        if (list[at] != known[which].name || seen[which])
            return fail(CL_INVALID_VALUE, "property 0x%04llX is not supported, or is repeated",
                        (unsigned long long)list[at]);
        if (list[at + 1] & ~known[which].known_bits)
            return fail(CL_INVALID_VALUE, "the value of property 0x%04llX has unknown bits",
                        (unsigned long long)list[at]);
        seen[which] = true;
        *known[which].value = list[at + 1];
        copy[at] = list[at];
        copy[at + 1] = list[at + 1];
    }
    copy[at] = 0;
    *length = list ? at + 1 : 0;
    return CL_SUCCESS;
}

static cl_int check_queues(cl_uint num_queues, const cl_command_queue *queues)
{
    if (num_queues != 1 || !queues)
        return fail(CL_INVALID_VALUE, "queues must hold exactly one queue");
    cl_int error = api_check_host_queue(queues[0]);
    if (!error && !device_has_extension(queues[0]->device, "cl_khr_command_buffer"))
        return fail(CL_INVALID_OPERATION, "the device does not support cl_khr_command_buffer");
    return error;
}

cl_command_buffer_khr CL_API_CALL clCreateCommandBufferKHR(cl_uint num_queues, const cl_command_queue *queues,
                                                           const cl_command_buffer_properties_khr *properties,
                                                           cl_int *errcode_ret)
{
    API_CALL(num_queues && queues ? queues[0] : NULL);
    cl_int error = check_queues(num_queues, queues);
    if (error != CL_SUCCESS)
        return api_result(NULL, error, errcode_ret);
    cl_command_buffer_khr buffer = command_buffer_create(queues[0]);
    if (!buffer)
        return api_result(NULL, fail_out_of_memory(), errcode_ret);

    const struct bit_property known[] = {
        {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR,
         &buffer->flags},
        {CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR,
         &buffer->asserts},
    };
    error = api_parse_bit_properties(properties, known, buffer->properties, &buffer->property_length);
    if (error != CL_SUCCESS)
        object_release(buffer);
    return api_result(buffer, error, errcode_ret);
}

cl_int CL_API_CALL clRetainCommandBufferKHR(cl_command_buffer_khr command_buffer)
{
    API_CALL(command_buffer);
    return api_retain(command_buffer, OBJECT_COMMAND_BUFFER);
}

cl_int CL_API_CALL clReleaseCommandBufferKHR(cl_command_buffer_khr command_buffer)
{
    API_CALL(command_buffer);
    return api_release(command_buffer, OBJECT_COMMAND_BUFFER);
}

cl_int CL_API_CALL clFinalizeCommandBufferKHR(cl_command_buffer_khr command_buffer)
{
    API_CALL(command_buffer);
    if (!object_is(command_buffer, OBJECT_COMMAND_BUFFER))
        return api_invalid(OBJECT_COMMAND_BUFFER, "command_buffer");
    if (command_buffer->finalized)
        return fail(CL_INVALID_OPERATION, "command_buffer was finalized before");
    command_buffer->finalized = true;
    return CL_SUCCESS;
}

static cl_command_buffer_state_khr state_of(cl_command_buffer_khr buffer)
{
    if (!buffer->finalized)
        return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    return replay_is_complete(buffer->replay) ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                              : CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
}

static cl_int check_substitute(cl_command_buffer_khr buffer, cl_uint num_queues, const cl_command_queue *queues)
{
    cl_int error = check_queues(num_queues, queues);
    if (error != CL_SUCCESS)
        return error;
    if (queues[0]->object.context != buffer->object.context)
        return fail(CL_INVALID_CONTEXT, "queues[0] and command_buffer are of different contexts");
    if (queues[0]->device != buffer->queue->device)
        return fail(CL_INVALID_DEVICE, "queues[0] and command_buffer are for different devices");
    return CL_SUCCESS;
}

cl_int CL_API_CALL clEnqueueCommandBufferKHR(cl_uint num_queues, cl_command_queue *queues,
                                             cl_command_buffer_khr command_buffer, cl_uint num_events_in_wait_list,
                                             const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_buffer);
    if (!object_is(command_buffer, OBJECT_COMMAND_BUFFER))
        return api_invalid(OBJECT_COMMAND_BUFFER, "command_buffer");
    if (state_of(command_buffer) != CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)
        return fail(CL_INVALID_OPERATION, "command_buffer is not finalized, or a kernel in it lacks arguments");
    cl_int error = num_queues || queues ? check_substitute(command_buffer, num_queues, queues) : CL_SUCCESS;
    if (error != CL_SUCCESS)
        return error;
    struct enqueue request = {queues ? queues[0] : command_buffer->queue, num_events_in_wait_list, event_wait_list,
                              event, false};
    error = api_check_enqueue(&request);
    if (error != CL_SUCCESS)
        return error;
    command_retain(&command_buffer->replay->command);
    return queue_submit(&request, &command_buffer->replay->command);
}

cl_int CL_API_CALL clGetCommandBufferInfoKHR(cl_command_buffer_khr command_buffer,
                                             cl_command_buffer_info_khr param_name, size_t param_value_size,
                                             void *param_value, size_t *param_value_size_ret)
{
    API_CALL(command_buffer);
    if (!object_is(command_buffer, OBJECT_COMMAND_BUFFER))
        return api_invalid(OBJECT_COMMAND_BUFFER, "command_buffer");

    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return INFO_VALUE(out, cl_uint, 1);
    case CL_COMMAND_BUFFER_QUEUES_KHR: return INFO_VALUE(out, cl_command_queue, command_buffer->queue);
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return INFO_VALUE(out, cl_context, command_buffer->object.context);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return INFO_VALUE(out, cl_uint, object_reference_count(command_buffer));
    case CL_COMMAND_BUFFER_STATE_KHR: return INFO_VALUE(out, cl_command_buffer_state_khr, state_of(command_buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return info_bytes(out, command_buffer->properties, command_buffer->property_length * sizeof(cl_properties));
    default: return info_unknown(param_name);
    }
}
