/* How kernels use a pipe. Shared by C and OpenCL C. */
#ifndef WEFTCL_ABI_PIPE_H
#define WEFTCL_ABI_PIPE_H

/* What a pipe argument points to. Only the library looks inside: lanes of one vector cannot wait for each other. */
struct pipe_state;

enum pipe_end { PIPE_READ, PIPE_WRITE };

/* The value of CLK_NULL_RESERVE_ID. */
#define PIPE_NO_RESERVATION (~(size_t)0)

#endif
