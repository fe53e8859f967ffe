/* The FPGA emulator's channels and pipes. builtins/fpga.h and compiler/fpga/pipes.c make these calls. */
#include "builtins/builtin.h"

/* Each gives 0, or -1 if `blocks` is 0 and there is no packet or no room. `place` is FILE:LINE. */
int __weft_host_channel_read(global void *handle, void *packet, uint size, int blocks, constant char *place);
int __weft_host_channel_write(global void *handle, void *packet, uint size, int blocks, constant char *place);
ulong __weft_host_channel_compute_id(uint dimension);
void __weft_host_channel_step(void);

/* A channel and a pipe have different types in portable IR. */
#define DEFINE_TRANSFER(kind, verb)                                                                     \
    int __##kind##_##verb(global void *handle, void *packet, uint size, int blocks, constant char *place) \
    {                                                                                                   \
        return __weft_host_channel_##verb(handle, packet, size, blocks, place);                         \
    }

DEFINE_TRANSFER(channel, read)
DEFINE_TRANSFER(channel, write)
DEFINE_TRANSFER(pipe, read)
DEFINE_TRANSFER(pipe, write)

/* Goes before any other use of a pipe, which a kernel may repeat until another kernel has done something. */
void __pipe_step(void)
{
    __weft_host_channel_step();
}

ulong __compute_id(uint dimension)
{
    return __weft_host_channel_compute_id(dimension);
}
