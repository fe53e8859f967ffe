/* Channels: rings of packets that a program declares, and that only the fabric's thread touches. */
#ifndef WEFTCL_RUNTIME_FPGA_CHANNEL_H
#define WEFTCL_RUNTIME_FPGA_CHANNEL_H

#include "abi/fpga.h"
#include "abi/program/description.h"
#include "os/stream.h"
#include "runtime/fpga/fiber.h"
#include "runtime/jit/host_symbol.h"

struct channel {
    struct channel_head head;
    /* For each `enum pipe_end`: the bytes that it has passed in earlier laps of the ring, and who waits there. */
    uint64_t lap_starts[2];
    struct fiber_list blocked[2];
    unsigned char *packets;
    size_t ring_bytes;
    uint32_t capacity;
    uint32_t greatest_count; /* only for the report */

    const struct channel_description *description;
    /* With a file, `packets` only holds the start of the one that is being read. */
    struct os_stream streams[2];
    uint32_t partial_bytes;
};

/* `channel` starts as zeros. False if there is no memory. */
bool channel_init(struct channel *channel, const struct channel_description *description);
void channel_free(struct channel *channel);

/* What kernels know it by. */
static inline void *channel_handle(struct channel *channel)
{
    return (char *)channel + CHANNEL_HANDLE_TAG;
}

/* For the running fiber. Each gives 0, or -1 if `blocks` is 0 and the channel or pipe is empty or full. */
KERNEL_CALL int channel_read(void *handle, void *packet, uint32_t size, int blocks, const char *place);
KERNEL_CALL int channel_write(void *handle, void *packet, uint32_t size, int blocks, const char *place);

#endif
