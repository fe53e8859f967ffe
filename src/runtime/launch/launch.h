/* The command that runs a kernel. */
#ifndef WEFTCL_RUNTIME_LAUNCH_LAUNCH_H
#define WEFTCL_RUNTIME_LAUNCH_LAUNCH_H

#include "runtime/command.h"
#include "runtime/launch/range.h"
#include "runtime/plan/arguments.h"

/* Checks the range and the arguments, copies them, and makes sure that there is machine code for them. */
cl_int launch_create(struct compiled_kernel *kernel, struct arguments arguments, const struct range *range,
                     cl_device_id device, struct command **command);

/* NULL for the command of an empty range. */
struct compiled_kernel *launch_kernel(const struct command *command);
/* For a launch that the module itself owns, and that would otherwise keep it alive. */
void launch_disown_module(struct command *command);

/* Runs a kernel without arguments as one work-item, on this thread. */
cl_int launch_alone(struct compiled_kernel *kernel);

#endif
