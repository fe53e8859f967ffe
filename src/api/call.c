#include "api/call.h"

static const struct {
    cl_int code;
    const char *noun;
} kinds[] = {
    [OBJECT_PLATFORM] = {CL_INVALID_PLATFORM, "platform"},
    [OBJECT_DEVICE] = {CL_INVALID_DEVICE, "device"},
    [OBJECT_CONTEXT] = {CL_INVALID_CONTEXT, "context"},
    [OBJECT_QUEUE] = {CL_INVALID_COMMAND_QUEUE, "command queue"},
    [OBJECT_EVENT] = {CL_INVALID_EVENT, "event"},
    [OBJECT_MEMORY] = {CL_INVALID_MEM_OBJECT, "memory object"},
    [OBJECT_SAMPLER] = {CL_INVALID_SAMPLER, "sampler"},
    [OBJECT_PROGRAM] = {CL_INVALID_PROGRAM, "program"},
    [OBJECT_KERNEL] = {CL_INVALID_KERNEL, "kernel"},
    [OBJECT_COMMAND_BUFFER] = {CL_INVALID_COMMAND_BUFFER_KHR, "command buffer"},
    [OBJECT_MUTABLE_COMMAND] = {CL_INVALID_MUTABLE_COMMAND_KHR, "mutable command"},
};

cl_int api_invalid(enum object_kind kind, const char *argument)
{
    return fail(kinds[kind].code, "%s is not a valid %s", argument, kinds[kind].noun);
}

cl_int api_retain(void *handle, enum object_kind kind)
{
    if (!object_is(handle, kind))
        return api_invalid(kind, "the argument");
    object_retain(handle);
    return CL_SUCCESS;
}

cl_int api_release(void *handle, enum object_kind kind)
{
    if (!object_is(handle, kind))
        return api_invalid(kind, "the argument");
    if (!object_release(handle))
        return fail(kinds[kind].code, "the %s has been released more often than retained", kinds[kind].noun);
    return CL_SUCCESS;
}

cl_int api_check_events(cl_context context, cl_uint count, const cl_event *events, cl_int invalid)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!object_is(events[i], OBJECT_EVENT))
            return fail(invalid, "entry %u of the list of events is not a valid event", i);
        if (((const struct object *)events[i])->context != context)
            return fail(CL_INVALID_CONTEXT, "entry %u of the list of events belongs to another context", i);
    }
    return CL_SUCCESS;
}

cl_int api_check_host_queue(cl_command_queue queue)
{
    if (!object_is(queue, OBJECT_QUEUE))
        return api_invalid(OBJECT_QUEUE, "command_queue");
    if (queue->flags & CL_QUEUE_ON_DEVICE)
        return fail(CL_INVALID_COMMAND_QUEUE, "command_queue is an on-device queue");
    return CL_SUCCESS;
}

cl_int api_check_enqueue(const struct enqueue *request)
{
    cl_int error = api_check_host_queue(request->queue);
    if (error != CL_SUCCESS)
        return error;
    if (!request->wait_count != !request->wait_list)
        return fail(CL_INVALID_EVENT_WAIT_LIST, "num_events_in_wait_list is %u, but event_wait_list is %s",
                    request->wait_count, request->wait_list ? "not NULL" : "NULL");
    return api_check_events(request->queue->object.context, request->wait_count, request->wait_list,
                            CL_INVALID_EVENT_WAIT_LIST);
}
