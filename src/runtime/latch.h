/* A word that opens once. Opening it costs a system call only if a thread sleeps on it. */
#ifndef WEFTCL_RUNTIME_LATCH_H
#define WEFTCL_RUNTIME_LATCH_H

#include "os/thread.h"

enum { LATCH_CLOSED, LATCH_SLEPT_ON, LATCH_OPEN };

static inline bool latch_is_open(const atomic_uint *latch)
{
    return atomic_load_explicit(latch, memory_order_acquire) == LATCH_OPEN;
}

static inline void latch_open(atomic_uint *latch)
{
    if (atomic_exchange(latch, LATCH_OPEN) == LATCH_SLEPT_ON)
        os_wake_all(latch);
}

static inline void latch_sleep(atomic_uint *latch)
{
    unsigned closed = LATCH_CLOSED;
    atomic_compare_exchange_strong(latch, &closed, LATCH_SLEPT_ON);
    while (!latch_is_open(latch))
        os_wait(latch, LATCH_SLEPT_ON);
}

#endif
