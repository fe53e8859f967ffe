#include "os/lock.h"

#include "os/arch/arch.h"
#include "os/thread.h"

/* A held lock has the number of its process above these bits, counted in forks. */
enum { FREE, HELD = 1, CONTENDED = 2, ONE_FORK = 4 };

/* Most locks guard a few instructions, so the holder is usually done long before a sleep could begin. */
enum { SPINS = 64 };

static unsigned held_here = HELD;

static void count_fork(void)
{
    held_here += ONE_FORK;
}

void os_lock_watch_forks(void)
{
    os_on_fork(NULL, NULL, count_fork);
}

static bool try_lock(struct os_lock *lock)
{
    unsigned expected = FREE;
    return atomic_compare_exchange_strong_explicit(&lock->state, &expected, held_here, memory_order_acquire,
                                                   memory_order_relaxed);
}

__attribute__((noinline)) static void await_lock(struct os_lock *lock)
{
    for (int spin = 0; spin < SPINS; spin++) {
        arch_pause();
        if (atomic_load_explicit(&lock->state, memory_order_relaxed) == FREE && try_lock(lock))
            return;
    }
    if (os_others_were_killed())
        return;
    unsigned contended = held_here | CONTENDED;
    while ((atomic_exchange_explicit(&lock->state, contended, memory_order_acquire) | CONTENDED) == contended)
        os_wait(&lock->state, contended);
}

void os_lock(struct os_lock *lock)
{
    if (!try_lock(lock))
        await_lock(lock);
}

void os_unlock(struct os_lock *lock)
{
    if (atomic_exchange_explicit(&lock->state, FREE, memory_order_release) & CONTENDED)
        os_wake_one(&lock->state);
}

void os_once(struct os_once *once, void (*initialize)(void))
{
    if (atomic_load_explicit(&once->done, memory_order_acquire))
        return;
    os_lock(&once->lock);
    if (!atomic_load_explicit(&once->done, memory_order_relaxed)) {
        initialize();
        atomic_store_explicit(&once->done, true, memory_order_release);
    }
    os_unlock(&once->lock);
}
