/* What kernels for the FPGA emulator and the library share, besides the functions that builtins/pipe/channel.cl calls.
 */
#ifndef WEFTCL_ABI_FPGA_H
#define WEFTCL_ABI_FPGA_H

/* The build option that sets OPTION_FPGA. Intel's offline compiler has the same. */
#define FPGA_OPTION "-march=emulator"

/* A function without arguments, in which the kernel may lose its turn. */
#define FPGA_STEP_SYMBOL "__weft_host_channel_step"
/* A byte that a kernel sets to 1 when it touches memory that others can see. */
#define FPGA_HAS_ACTED_SYMBOL "__weft_host_has_acted"

enum { FPGA_MAX_COMPUTE_UNITS = 4096 }; /* of one autorun kernel */

#endif
