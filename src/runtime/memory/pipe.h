/* Pipes: a ring of packets that kernels reach only through these functions. */
#ifndef WEFTCL_RUNTIME_MEMORY_PIPE_H
#define WEFTCL_RUNTIME_MEMORY_PIPE_H

#include "abi/pipe.h"
#include "os/kernel_calls.h"
#include "runtime/memory/memory.h"

cl_int pipe_create(cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity, cl_mem *result);

/* A reservation is the slot of its first packet, or PIPE_NO_RESERVATION. */
KERNEL_CALL size_t pipe_reserve(struct pipe_state *pipe, enum pipe_end end, cl_uint count);
KERNEL_CALL void pipe_commit(struct pipe_state *pipe, enum pipe_end end);
/* Moves packet `index` of a reservation to or from `packet`, which has room for `size` bytes. */
KERNEL_CALL void pipe_move(struct pipe_state *pipe, enum pipe_end end, size_t reservation, cl_uint index, void *packet,
                           cl_uint size);
/* Reserves, moves and commits one packet. Gives 0, or -1 if the pipe is empty or full. */
KERNEL_CALL int pipe_transfer(struct pipe_state *pipe, enum pipe_end end, void *packet, cl_uint size);

KERNEL_CALL cl_uint pipe_packet_count(struct pipe_state *pipe);
KERNEL_CALL cl_uint pipe_capacity(const struct pipe_state *pipe);
cl_uint pipe_packet_bytes(const struct pipe_state *pipe);

#endif
