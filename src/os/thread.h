/* Threads, and waiting on a word of memory. */
#ifndef WEFTCL_OS_THREAD_H
#define WEFTCL_OS_THREAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts a detached thread that takes none of the host's asynchronous signals. */
bool os_thread_start(void (*run)(void *), void *argument, const char *name, size_t stack_bytes);
/* Makes a call during which any thread that is started takes none of them either. */
void os_call_without_signals(void (*call)(void *), void *argument);
uint64_t os_thread_id(void);
/* Windows ends every other thread, wherever it is, before a library's exit handlers run. */
bool os_others_were_killed(void);
void os_thread_yield(void);
void os_thread_sleep(unsigned milliseconds);

/* Sleeps if `*word` is `expected`. May return for no reason. */
void os_wait(atomic_uint *word, unsigned expected);
void os_wait_at_most(atomic_uint *word, unsigned expected, unsigned milliseconds);
void os_wake_one(atomic_uint *word);
void os_wake_all(atomic_uint *word);

/* Hooks around the host's fork(), where there is one. Any may be NULL. Later `before` hooks run first. */
void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
