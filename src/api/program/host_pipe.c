#include "api/program/host_pipe.h"

#include <stdio.h>

#include "api/call.h"
#include "api/program/checks.h"
#include "runtime/fpga/commands.h"
#include "runtime/fpga/design.h"

struct host_transfer {
    const char *name;
    enum pipe_end end;
    void *packet;
    size_t size;
};

static cl_int submit(const struct enqueue *request, struct module *module, struct host_transfer transfer)
{
    if (!transfer.name || !transfer.packet)
        return fail(CL_INVALID_VALUE, "pipe_symbol or ptr is NULL");
    struct channel *channel = design_find_host_pipe(module, transfer.name);
    if (!channel)
        return fail(CL_INVALID_VALUE, "pipe_symbol: no kernel of the program uses a host pipe %s", transfer.name);
    if (transfer.size != channel->description->packet_bytes)
        return fail(CL_INVALID_VALUE, "size is %zu, but a packet has %u bytes", transfer.size,
                    channel->description->packet_bytes);
    return queue_submit(request, fpga_transfer_create(module, channel, transfer.end, transfer.packet));
}

static cl_int enqueue(const struct enqueue *request, cl_program program, struct host_transfer transfer)
{
    struct module *module = NULL;
    cl_int error = api_check_enqueue(request);
    if (!error)
        error = api_take_executable(program, &module);
    if (module && program->object.context != request->queue->object.context)
        error = fail(CL_INVALID_CONTEXT, "program and command_queue are of different contexts");
    else if (module)
        error = submit(request, module, transfer);
    module_release(module);
    return error;
}

cl_int CL_API_CALL clEnqueueReadHostPipeINTEL(cl_command_queue command_queue, cl_program program,
                                              const char *pipe_symbol, cl_bool blocking_read, void *ptr, size_t size,
                                              cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                              cl_event *event)
{
    API_CALL(command_queue);
    struct enqueue request = {command_queue, num_events_in_wait_list, event_wait_list, event, blocking_read};
    return enqueue(&request, program, (struct host_transfer){pipe_symbol, PIPE_READ, ptr, size});
}

cl_int CL_API_CALL clEnqueueWriteHostPipeINTEL(cl_command_queue command_queue, cl_program program,
                                               const char *pipe_symbol, cl_bool blocking_write, const void *ptr,
                                               size_t size, cl_uint num_events_in_wait_list,
                                               const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_queue);
    struct enqueue request = {command_queue, num_events_in_wait_list, event_wait_list, event, blocking_write};
    return enqueue(&request, program, (struct host_transfer){pipe_symbol, PIPE_WRITE, (void *)ptr, size});
}

static cl_int query(const struct program_description *program, cl_program_info name, struct info_out out)
{
    size_t count = 0, size = 0;
    for (uint32_t i = 0; i < program->channel_count; i++) {
        if (*program->channels[i].host_name) {
            count++;
            size += strlen(program->channels[i].host_name) + 1;
        }
    }
    if (name == CL_PROGRAM_NUM_HOST_PIPES_INTEL)
        return INFO_VALUE(out, size_t, count);
    if (!count)
        return info_string(out, "");
    cl_int error = info_reserve(out, size);
    size_t length = 0;
    for (uint32_t i = 0; !error && out.value && i < program->channel_count; i++)
        if (*program->channels[i].host_name)
            length += (size_t)snprintf((char *)out.value + length, size - length, length ? ";%s" : "%s",
                                       program->channels[i].host_name);
    return error;
}

cl_int program_pipe_query(cl_program program, cl_program_info name, struct info_out out)
{
    if (!device_has_extension(program->devices[0], CL_INTEL_PROGRAM_SCOPE_HOST_PIPE_EXTENSION_NAME))
        return info_unknown(name);
    struct module *module;
    cl_int error = api_take_executable(program, &module);
    if (module)
        error = query(module->description, name, out);
    module_release(module);
    return error;
}
