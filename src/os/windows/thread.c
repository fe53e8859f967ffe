#include "os/thread.h"

#include <stdlib.h>

#include "os/windows/machine.h"

struct start {
    void (*run)(void *);
    void *argument;
};

static DWORD WINAPI enter_thread(void *allocated)
{
    struct start start = *(struct start *)allocated;
    free(allocated);
    start.run(start.argument);
    return 0;
}

bool os_thread_start(void (*run)(void *), void *argument, const char *name, size_t stack_bytes)
{
    (void)name;
    struct start *start = malloc(sizeof *start);
    if (!start)
        return false;
    *start = (struct start){run, argument};
    DWORD flags = STACK_SIZE_PARAM_IS_A_RESERVATION | CREATE_SUSPENDED;
    HANDLE thread = CreateThread(NULL, stack_bytes, enter_thread, start, flags, NULL);
    if (!win32_result(thread != NULL)) {
        free(start);
        return false;
    }
    assign_processor_group(thread);
    ResumeThread(thread);
    CloseHandle(thread);
    return true;
}

/* Windows delivers no asynchronous signal to a running thread. */
void os_call_without_signals(void (*call)(void *), void *argument)
{
    call(argument);
}

uint64_t os_thread_id(void)
{
    return GetCurrentThreadId();
}

bool os_others_were_killed(void)
{
    __declspec(dllimport) BOOLEAN NTAPI RtlDllShutdownInProgress(void);
    return RtlDllShutdownInProgress();
}

void os_thread_yield(void)
{
    SwitchToThread();
}

void os_thread_sleep(unsigned milliseconds)
{
    Sleep(milliseconds);
}

void os_wait(atomic_uint *word, unsigned expected)
{
    WaitOnAddress((void *)word, &expected, sizeof expected, INFINITE);
}

void os_wait_at_most(atomic_uint *word, unsigned expected, unsigned milliseconds)
{
    WaitOnAddress((void *)word, &expected, sizeof expected, milliseconds);
}

void os_wake_one(atomic_uint *word)
{
    WakeByAddressSingle((void *)word);
}

void os_wake_all(atomic_uint *word)
{
    WakeByAddressAll((void *)word);
}

/* Windows has no fork(). */
void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before;
    (void)in_parent;
    (void)in_child;
}
