#include "os/lock.h"

#include <immintrin.h>

#include "os/thread.h"

enum { FREE, HELD, CONTENDED };

/* Most locks guard a few instructions, so the holder is usually done long before a sleep could begin. */
enum { SPINS = 64 };

static bool try_lock(struct os_lock *lock)
{
    unsigned expected = FREE;
    return atomic_compare_exchange_strong_explicit(&lock->state, &expected, HELD, memory_order_acquire,
                                                   memory_order_relaxed);
}

void os_lock(struct os_lock *lock)
{
    for (int spin = 0; spin < SPINS; spin++) {
        if (atomic_load_explicit(&lock->state, memory_order_relaxed) == FREE && try_lock(lock))
            return;
        _mm_pause();
    }
    while (atomic_exchange_explicit(&lock->state, CONTENDED, memory_order_acquire) != FREE)
        os_wait(&lock->state, CONTENDED);
}

void os_unlock(struct os_lock *lock)
{
    if (atomic_exchange_explicit(&lock->state, FREE, memory_order_release) == CONTENDED)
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
