/* The host's end of a pipe that clCreatePipe made on the FPGA emulator. No call waits. */
#include "api/host_pipe.h"

#include "api/call.h"
#include "os/mapping.h"
#include "os/thread.h"
#include "runtime/fpga/fabric.h"
#include "runtime/memory/pipe.h"

static enum pipe_end host_end(cl_mem pipe)
{
    return pipe->flags & CL_MEM_HOST_READ_ONLY ? PIPE_READ : PIPE_WRITE;
}

static cl_int check_host_pipe(cl_mem pipe, cl_mem_flags access)
{
    if (!memory_is_pipe(pipe) || !(pipe->flags & access))
        return fail(CL_INVALID_MEM_OBJECT, "pipe is no pipe that was created with %s",
                    access == CL_MEM_HOST_READ_ONLY    ? "CL_MEM_HOST_READ_ONLY"
                    : access == CL_MEM_HOST_WRITE_ONLY ? "CL_MEM_HOST_WRITE_ONLY"
                                                       : "CL_MEM_HOST_READ_ONLY or _WRITE_ONLY");
    return CL_SUCCESS;
}

/* The caller is going to try again at once, and may share its core with the kernel. */
static cl_int try_later(cl_int code)
{
    os_thread_yield();
    return code;
}

static cl_int transfer(cl_mem pipe, cl_mem_flags access, void *packet)
{
    cl_int error = check_host_pipe(pipe, access);
    if (error)
        return error;
    if (!packet)
        return fail(CL_INVALID_VALUE, "ptr is NULL");
    os_lock(&pipe->mapping_lock);
    bool is_mapped = pipe->windows;
    bool has_moved =
        !is_mapped && pipe_transfer(pipe->argument, host_end(pipe), packet, pipe_packet_bytes(pipe->argument)) == 0;
    os_unlock(&pipe->mapping_lock);
    if (is_mapped)
        return fail(CL_INVALID_OPERATION, "a part of pipe is still mapped");
    if (!has_moved)
        return try_later(host_end(pipe) == PIPE_READ ? CL_PIPE_EMPTY : CL_PIPE_FULL);
    fabric_nudge();
    return CL_SUCCESS;
}

cl_int CL_API_CALL clReadPipeIntelFPGA(cl_mem pipe, void *ptr)
{
    API_CALL(pipe);
    return transfer(pipe, CL_MEM_HOST_READ_ONLY, ptr);
}

cl_int CL_API_CALL clWritePipeIntelFPGA(cl_mem pipe, const void *ptr)
{
    API_CALL(pipe);
    return transfer(pipe, CL_MEM_HOST_WRITE_ONLY, (void *)ptr);
}

/* Under the lock. Gives the end of the list of windows, and how many packets a new one could have. */
static struct pipe_window **find_room(cl_mem pipe, size_t *count)
{
    struct pipe_state *state = pipe->argument;
    bool writes = host_end(pipe) == PIPE_WRITE;
    *count = writes ? pipe_capacity(state) - pipe_packet_count(state) : pipe_packet_count(state);
    struct pipe_window **link = &pipe->windows;
    for (; *link; link = &(*link)->next)
        if (writes)
            *count -= ((*link)->size - (*link)->unmapped) / pipe_packet_bytes(state);
    return link;
}

static cl_int map(cl_mem pipe, size_t requested_size, struct pipe_window **result)
{
    cl_uint packet_bytes = pipe_packet_bytes(pipe->argument);
    if (!requested_size || requested_size % packet_bytes)
        return fail(CL_INVALID_VALUE, "requested_size is 0 or no multiple of the packet size, %u", packet_bytes);
    os_lock(&pipe->mapping_lock);
    size_t count;
    struct pipe_window **link = find_room(pipe, &count);
    size_t size = count * packet_bytes < requested_size ? count * packet_bytes : requested_size;
    struct pipe_window *window = size ? os_aligned_alloc(_Alignof(struct pipe_window), sizeof *window + size) : NULL;
    if (window) {
        *window = (struct pipe_window){.size = size};
        for (size_t at = 0; host_end(pipe) == PIPE_READ && at < size; at += packet_bytes)
            pipe_transfer(pipe->argument, PIPE_READ, window->bytes + at, packet_bytes);
        *link = *result = window;
    }
    os_unlock(&pipe->mapping_lock);
    if (!window)
        return size ? fail_out_of_memory() : try_later(CL_OUT_OF_RESOURCES);
    fabric_nudge();
    return CL_SUCCESS;
}

void *CL_API_CALL clMapHostPipeIntelFPGA(cl_mem pipe, cl_map_flags map_flags, size_t requested_size,
                                         size_t *mapped_size, cl_int *errcode_ret)
{
    API_CALL(pipe);
    struct pipe_window *window = NULL;
    cl_int error = check_host_pipe(pipe, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY);
    if (!error && (map_flags || !mapped_size))
        error = fail(CL_INVALID_VALUE, "map_flags is not 0, or mapped_size is NULL");
    if (!error)
        error = map(pipe, requested_size, &window);
    if (mapped_size)
        *mapped_size = window ? window->size : 0;
    return api_result(window ? window->bytes : NULL, error, errcode_ret);
}

/* Under the lock. False unless that is the next part of the oldest window. */
static bool unmap(cl_mem pipe, const void *mapped_ptr, size_t size)
{
    cl_uint packet_bytes = pipe_packet_bytes(pipe->argument);
    struct pipe_window *window = pipe->windows;
    if (!window || mapped_ptr != window->bytes || size % packet_bytes || size > window->size - window->unmapped)
        return false;
    for (size_t at = 0; host_end(pipe) == PIPE_WRITE && at < size; at += packet_bytes)
        pipe_transfer(pipe->argument, PIPE_WRITE, window->bytes + window->unmapped + at, packet_bytes);
    window->unmapped += size;
    if (window->unmapped == window->size) {
        pipe->windows = window->next;
        os_aligned_free(window);
    }
    return true;
}

cl_int CL_API_CALL clUnmapHostPipeIntelFPGA(cl_mem pipe, void *mapped_ptr, size_t size_to_unmap, size_t *unmapped_size)
{
    API_CALL(pipe);
    cl_int error = check_host_pipe(pipe, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY);
    if (error)
        return error;
    os_lock(&pipe->mapping_lock);
    bool is_valid = unmap(pipe, mapped_ptr, size_to_unmap);
    os_unlock(&pipe->mapping_lock);
    if (!is_valid)
        return fail(CL_INVALID_VALUE,
                    "mapped_ptr is not the oldest mapping of pipe, or size_to_unmap is not whole packets of its rest");
    if (unmapped_size)
        *unmapped_size = size_to_unmap;
    fabric_nudge();
    return CL_SUCCESS;
}
