/* Work that has a stack of its own, so that it can stop at any depth of calls and let other work have the thread. */
#ifndef WEFTCL_RUNTIME_FPGA_FIBER_H
#define WEFTCL_RUNTIME_FPGA_FIBER_H

#include <stdatomic.h>
#include <stdbool.h>

#include "abi/pipe.h"
#include "os/arch/stack.h"
#include "runtime/command.h"

/* Why a fiber has given up the thread. */
enum fiber_state {
    FIBER_READY,
    /* A call that does not block has failed. The kernel goes on, and may do anything. */
    FIBER_POLLING,
    /* It can only try the same again: nothing tells it when a pipe or a file is ready. */
    FIBER_RETRYING,
    /* It is in a channel's list. */
    FIBER_BLOCKED,
    FIBER_ENDED,
};

struct fiber_list {
    struct fiber *first, *last;
};

/* The transfer that last failed. */
struct stall {
    const char *channel;
    enum pipe_end end;
    const char *place; /* FILE:LINE, or empty */
};

/* For polling.h. */
struct polling {
    uint64_t count; /* of turns since the fiber last did anything */
    uint64_t stack_digest;
    uint64_t memory_digest;
    bool is_compared;
    unsigned period; /* the turns after which its state repeats, or 0 */
};

struct fiber {
    /* The owner sets these. */
    cl_int (*run)(struct fiber *fiber);
    /* Called after `run`, on the same thread. It may free the fiber. */
    void (*finish)(struct fiber *fiber, cl_int status);
    const char *kernel; /* NULL for a transfer of the host */
    bool is_autorun;
    /* Nothing that it does can be seen without a command. */
    bool is_unobserved;
    /* It may print, and has no end of a launch at which that would be flushed. */
    bool flushes_output;
    uint32_t compute_id[3];
    bool flushes_denormals;
    /* Its variables that are not on the stack. */
    struct span memory;

    enum fiber_state state;
    struct stall stall;
    bool awaits_file;
    struct polling polling;
    /* Not CL_SUCCESS once it is to be abandoned. */
    cl_int status;
    atomic_bool is_dismissed;

    struct fiber *next; /* in `list` */
    struct fiber_list *list;
    struct fiber *older, *newer; /* among all */

    void *mapping;
    struct arch_stack *stack;
    /* Within fiber_call(): where that goes on, and the end of the frames below it. */
    struct arch_stack *caller;
    void *top;
    struct error_scope *error_scope;
};

/* False if there is no memory for its stack. */
bool fiber_prepare(struct fiber *fiber);
/* Call once, on the one thread that is to run fibers. */
void fiber_claim_thread(void);
/* For that thread: returns when this one suspends or has ended. An ended one has no stack any more. */
void fiber_resume(struct fiber *fiber);

/* The rest is for the running fiber. */
extern struct fiber *fiber_running;

/*
 * Calls `function`, unless the fiber has been abandoned. Only within that may it suspend. The frames of `function` must
 * own nothing, since they may be dropped.
 */
void fiber_call(void (*function)(void *state), void *state);
/* Returns when it is resumed. If `status` has been set meanwhile, fiber_call() returns instead. */
void fiber_suspend(enum fiber_state state);
/* Makes fiber_call() return at once. */
void fiber_abandon(cl_int status);

static inline void fiber_list_append(struct fiber_list *list, struct fiber *fiber)
{
    fiber->next = NULL;
    fiber->list = list;
    *(list->first ? &list->last->next : &list->first) = fiber;
    list->last = fiber;
}

void fiber_list_remove(struct fiber *fiber);

#endif
