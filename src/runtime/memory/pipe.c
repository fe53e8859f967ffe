#include "runtime/memory/pipe.h"

#include <string.h>

/* Packets counted from the creation of the pipe. */
struct cursor {
    uint64_t reserved;
    /* Catches up whenever no reservation is open, so reservations may be committed in any order. */
    uint64_t committed;
    uint64_t open_reservations;
};

struct pipe_state {
    struct os_lock lock;
    cl_uint packet_bytes;
    cl_uint capacity;
    struct cursor ends[2];
    unsigned char packets[];
};

cl_int pipe_create(cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity, cl_mem *result)
{
    size_t size = (size_t)packet_bytes * capacity;
    cl_int error = memory_create(context, CL_MEM_OBJECT_PIPE, flags, sizeof(struct pipe_state) + size, NULL, result);
    if (error)
        return error;

    struct pipe_state *pipe = (*result)->argument;
    *pipe = (struct pipe_state){.packet_bytes = packet_bytes, .capacity = capacity};
    (*result)->data = pipe->packets;
    (*result)->size = size;
    return CL_SUCCESS;
}

static uint64_t available(const struct pipe_state *pipe, enum pipe_end end)
{
    uint64_t limit =
        end == PIPE_READ ? pipe->ends[PIPE_WRITE].committed : pipe->ends[PIPE_READ].committed + pipe->capacity;
    return limit - pipe->ends[end].reserved;
}

static size_t reserve(struct pipe_state *pipe, enum pipe_end end, cl_uint count)
{
    if (count == 0 || count > available(pipe, end))
        return PIPE_NO_RESERVATION;
    struct cursor *cursor = &pipe->ends[end];
    size_t slot = cursor->reserved % pipe->capacity;
    cursor->reserved += count;
    cursor->open_reservations++;
    return slot;
}

static void commit(struct cursor *cursor)
{
    if (cursor->open_reservations > 0 && --cursor->open_reservations == 0)
        cursor->committed = cursor->reserved;
}

size_t pipe_reserve(struct pipe_state *pipe, enum pipe_end end, cl_uint count)
{
    os_lock(&pipe->lock);
    size_t reservation = reserve(pipe, end, count);
    os_unlock(&pipe->lock);
    return reservation;
}

void pipe_commit(struct pipe_state *pipe, enum pipe_end end)
{
    os_lock(&pipe->lock);
    commit(&pipe->ends[end]);
    os_unlock(&pipe->lock);
}

void pipe_move(struct pipe_state *pipe, enum pipe_end end, size_t reservation, cl_uint index, void *packet,
               cl_uint size)
{
    unsigned char *slot = pipe->packets + (reservation + index) % pipe->capacity * pipe->packet_bytes;
    /* Nothing checks that the kernel's type is the size of the pipe's packets. */
    size_t bytes = size < pipe->packet_bytes ? size : pipe->packet_bytes;
    if (end == PIPE_READ)
        memcpy(packet, slot, bytes);
    else
        memcpy(slot, packet, bytes);
}

int pipe_transfer(struct pipe_state *pipe, enum pipe_end end, void *packet, cl_uint size)
{
    os_lock(&pipe->lock);
    size_t reservation = reserve(pipe, end, 1);
    if (reservation != PIPE_NO_RESERVATION) {
        pipe_move(pipe, end, reservation, 0, packet, size);
        commit(&pipe->ends[end]);
    }
    os_unlock(&pipe->lock);
    return reservation == PIPE_NO_RESERVATION ? -1 : 0;
}

cl_uint pipe_packet_count(struct pipe_state *pipe)
{
    os_lock(&pipe->lock);
    uint64_t count = available(pipe, PIPE_READ);
    os_unlock(&pipe->lock);
    return (cl_uint)count;
}

cl_uint pipe_capacity(const struct pipe_state *pipe)
{
    return pipe->capacity;
}

cl_uint pipe_packet_bytes(const struct pipe_state *pipe)
{
    return pipe->packet_bytes;
}
