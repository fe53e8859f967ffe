/*
 * A piece of work for a queue. A command is immutable once submitted, and may run any number of times, also on
 * several threads at once: that is how command buffers replay it. It holds every object that it needs.
 */
#ifndef WEFTCL_RUNTIME_COMMAND_H
#define WEFTCL_RUNTIME_COMMAND_H

#include <stdatomic.h>

#include "runtime/opencl.h"

struct command;

struct command_class {
    /* Does all of the work, on any thread. An error becomes the event's status; say why with fail(). */
    cl_int (*run)(const struct command *command, cl_command_queue queue);
    /* Drops what the command holds, but does not free it. May be NULL. */
    void (*finalize)(struct command *command);
};

#define COMMAND_COST_UNKNOWN UINT64_MAX

/* The first member of each kind of command. */
struct command {
    const struct command_class *class;
    atomic_uint references;
    cl_command_type type;
    /*
     * The expected time on one core. A cheap command may run inside the call that enqueues it, so the cost of one
     * that might wait for the application (a native kernel, a kernel that shares atomics with it) must stay unknown.
     */
    uint64_t cost_ns;
    /* For traces and errors, such as a kernel's name. NULL stands for the name of the type. */
    const char *label;
};

/* Allocates `size` bytes and sets only the `struct command` at their start, with an unknown cost. NULL on failure. */
void *command_create(size_t size, const struct command_class *class, cl_command_type type);
/* A command with nothing to do but take its turn: a marker, or a map or migration of SVM. */
struct command *command_create_empty(cl_command_type type);
/* The same for memory objects, whose bytes earlier commands may be using through a mapped pointer. */
struct command *command_create_holding(cl_command_type type, cl_uint count, const cl_mem *objects);

/* Runs it, under its own name in errors and in the trace. */
cl_int command_run(const struct command *command, cl_command_queue queue);

void command_retain(struct command *command);
/* Takes NULL. */
void command_release(struct command *command);

#endif
