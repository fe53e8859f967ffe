/* Creating pipes and asking about them. */
#include "runtime/memory/pipe.h"

#include "api/call.h"
#include "api/host_pipe.h"
#include "api/info.h"
#include "runtime/context.h"

enum { PIPE_FLAGS = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS };

static cl_int check_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint max_packets,
                         const cl_pipe_properties *properties)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return api_invalid(OBJECT_CONTEXT, "context");
    bool is_host_pipe = (flags == CL_MEM_HOST_READ_ONLY || flags == CL_MEM_HOST_WRITE_ONLY) &&
                        device_has_extension(context->devices[0], HOST_PIPE_EXTENSION);
    if (!is_host_pipe && flags & ~(cl_mem_flags)(MEMORY_KERNEL_ACCESS_FLAGS | CL_MEM_HOST_NO_ACCESS))
        return fail(CL_INVALID_VALUE, "flags may only have an access for kernels and CL_MEM_HOST_NO_ACCESS");
    if (properties)
        return fail(CL_INVALID_VALUE, "properties is not NULL");
    if (packet_size == 0 || packet_size > DEVICE_MAX_PIPE_PACKET_BYTES)
        return fail(CL_INVALID_PIPE_SIZE, "pipe_packet_size is %u, not from 1 to %d", packet_size,
                    DEVICE_MAX_PIPE_PACKET_BYTES);
    if (max_packets == 0)
        return fail(CL_INVALID_PIPE_SIZE, "pipe_max_packets is 0");
    if ((cl_ulong)packet_size * max_packets > device_limits.max_allocation_bytes)
        return fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    return CL_SUCCESS;
}

CL_API_ENTRY cl_mem CL_API_CALL clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size,
                                             cl_uint pipe_max_packets, const cl_pipe_properties *properties,
                                             cl_int *errcode_ret)
{
    API_CALL(context);
    cl_mem pipe = NULL;
    cl_int error = check_pipe(context, flags, pipe_packet_size, pipe_max_packets, properties);
    if (!error)
        error = pipe_create(context, flags ? flags : PIPE_FLAGS, pipe_packet_size, pipe_max_packets, &pipe);
    return api_result(pipe, error, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size,
                                              void *param_value, size_t *param_value_size_ret)
{
    API_CALL(pipe);
    if (!memory_is_pipe(pipe))
        return fail(CL_INVALID_MEM_OBJECT, "pipe is not a pipe");

    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PIPE_PACKET_SIZE: return INFO_VALUE(out, cl_uint, pipe_packet_bytes(pipe->argument));
    case CL_PIPE_MAX_PACKETS: return INFO_VALUE(out, cl_uint, pipe_capacity(pipe->argument));
    case CL_PIPE_PROPERTIES: return info_bytes(out, NULL, 0);
    default: return info_unknown(param_name);
    }
}
