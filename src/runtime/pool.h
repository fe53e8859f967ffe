/*
 * The worker threads: how many are awake, and where more come from. The aim is never to have more threads awake than
 * there are compute units. What they do is the scheduler's affair.
 *
 *  - One *resident* thread of our own makes sure that commands run when nobody waits.
 *  - The rest are *borrowed* from oneTBB (lender.h), so that a host which uses it too has no second set of threads.
 *    Where oneTBB cannot serve, as in a forked child, they are further residents.
 *
 * A thread is *summoned* from the decision to wake or start it until it takes the lock.
 */
#ifndef WEFTCL_RUNTIME_POOL_H
#define WEFTCL_RUNTIME_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "os/lock.h"

enum lender_state { LENDER_UNTRIED, LENDER_LOADING, LENDER_READY, LENDER_ABSENT };

struct pool {
    struct os_lock lock;
    int thread_limit;

    /* The scheduler keeps these up to date. */
    int ready_count; /* commands that wait for a thread */
    int vacancies;   /* places in parallel loops */
    int awake;       /* workers and waiters that work, spin or have been summoned */
    int spinning;    /* workers only */

    int residents;
    int sleeping_residents;
    int summoned_residents;
    atomic_uint resident_alarm;

    enum lender_state lender;
    _Atomic uint64_t load_deadline_ns; /* 0 unless oneTBB is being loaded */
    int borrowed;                      /* including the summoned */
    int summoned_borrowed;
};

struct pool_thread {
    bool is_worker;
    /* Neither a worker nor one of the application's threads. */
    bool is_helper;
    /* It could not start the first worker, so it must run what is ready itself. */
    bool owes_work;
};

extern struct pool pool;
extern _Thread_local struct pool_thread pool_thread;

/* A worker calls `serve` with the lock whenever it is summoned. A forked child calls `forget_work`. */
void pool_start(unsigned thread_count, void (*serve)(void), void (*forget_work)(void));

/* Gets threads for the work that is waiting, leaving `spare` compute units free, and lets go of the lock. */
void pool_summon_and_unlock(int spare);

/* Loads oneTBB ahead of a parallel loop. A worker may come to run that loop, and workers must not load it. */
void pool_expect_loop(void);

/* Between these two, other work such as a background compile counts as a thread that is awake. */
void pool_occupy(void);
void pool_vacate(void);
/* Whether a loop lacks threads just now, or more are awake than there are cores. */
bool pool_is_short(void);

#endif
