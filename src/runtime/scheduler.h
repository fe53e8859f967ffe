/* Which thread runs which command, and which threads join a parallel loop. */
#ifndef WEFTCL_RUNTIME_SCHEDULER_H
#define WEFTCL_RUNTIME_SCHEDULER_H

#include "runtime/event.h"

/* A parallel loop that other threads may join. Its owner fills in the first two members. */
struct open_loop {
    void (*help)(struct open_loop *loop);
    unsigned vacancies;

    struct open_loop *next;
    cl_event event;
    atomic_uint members;
    atomic_uint deserted; /* a latch */
};

void scheduler_start(unsigned thread_count);

/* Leaves ready events to the workers. */
void scheduler_post(struct event_list ready);
/* Ends a command that was handed to another thread; see `start` in command.h. Workers run its event's callbacks. */
void scheduler_resume(cl_event event, cl_int status);
/* Runs a ready event on this thread. */
void scheduler_run_here(cl_event event);
/*
 * Returns when `event` has retired. Meanwhile this thread works on it, and on the earlier commands of its queue if
 * it follows them all or `with_earlier` is set.
 */
void scheduler_wait(cl_event event, bool with_earlier);

/* `is_long` says that the loop is worth waking a thread for even if that leaves the application no core. */
void scheduler_offer(struct open_loop *loop, bool is_long);
/* Admits no more helpers, and waits for those that came. */
void scheduler_withdraw(struct open_loop *loop);

#endif
