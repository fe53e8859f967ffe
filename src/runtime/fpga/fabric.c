#include "runtime/fpga/fabric.h"

#include <stdio.h>
#include <string.h>

#include "os/clock.h"
#include "os/lock.h"
#include "os/thread.h"
#include "runtime/fpga/deadlock.h"
#include "runtime/fpga/polling.h"
#include "runtime/pool.h"

enum {
    THREAD_STACK_BYTES = 1 << 20,
    /* A host that moves single packets comes back within this time, and is then spared a system call. */
    SPIN_NS = 50000,
    /* Naps double up to this, so a file that grows is noticed at least as soon. */
    LONGEST_NAP_MS = 100,
    /* An autorun kernel that has only counted for so many turns, such as a timer, pauses while no command runs. */
    UNOBSERVED_TURNS = 1 << 16,
};

struct turn turn;

static unsigned steps_per_turn;

/* What other threads tell the fabric. */
static struct mail {
    struct os_lock lock;
    bool has_thread;
    struct fiber_list arrivals;
    atomic_bool has_dismissals;
    atomic_int waiter_count;
    /* Changes after any of the above. */
    atomic_uint news;
    atomic_bool is_asleep;
} mail;

static struct fabric {
    struct fiber *newest;
    unsigned command_count; /* the fibers that are not autorun kernels */
    struct fiber_list ready;
    uint64_t ready_count;
    /* Turns in a row that changed nothing, and the most that a ready fiber needs to try all that it waits for. */
    uint64_t idle_turns;
    unsigned longest_period;
    unsigned nap_ms;
    struct deadlock_watch watch;
} fabric;

static void make_ready(struct fiber *fiber)
{
    fiber_list_append(&fabric.ready, fiber);
    fabric.ready_count++;
}

void fabric_wake(struct fiber_list *blocked)
{
    for (struct fiber *fiber = blocked->first, *next; fiber; fiber = next) {
        next = fiber->next;
        make_ready(fiber);
    }
    blocked->first = NULL;
}

static void note_progress(void)
{
    fabric.idle_turns = 0;
    fabric.nap_ms = 0;
    fabric.watch = (struct deadlock_watch){0};
}

static void abandon(struct fiber *fiber)
{
    fiber->status = CL_OUT_OF_RESOURCES;
    if (fiber->list != &fabric.ready) {
        fiber_list_remove(fiber);
        make_ready(fiber);
    }
}

static void read_mail(void)
{
    /* First, so that a fiber that is dismissed has arrived. */
    bool has_dismissals = atomic_exchange(&mail.has_dismissals, false);
    os_lock(&mail.lock);
    struct fiber *arrivals = mail.arrivals.first;
    mail.arrivals.first = NULL;
    os_unlock(&mail.lock);

    for (struct fiber *fiber = arrivals, *next; fiber; fiber = next) {
        next = fiber->next;
        fiber->older = fabric.newest;
        if (fabric.newest)
            fabric.newest->newer = fiber;
        fabric.newest = fiber;
        if (!fiber->is_autorun)
            fabric.command_count++;
        make_ready(fiber);
    }
    for (struct fiber *fiber = fabric.newest; has_dismissals && fiber; fiber = fiber->older)
        if (atomic_load(&fiber->is_dismissed))
            abandon(fiber);
    note_progress();
}

static void retire(struct fiber *fiber)
{
    *(fiber->newer ? &fiber->newer->older : &fabric.newest) = fiber->older;
    if (fiber->older)
        fiber->older->newer = fiber->newer;
    if (!fiber->is_autorun)
        fabric.command_count--;
    fiber->finish(fiber, fiber->status);
}

/* For a fiber that has done nothing in its turn: whether it will do nothing in the next ones either. */
static bool only_waits(struct fiber *fiber)
{
    if (fiber->state != FIBER_POLLING)
        return fiber->state == FIBER_RETRYING;
    polling_observe(fiber);
    if (fiber->polling.period > fabric.longest_period)
        fabric.longest_period = fiber->polling.period;
    return fiber->polling.period ||
           (fiber->is_unobserved && !fabric.command_count && fiber->polling.count > UNOBSERVED_TURNS);
}

