/* A private process and the byte stream between it and its owner. A failure leaves its cause in errno. */
#ifndef WEFTCL_OS_PROCESS_H
#define WEFTCL_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct os_channel {
    intptr_t handle;
    uint64_t identity; /* the host may close our handle, and its number be used again */
};

struct os_process {
    intptr_t id;
    struct os_channel channel;
    intptr_t keeper_id;
    struct os_channel keeper_channel;
    /* This process adopts orphans, as the first of a container does, so its wait() blocks while the other runs. */
    bool is_adopted;
};

enum os_transfer { OS_TRANSFERRED, OS_CLOSED, OS_TIMED_OUT };

/* A deadline is a value of os_now_ns(). */
#define OS_NO_DEADLINE UINT64_MAX

uint64_t os_process_id(void);
/* Whether this process is a forked copy of another, even if the fork came before this code was loaded. */
bool os_process_is_fork(void);

/*
 * Call once, before the first os_process_start(), on a thread of the host's. Children get the environment as it is
 * then, since another thread cannot read it while the host changes it.
 */
void os_process_keep_environment(void);

/*
 * `arguments` starts with the program's path and ends with NULL. The child shares only standard error, and ends as soon
 * as this process does. It raises no SIGCHLD here, and wait() does not see it. `private_folder` holds the helper that
 * this takes on Linux. `*failed_program` is set, for free(), if the cause of a failure lies in that helper.
 */
bool os_process_start(struct os_process *process, const char *private_folder, const char *const *arguments,
                      char **failed_program);
/* False once the child has ended, or the channel to it is lost. */
bool os_process_is_running(const struct os_process *process);
/* The processor time that the child has used. */
uint64_t os_process_cpu_ns(const struct os_process *process);
/* Keeps the child from running, or lets it go on. */
void os_process_pause(const struct os_process *process, bool is_paused);
/* Ends the child if it still runs, and frees it. `how`, if not NULL, gets words such as "was ended by signal 9". */
void os_process_stop(struct os_process *process, char *how, size_t how_size);
/* For a forked copy of the parent: lets go of the child and leaves it running. */
void os_process_disown(struct os_process *process);

/* For the child. */
bool os_parent_channel(struct os_channel *channel);

/* Both move exactly `size` bytes, and raise no signal. */
enum os_transfer os_channel_send(struct os_channel channel, const void *data, size_t size, uint64_t deadline);
enum os_transfer os_channel_receive(struct os_channel channel, void *data, size_t size, uint64_t deadline);

#endif
