/* Channels: rings of packets that a program declares, and that only the fabric's thread touches. */
#ifndef WEFTCL_RUNTIME_FPGA_CHANNEL_H
#define WEFTCL_RUNTIME_FPGA_CHANNEL_H

#include "abi/program/description.h"
#include "os/stream.h"
#include "runtime/fpga/fiber.h"
#include "runtime/jit/host_symbol.h"

struct channel {
    unsigned char *packets;
    uint32_t packet_bytes;
    uint32_t capacity;
    uint32_t count;
    uint32_t next[2]; /* the slot at each `enum pipe_end` */
    uint32_t greatest_count;
    struct fiber_list blocked[2];

    const struct channel_description *description;
    /* With a file, `packets` only holds the start of the one that is being read. */
    struct os_stream streams[2];
    uint32_t partial_bytes;
};

/* `channel` starts as zeros. False if there is no memory. */
bool channel_init(struct channel *channel, const struct channel_description *description);
void channel_free(struct channel *channel);

/* What kernels know it by. A SPIR-V pipe may be either this or a `struct pipe_state *`, so it has its lowest bit set.
 */
static inline void *channel_handle(struct channel *channel)
{
    return (char *)channel + 1;
}

/* For the running fiber. Each gives 0, or -1 if `blocks` is 0 and the channel or pipe is empty or full. */
KERNEL_CALL int channel_read(void *handle, void *packet, uint32_t size, int blocks, const char *place);
KERNEL_CALL int channel_write(void *handle, void *packet, uint32_t size, int blocks, const char *place);

#endif
