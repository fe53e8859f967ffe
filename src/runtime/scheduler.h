/* Which thread runs which command, and which threads join a parallel loop. */
#ifndef WEFTCL_RUNTIME_SCHEDULER_H
#define WEFTCL_RUNTIME_SCHEDULER_H

#include "runtime/event.h"

/* A parallel loop that other threads may join. Its owner fills in the first two members. */
struct shared_loop {
    void (*help)(struct shared_loop *loop);
    unsigned vacancies;

    struct shared_loop *next;
    cl_event event;
    atomic_uint members;
    atomic_uint deserted; /* a latch */
};

void scheduler_start(unsigned thread_count);

/* Leaves ready events to the workers. */
void scheduler_post(struct event_list ready);
/* Runs a ready event on this thread. */
void scheduler_run_here(cl_event event);
/*
 * Returns when `event` has retired. Meanwhile this thread works on it, and on the earlier commands of its queue if
 * it follows them all or `with_earlier` is set.
 */
void scheduler_wait(cl_event event, bool with_earlier);

/* Gets the threads ready for a loop that is yet to run. The worker that may come to run it could not. */
void scheduler_expect_loop(void);

/* Between these two, other work such as a background compile counts as a thread that is awake. */
void scheduler_occupy(void);
void scheduler_vacate(void);

/* `is_long` says that the loop is worth waking a thread for even if that leaves the application no core. */
void scheduler_share(struct shared_loop *loop, bool is_long);
/* Admits no more helpers, and waits for those that came. */
void scheduler_withdraw(struct shared_loop *loop);

#endif
