/* Runs a launch's groups across threads, and answers the calls that its kernel makes meanwhile. */
#ifndef WEFTCL_RUNTIME_LAUNCH_RUN_H
#define WEFTCL_RUNTIME_LAUNCH_RUN_H

#include "abi/program/host.h"
#include "runtime/launch/record.h"

struct task;

/* `task` is NULL unless the launch is part of a device-side enqueue. Its kernel gets it back from launch_task(). */
cl_int launch_run_task(const struct command *command, cl_device_id device, struct task *task);
struct task *launch_task(const struct kernel_launch *launch);

host_assert_function host_assert_fail;
host_refuse_call_function host_refuse_call;
/* Makes a running launch fail: it has reached a device barrier at which its groups cannot meet. */
void launch_refuse_barrier(const struct kernel_launch *launch);

/* With the code that was chosen at the enqueue, and without counting towards the hot tier. */
cl_int launch_run_untiered(const struct launch *launch, cl_device_id device);

/* The same on this thread alone. `outer` is called in place of the entry of launch_code(), and has to call that. */
cl_int launch_run_through(const struct command *command, kernel_entry *outer);
const struct variant_code *launch_code(const struct command *command);

/* The hot variant that would suit the launch, with no values pinned yet. */
struct kernel_variant launch_hot_geometry(const struct launch *launch);

#endif
