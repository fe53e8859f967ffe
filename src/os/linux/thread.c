#include "os/thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct start {
    void (*run)(void *);
    void *argument;
    const char *name;
};

static void *thread_main(void *block)
{
    struct start start = *(struct start *)block;
    free(block);
    pthread_setname_np(pthread_self(), start.name);
    start.run(start.argument);
    return NULL;
}

/* A thread inherits its creator's mask. Faults stay open, so that the host's crash handlers see them. */
static void block_asynchronous_signals(sigset_t *previous)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

bool os_thread_start(void (*run)(void *), void *argument, const char *name, size_t stack_bytes)
{
    struct start *start = malloc(sizeof *start);
    if (!start)
        return false;
    *start = (struct start){run, argument, name};

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stack_bytes);

    sigset_t previous;
    pthread_t thread;
    block_asynchronous_signals(&previous);
    int error = pthread_create(&thread, &attributes, thread_main, start);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (error)
        free(start);
    return !error;
}

void os_call_without_signals(void (*call)(void *), void *argument)
{
    sigset_t previous;
    block_asynchronous_signals(&previous);
    call(argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

uint64_t os_thread_id(void)
{
    return (uint64_t)syscall(SYS_gettid);
}

bool os_others_were_killed(void)
{
    return false;
}

void os_thread_yield(void)
{
    sched_yield();
}

void os_thread_sleep(unsigned milliseconds)
{
    poll(NULL, 0, (int)milliseconds);
}

void os_wait(atomic_uint *word, unsigned expected)
{
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL);
}

void os_wait_at_most(atomic_uint *word, unsigned expected, unsigned milliseconds)
{
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, &limit);
}

void os_wake_one(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

void os_wake_all(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}
