/*
 * The commands and events of device queues. Everything that a kernel from the host enqueues, directly or not, forms a
 * tree of tasks, which the host's command runs to its end: one task at a time, each across all cores.
 */
#ifndef WEFTCL_RUNTIME_LAUNCH_TASK_H
#define WEFTCL_RUNTIME_LAUNCH_TASK_H

#include <stdbool.h>

#include "os/kernel_calls.h"
#include "runtime/command.h"

struct module;

/* A kernel, a marker or a user event. A kernel's clk_event_t points to one. */
struct task;

/* What the tasks of one tree share. */
struct task_origin {
    cl_command_queue queue; /* of the host */
    struct module *module;
};

/* The arguments that enqueue_kernel and enqueue_marker share. */
struct task_events {
    cl_uint wait_count;
    struct task *const *wait_list;
    struct task **event;
};

/* Runs a launch that may enqueue, and then all that it does enqueue. */
cl_int task_run_tree(struct task_origin origin, const struct command *launch);

struct task_origin task_origin_of(const struct task *task);

/* Takes over `launch` and its block `literal`, from os_aligned_alloc(), also on failure. A marker has neither. */
cl_int task_enqueue(struct task *parent, struct command *launch, void *literal, struct task_events events);
/* NULL on failure. */
struct task *task_create_user_event(const struct task *creator);

/* False for CLK_NULL_EVENT and NULL, which the functions below ignore. */
KERNEL_CALL bool task_is_valid(const struct task *task);
KERNEL_CALL void task_retain(struct task *task);
KERNEL_CALL void task_release(struct task *task);
KERNEL_CALL void task_set_status(struct task *task, cl_int status);
/* Once the task is complete, `times` gets how long it ran, without and with its children. */
KERNEL_CALL void task_capture_times(struct task *task, cl_ulong times[2]);

#endif
