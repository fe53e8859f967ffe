/* What kernels for the FPGA emulator and the library share, besides the functions that builtins/pipe/channel.cl calls.
 */
#ifndef WEFTCL_ABI_FPGA_H
#define WEFTCL_ABI_FPGA_H

#include <stdint.h>

/* The build option that sets OPTION_FPGA. Intel's offline compiler has the same. */
#define FPGA_OPTION "-march=emulator"

/* A function without arguments, in which the kernel may lose its turn. */
#define FPGA_STEP_SYMBOL "__weft_host_channel_step"
/* A byte that a kernel sets to 1 when it touches memory that others can see. */
#define FPGA_HAS_ACTED_SYMBOL "__weft_host_has_acted"

/* A SPIR-V pipe may be a channel or a `struct pipe_state *`, so a channel's handle is its address plus this. */
enum { CHANNEL_HANDLE_TAG = 1 };

/* The start of a channel, through which a kernel makes most transfers without a call. */
struct channel_head {
    struct channel_cursor {
        unsigned char *next;
        /* Up to here a transfer has nothing to do but copy: the slots are ready, and nobody waits at the other end. */
        unsigned char *limit;
    } cursors[2]; /* by `enum pipe_end` */
    uint64_t slot_bytes;
};

enum { FPGA_MAX_COMPUTE_UNITS = 4096 }; /* of one autorun kernel */

#endif
