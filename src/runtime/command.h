/*
 * A piece of work for a queue. A command is immutable once submitted, and may run any number of times, also on
 * several threads at once: that is how command buffers replay it. It holds every object that it needs.
 */
#ifndef WEFTCL_RUNTIME_COMMAND_H
#define WEFTCL_RUNTIME_COMMAND_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/opencl.h"

struct command;

/* A range of addresses. */
struct span {
    uintptr_t start;
    size_t size;
};

static inline bool spans_overlap(struct span a, struct span b)
{
    return a.start < b.start ? b.start - a.start < a.size : a.start - b.start < b.size;
}

struct command_class {
    /* Does all of the work, on any thread. An error becomes the event's status; say why with fail(). */
    cl_int (*run)(const struct command *command, cl_command_queue queue);
    /* Drops what the command holds, but does not free it. May be NULL. */
    void (*finalize)(struct command *command);
    /* False only if it is sure to leave those bytes alone. NULL in a command that may touch any. */
    bool (*may_touch)(const struct command *command, struct span span);
    /*
     * In place of `run`, for a command that may wait for others and so must not hold its thread. It hands the work to
     * another, which calls scheduler_resume() at its end. Such a command runs only once, and its cost stays unknown.
     */
    void (*start)(struct command *command, cl_event event);
};

#define COMMAND_COST_UNKNOWN UINT64_MAX

/* Handing a command to a sleeping thread takes about as long, so a cheaper one runs in the call that enqueues it. */
enum { COMMAND_INLINE_COST_NS = 20000 };

/* The first member of each kind of command. */
struct command {
    const struct command_class *class;
    atomic_uint references;
    cl_command_type type;
    /*
     * The expected time on one core. A cheap command may run inside the call that enqueues it, so the cost of one
     * that might be long, or wait for the application, must stay unknown.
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

bool command_may_touch(const struct command *command, struct span span);

void command_retain(struct command *command);
/* Takes NULL. */
void command_release(struct command *command);

#endif
