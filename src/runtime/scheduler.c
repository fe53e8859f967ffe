/*
 * A waiting application thread works on what it waits for, so a launch followed by clFinish needs no hand-off. Workers
 * (pool.h) take the rest, and spin for a moment when they run out, so that the next launch finds them awake.
 *
 * The lock is taken per command and per thread that joins a loop, never per iteration. A command that runs in its
 * enqueue call takes none.
 */
#include "runtime/scheduler.h"

#include "os/arch/arch.h"
#include "os/clock.h"
#include "runtime/device.h"
#include "runtime/latch.h"
#include "runtime/pool.h"
#include "runtime/queue.h"

enum {
    SPIN_NS = 300000,
    /* After this much of its spin, an idle worker lets other processes have the core. */
    YIELD_AFTER_NS = 20000,
    /* How long the last place in a loop is kept for an application thread that is about to wait for it. */
    WAITER_GRACE_NS = 15000,
};

/* Guarded by the pool's lock. */
static struct scheduler {
    struct event_list ready;
    struct open_loop *loops; /* those with vacancies */
    /* Changes when there is new work. Spinning threads watch it, so it has a cache line to itself. */
    _Alignas(64) atomic_uint news;
} scheduler;

static _Thread_local struct {
    cl_event event; /* whose command is running */
    bool is_standing_in;
} this_thread;

/* What a thread may work on. Without an event, everything. */
struct interest {
    cl_event event;
    bool with_earlier;
};

static bool is_of_interest(cl_event event, struct interest interest)
{
    return !interest.event || event == interest.event ||
           (interest.with_earlier && event && event->queue == interest.event->queue &&
            event->sequence < interest.event->sequence);
}

