/* Pipes, under the names that Clang gives their calls. It adds the size and the alignment of a packet to each. */
#include "abi/pipe.h"
#include "builtins/builtin.h"

typedef global struct pipe_state *state;
typedef global void *reservation;

size_t __weft_host_pipe_reserve(state ring, enum pipe_end end, uint count);
void __weft_host_pipe_commit(state ring, enum pipe_end end);
void __weft_host_pipe_move(state ring, enum pipe_end end, size_t reserved, uint index, void *packet, uint size);
int __weft_host_pipe_transfer(state ring, enum pipe_end end, void *packet, uint size);
uint __weft_host_pipe_packet_count(state ring);
uint __weft_host_pipe_capacity(state ring);

bool is_valid(reservation id) __asm__("cl.is_valid_reserve_id.reserve_id_t");
bool is_valid(reservation id)
{
    return (size_t)id != PIPE_NO_RESERVATION;
}

/* CLK_NULL_RESERVE_ID */
BUILTIN reservation __null_reserve_id(void)
{
    return (reservation)PIPE_NO_RESERVATION;
}

HELPER size_t reserve_if(bool is_leader, state ring, enum pipe_end end, uint count)
{
    return is_leader ? __weft_host_pipe_reserve(ring, end, count) : PIPE_NO_RESERVATION;
}

HELPER void commit_if(bool is_leader, state ring, enum pipe_end end, reservation id)
{
    if (is_leader && is_valid(id))
        __weft_host_pipe_commit(ring, end);
}

#define DEFINE_END(verb, access, end)                                                                                \
    int __##verb##_pipe_2(state ring, void *packet, uint size, uint alignment)                                       \
    {                                                                                                                \
        return __weft_host_pipe_transfer(ring, end, packet, size);                                                   \
    }                                                                                                                \
    int __##verb##_pipe_4(state ring, reservation id, uint index, void *packet, uint size, uint alignment)           \
    {                                                                                                                \
        if (!is_valid(id))                                                                                           \
            return -1;                                                                                               \
        __weft_host_pipe_move(ring, end, (size_t)id, index, packet, size);                                           \
        return 0;                                                                                                    \
    }                                                                                                                \
    reservation __reserve_##verb##_pipe(state ring, uint count, uint size, uint alignment)                           \
    {                                                                                                                \
        return (reservation)__weft_host_pipe_reserve(ring, end, count);                                              \
    }                                                                                                                \
    void __commit_##verb##_pipe(state ring, reservation id, uint size, uint alignment)                               \
    {                                                                                                                \
        commit_if(true, ring, end, id);                                                                              \
    }                                                                                                                \
    reservation __sub_group_reserve_##verb##_pipe(state ring, uint count, uint size, uint alignment)                 \
    {                                                                                                                \
        return (reservation)sub_group_broadcast(reserve_if(get_sub_group_local_id() == 0, ring, end, count), 0);     \
    }                                                                                                                \
    void __sub_group_commit_##verb##_pipe(state ring, reservation id, uint size, uint alignment)                     \
    {                                                                                                                \
        __weft_lanes_barrier();                                                                                      \
        commit_if(get_sub_group_local_id() == 0, ring, end, id);                                                     \
    }                                                                                                                \
    reservation __work_group_reserve_##verb##_pipe(state ring, uint count, uint size, uint alignment)                \
    {                                                                                                                \
        return (reservation)work_group_broadcast(reserve_if(get_local_linear_id() == 0, ring, end, count), 0, 0, 0); \
    }                                                                                                                \
    void __work_group_commit_##verb##_pipe(state ring, reservation id, uint size, uint alignment)                    \
    {                                                                                                                \
        __weft_barrier();                                                                                            \
        commit_if(get_local_linear_id() == 0, ring, end, id);                                                        \
    }                                                                                                                \
    uint __get_pipe_num_packets_##access(state ring, uint size, uint alignment)                                      \
    {                                                                                                                \
        return __weft_host_pipe_packet_count(ring);                                                                  \
    }                                                                                                                \
    uint __get_pipe_max_packets_##access(state ring, uint size, uint alignment)                                      \
    {                                                                                                                \
        return __weft_host_pipe_capacity(ring);                                                                      \
    }

DEFINE_END(read, ro, PIPE_READ)
DEFINE_END(write, wo, PIPE_WRITE)
