/* A mutex and one-time initialization. Both start as zeros and need no clean-up. */
#ifndef WEFTCL_OS_LOCK_H
#define WEFTCL_OS_LOCK_H

#include <stdatomic.h>

struct os_lock {
    atomic_uint state;
};

void os_lock(struct os_lock *lock);
void os_unlock(struct os_lock *lock);

struct os_once {
    atomic_bool done;
    struct os_lock lock;
};

void os_once(struct os_once *once, void (*initialize)(void));

#endif