static void announce(void)
{
    atomic_store_explicit(&scheduler.news, atomic_load_explicit(&scheduler.news, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

static bool work_once(struct interest interest);

/* Runs all that is ready, for as long as no worker exists. */
static void stand_in_for_worker(void)
{
    bool was_standing_in = this_thread.is_standing_in;
    this_thread.is_standing_in = true;
    os_lock(&pool.lock);
    while (!pool.residents && work_once((struct interest){0}))
        continue;
    os_unlock(&pool.lock);
    pool_thread.owes_work = false;
    this_thread.is_standing_in = was_standing_in;
}

static void post(struct event_list ready)
{
    os_lock(&pool.lock);
    for (cl_event event = ready.first, next; event; event = next) {
        next = event->next_ready;
        event_list_append(&scheduler.ready, event);
        pool.ready_count++;
    }
    announce();
    pool_summon_and_unlock(0);
}

void scheduler_post(struct event_list ready)
{
    if (ready.first)
        post(ready);
    /* Not within itself: a callback that enqueues a command with a callback would recurse without end. */
    if (pool_thread.owes_work && !this_thread.is_standing_in)
        stand_in_for_worker();
}

void scheduler_resume(cl_event event, cl_int status)
{
    struct event_list ready = {0};
    event_resume(event, status, &ready);
    scheduler_post(ready);
}

static cl_event take_event(struct event_list *list, struct interest interest)
{
    cl_event previous = NULL;
    for (cl_event event = list->first; event; previous = event, event = event->next_ready) {
        if (is_of_interest(event, interest)) {
            *(previous ? &previous->next_ready : &list->first) = event->next_ready;
            if (list->last == event)
                list->last = previous;
            return event;
        }
    }
    return NULL;
}

static struct event_list run_event(cl_event event)
{
    struct event_list ready = {0};
    cl_event outer = this_thread.event;
    this_thread.event = event;
    event_run(event, &ready);
    this_thread.event = outer;
    return ready;
}

void scheduler_run_here(cl_event event)
{
    scheduler_post(run_event(event));
}

/* A command that another has unblocked runs on the same thread, with no hand-off. */
static void run_chain(cl_event event, struct interest interest)
{
    while (event) {
        struct event_list ready = run_event(event);
        event = take_event(&ready, interest);
        scheduler_post(ready);
    }
}

static void unlist_loop(const struct open_loop *loop)
{
    struct open_loop **link = &scheduler.loops;
    while (*link != loop)
        link = &(*link)->next;
    *link = loop->next;
}

static struct open_loop *join_loop(struct interest interest)
{
    struct open_loop *loop = scheduler.loops;
    while (loop && !is_of_interest(loop->event, interest))
        loop = loop->next;
    if (loop) {
        atomic_fetch_add(&loop->members, 1);
        pool.vacancies--;
        if (--loop->vacancies == 0)
            unlist_loop(loop);
    }
    return loop;
}

static void leave_loop(struct open_loop *loop)
{
    if (atomic_fetch_sub(&loop->members, 1) == 1)
        latch_open(&loop->deserted);
}

/* Entered and left with the lock. Whole commands come first: they share no data with other threads. */
static bool work_once(struct interest interest)
{
    cl_event event = take_event(&scheduler.ready, interest);
    struct open_loop *loop = event ? NULL : join_loop(interest);
    if (!event && !loop)
        return false;
    if (event)
        pool.ready_count--;
    if (pool.ready_count)
        pool_summon_and_unlock(0);
    else
        os_unlock(&pool.lock);

    if (event) {
        run_chain(event, interest);
    } else {
        loop->help(loop);
        leave_loop(loop);
    }
    os_lock(&pool.lock);
    return true;
}

/* Spins until `*word` is no longer `value` or the latch, if any, is open. False if the time ran out first. */
static bool spin(const atomic_uint *word, unsigned value, const atomic_uint *latch, uint64_t limit_ns, bool yields)
{
    for (uint64_t start_ns = os_now_ns(), elapsed_ns = 0; elapsed_ns < limit_ns; elapsed_ns = os_now_ns() - start_ns) {
        for (int i = 0; i < 16; i++) {
            if (atomic_load_explicit(word, memory_order_relaxed) != value || (latch && latch_is_open(latch)))
                return true;
            arch_pause();
        }
        if (yields && elapsed_ns > YIELD_AFTER_NS)
            os_thread_yield();
    }
    return false;
}

/* Entered and left with the lock. True if there may be new work, or the latch is open. */
static bool await_news(const atomic_uint *latch)
{
    /* A summoned thread may be queued behind a busy one for milliseconds. To make way for it would idle this core. */
    if (pool.awake - pool.summoned_residents - pool.summoned_borrowed > pool.thread_limit)
        return false;
    unsigned seen = atomic_load(&scheduler.news);
    os_unlock(&pool.lock);
    bool in_time = spin(&scheduler.news, seen, latch, SPIN_NS, !latch);
    os_lock(&pool.lock);
    return in_time || atomic_load(&scheduler.news) != seen;
}

/* Entered and left with the lock. One compute unit is left to the application when there is nothing to do. */
static void serve(void)
{
    pool_thread.is_worker = true;
    for (bool hopeful = true; hopeful;) {
        if (work_once((struct interest){0}))
            continue;
        if (pool.spinning >= pool.thread_limit - 1)
            break;
        pool.spinning++;
        hopeful = await_news(NULL);
        pool.spinning--;
    }
    pool_thread.is_worker = false;
    pool.awake--;
}

void scheduler_wait(cl_event event, bool with_earlier)
{
    if (latch_is_open(&event->retired))
        return;
    struct event_list ready = {0};
    event_retire_early(&ready);
    scheduler_post(ready);

    struct interest interest = {event, with_earlier || event->follows_all};
    os_lock(&pool.lock);
    pool.awake++;
    if (pool.lender == LENDER_UNTRIED) {
        pool_summon_and_unlock(0);
        os_lock(&pool.lock);
    }
    while (!latch_is_open(&event->retired) && (work_once(interest) || await_news(&event->retired)))
        continue;
    pool.awake--;
    pool_summon_and_unlock(0);
    if (pool_thread.owes_work)
        stand_in_for_worker();
    if (event->queue && event->queue->device->class->await)
        event->queue->device->class->await(event);
    else
        latch_sleep(&event->retired);
}

void scheduler_offer(struct open_loop *loop, bool is_long)
{
    loop->event = this_thread.event;
    atomic_init(&loop->members, 1);
    atomic_init(&loop->deserted, LATCH_CLOSED);
    unsigned full = loop->vacancies + 1;

    os_lock(&pool.lock);
    loop->next = scheduler.loops;
    scheduler.loops = loop;
    pool.vacancies += (int)loop->vacancies;
    announce();
    /* The thread that enqueued this is likely to wait for it next, and it is already running on a core. */
    bool expects_waiter = pool_thread.is_worker && pool.awake < pool.thread_limit;
    pool_summon_and_unlock(expects_waiter ? 1 : 0);
    if (!expects_waiter || !is_long)
        return;

    for (uint64_t start_ns = os_now_ns(); os_now_ns() - start_ns < WAITER_GRACE_NS; arch_pause()) {
        if (atomic_load_explicit(&loop->members, memory_order_relaxed) == full)
            return;
    }
    os_lock(&pool.lock);
    pool_summon_and_unlock(0);
}

void scheduler_withdraw(struct open_loop *loop)
{
    os_lock(&pool.lock);
    pool.vacancies -= (int)loop->vacancies;
    if (loop->vacancies)
        unlist_loop(loop);
    os_unlock(&pool.lock);

    leave_loop(loop);
    spin(&loop->deserted, LATCH_CLOSED, NULL, SPIN_NS, false);
    latch_sleep(&loop->deserted);
}

static void after_fork_in_child(void)
{
    scheduler = (struct scheduler){0};
}

void scheduler_start(unsigned thread_count)
{
    pool_start(thread_count, serve, after_fork_in_child);
}
