/* Lets the host reach program-scope variables, as DPC++ does for `device_global` and its sanitizers. */
#include <inttypes.h>

#include "api/call.h"
#include "api/program/checks.h"
#include "runtime/memory/transfer.h"
#include "runtime/program/program.h"

struct variable_access {
    cl_command_type type;
    const char *name;
    size_t size;
    size_t offset;
    const void *host;
};

/* The storage lasts until the program is released or built again. */
static cl_int find_variable(cl_program program, const char *name, char **address, uint64_t *size)
{
    if (!name)
        return fail(CL_INVALID_VALUE, "name is NULL");
    struct module *module;
    cl_int error = api_take_executable(program, &module);
    if (!module)
        return error;
    const struct variable *variable = module_find_variable(module, name);
    if (variable) {
        *address = variable->address;
        *size = variable->description->size;
    }
    module_release(module);
    return variable ? CL_SUCCESS : fail(CL_INVALID_ARG_VALUE, "name: the program has no variable %s", name);
}

static cl_int enqueue_access(const struct enqueue *request, cl_program program, struct variable_access access)
{
    char *address = NULL;
    uint64_t size = 0;
    cl_int error = api_check_enqueue(request);
    if (!error)
        error = find_variable(program, access.name, &address, &size);
    if (error)
        return error;
    if (program->object.context != request->queue->object.context)
        return fail(CL_INVALID_CONTEXT, "program and command_queue are of different contexts");
    if (!access.host)
        return fail(CL_INVALID_VALUE, "ptr is NULL");
    if (access.offset > size || access.size > size - access.offset)
        return fail(CL_INVALID_VALUE, "offset + size exceeds the %" PRIu64 " bytes of %s", size, access.name);
    if (!access.size)
        return queue_submit(request, command_create_empty(access.type));

    struct place variable = place_at(program, address + access.offset);
    struct place host = place_at(NULL, access.host);
    bool reads = access.type == CL_COMMAND_READ_BUFFER;
    return queue_submit(request, transfer_copy_command(access.type, reads ? host : variable, reads ? variable : host,
                                                       extent_of_bytes(access.size)));
}

cl_int CL_API_CALL clEnqueueReadGlobalVariableINTEL(cl_command_queue command_queue, cl_program program,
                                                    const char *name, cl_bool blocking, size_t size, size_t offset,
                                                    void *ptr, cl_uint num_events_in_wait_list,
                                                    const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_queue);
    struct enqueue request = {command_queue, num_events_in_wait_list, event_wait_list, event, blocking};
    return enqueue_access(&request, program, (struct variable_access){CL_COMMAND_READ_BUFFER, name, size, offset, ptr});
}

cl_int CL_API_CALL clEnqueueWriteGlobalVariableINTEL(cl_command_queue command_queue, cl_program program,
                                                     const char *name, cl_bool blocking, size_t size, size_t offset,
                                                     const void *ptr, cl_uint num_events_in_wait_list,
                                                     const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_queue);
    struct enqueue request = {command_queue, num_events_in_wait_list, event_wait_list, event, blocking};
    return enqueue_access(&request, program,
                          (struct variable_access){CL_COMMAND_WRITE_BUFFER, name, size, offset, ptr});
}

cl_int CL_API_CALL clGetDeviceGlobalVariablePointerINTEL(cl_device_id device, cl_program program, const char *name,
                                                         size_t *size_ret, void **pointer_ret)
{
    API_CALL(program);
    char *address = NULL;
    uint64_t size = 0;
    cl_int error = find_variable(program, name, &address, &size);
    if (error)
        return error;
    if (program_device_index(program, device) < 0)
        return fail(CL_INVALID_DEVICE, "device is not a device of program");
    if (size_ret)
        *size_ret = size;
    if (pointer_ret)
        *pointer_ret = address;
    return CL_SUCCESS;
}