static void give_turn(void)
{
    struct fiber *fiber = fabric.ready.first;
    fabric.ready.first = fiber->next;
    fabric.ready_count--;
    turn = (struct turn){.steps_left = steps_per_turn};
    fiber_resume(fiber);

    if (turn.has_acted) {
        if (fiber->flushes_output)
            fflush(stdout);
        fiber->polling = (struct polling){0};
        fiber->awaits_file &= fiber->state == FIBER_RETRYING;
        note_progress();
    } else if (only_waits(fiber)) {
        fabric.idle_turns++;
    } else {
        fabric.idle_turns = 0;
    }
    if (fiber->state == FIBER_ENDED) {
        note_progress();
        retire(fiber);
    } else if (fiber->state != FIBER_BLOCKED) {
        make_ready(fiber);
    }
}

static bool any_awaits_file(void)
{
    for (const struct fiber *fiber = fabric.ready.first; fiber; fiber = fiber->next)
        if (fiber->awaits_file)
            return true;
    return false;
}

static bool spin_for_news(unsigned seen)
{
    for (uint64_t start_ns = os_now_ns(); os_now_ns() - start_ns < SPIN_NS; os_thread_yield())
        if (atomic_load_explicit(&mail.news, memory_order_relaxed) != seen)
            return true;
    return false;
}

static void fail_commands(void)
{
    for (struct fiber *fiber = fabric.newest; fiber; fiber = fiber->older)
        if (!fiber->is_autorun)
            abandon(fiber);
}

/* No fiber can go on. Those that are ready try again afterwards. */
static void rest(unsigned seen)
{
    fabric.idle_turns = 0;
    if (!fabric.nap_ms && spin_for_news(seen))
        return;
    bool awaits_file = any_awaits_file();
    bool is_awaited = fabric.command_count && atomic_load(&mail.waiter_count);
    fabric.nap_ms = fabric.nap_ms < LONGEST_NAP_MS / 2 ? 2 * fabric.nap_ms + 1 : LONGEST_NAP_MS;
    uint64_t busy_ns = is_awaited ? os_busy_ns() : 0;

    atomic_store(&mail.is_asleep, true);
    if (awaits_file || is_awaited || (fabric.command_count && fabric.ready.first))
        os_wait_at_most(&mail.news, seen, fabric.nap_ms);
    else
        os_wait(&mail.news, seen);
    atomic_store(&mail.is_asleep, false);
    if (atomic_load(&mail.news) != seen)
        return;

    if (is_awaited && deadlock_is_due(&fabric.watch, fabric.nap_ms, os_busy_ns() - busy_ns)) {
        deadlock_report(fabric.newest, awaits_file);
        if (!awaits_file)
            fail_commands();
    }
    /* A kernel with arguments may be reading memory that the host changes, although it is not volatile. */
    for (struct fiber *fiber = fabric.ready.first; fiber; fiber = fiber->next)
        if (!fiber->is_autorun)
            fiber->polling = (struct polling){0};
}

static void serve(void *unused)
{
    (void)unused;
    pool_thread.is_helper = true;
    fiber_claim_thread();
    fabric.longest_period = 1;
    for (unsigned seen = 0;;) {
        unsigned news = atomic_load_explicit(&mail.news, memory_order_acquire);
        if (news != seen)
            read_mail();
        seen = news;
        if (fabric.idle_turns < fabric.ready_count * fabric.longest_period)
            give_turn();
        else
            rest(seen);
    }
}

void fabric_nudge(void)
{
    atomic_fetch_add(&mail.news, 1);
    if (atomic_load(&mail.is_asleep))
        os_wake_one(&mail.news);
}

bool fabric_add(struct fiber *fiber)
{
    os_lock(&mail.lock);
    if (!mail.has_thread)
        mail.has_thread = os_thread_start(serve, NULL, "weftcl-fabric", THREAD_STACK_BYTES);
    bool is_added = mail.has_thread && fiber_prepare(fiber);
    if (is_added)
        fiber_list_append(&mail.arrivals, fiber);
    os_unlock(&mail.lock);
    fabric_nudge();
    return is_added;
}

void fabric_dismiss(void)
{
    atomic_store(&mail.has_dismissals, true);
    fabric_nudge();
}

void fabric_count_waiter(int change)
{
    atomic_fetch_add(&mail.waiter_count, change);
    fabric_nudge();
}

/* The thread and its fibers belong to the parent. */
static void after_fork_in_child(void)
{
    memset(&mail, 0, sizeof mail);
    fabric = (struct fabric){0};
}

void fabric_start(unsigned steps)
{
    steps_per_turn = steps;
    os_on_fork(NULL, NULL, after_fork_in_child);
}
