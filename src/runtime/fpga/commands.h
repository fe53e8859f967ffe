/* The commands that may wait for others without end, and so must not hold one of the scheduler's few threads. */
#ifndef WEFTCL_RUNTIME_FPGA_COMMANDS_H
#define WEFTCL_RUNTIME_FPGA_COMMANDS_H

#include "runtime/fpga/channel.h"
#include "runtime/launch/launch.h"

/* A fiber that runs a launch. */
struct kernel_fiber {
    struct fiber fiber;
    const struct command *launch;
};

/* Leaves `finish`, and what concerns autorun kernels, to the caller. */
void kernel_fiber_init(struct kernel_fiber *fiber, const struct command *launch);

/* As launch_create(). */
cl_int fpga_launch_create(struct compiled_kernel *kernel, struct arguments arguments, const struct range *range,
                          cl_device_id device, struct command **command);

/* Moves one packet between the host and a channel of `module`. NULL if there is no memory. */
struct command *fpga_transfer_create(struct module *module, struct channel *channel, enum pipe_end end, void *packet);

#endif
