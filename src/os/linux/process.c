#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/thread.h"

enum { CHILD_CHANNEL = 3, WATCHER_STACK_BYTES = 256 << 10 };

uint64_t os_process_id(void)
{
    return (uint64_t)getpid();
}

/* Keeps clear of the standard streams, which a host may have closed and may still write to. */
static int move_above_streams(int descriptor)
{
    if (descriptor > CHILD_CHANNEL)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, CHILD_CHANNEL + 1);
    close(descriptor);
    return moved;
}

static int spawn(pid_t *child, const char *const *arguments, int channel)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, CHILD_CHANNEL);

    /* In a group of its own, the child outlives a Ctrl-C that the host chooses to survive. */
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    int error = posix_spawn(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static uint64_t identity(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : UINT64_MAX;
}

static bool owns_channel(const struct os_process *process)
{
    return identity((int)process->channel.handle) == process->channel_identity;
}

bool os_process_start(struct os_process *process, const char *const *arguments)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    int ours = move_above_streams(ends[0]);
    int theirs = move_above_streams(ends[1]);
    pid_t child = 0;
    int error = ours < 0 || theirs < 0 ? EMFILE : spawn(&child, arguments, theirs);
    if (theirs >= 0)
        close(theirs);
    if (error) {
        if (ours >= 0)
            close(ours);
        errno = error;
        return false;
    }
    *process = (struct os_process){child, {ours}, identity(ours)};
    return true;
}

bool os_process_is_running(const struct os_process *process)
{
    return owns_channel(process) && poll(&(struct pollfd){(int)process->channel.handle, POLLRDHUP, 0}, 1, 0) <= 0;
}

uint64_t os_process_cpu_ns(const struct os_process *process)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid((pid_t)process->id, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void os_process_stop(struct os_process *process, char *how, size_t how_size)
{
    /* If the host has reaped the child, its id may be another process's by now. */
    pid_t child = (pid_t)process->id;
    int status = 0;
    pid_t reaped = waitpid(child, &status, WNOHANG);
    if (reaped == 0) {
        kill(child, SIGKILL);
        reaped = TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    }
    os_process_disown(process);

    if (!how)
        return;
    if (reaped != child)
        snprintf(how, how_size, "has ended");
    else if (WIFSIGNALED(status))
        snprintf(how, how_size, "was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(how, how_size, "exited with status %d", WEXITSTATUS(status));
}

void os_process_disown(struct os_process *process)
{
    if (owns_channel(process))
        close((int)process->channel.handle);
}

static void close_inherited(void *unused, const char *name)
{
    (void)unused;
    /* The listing's own descriptor is close-on-exec, which no inherited one can be. */
    int descriptor = (int)strtol(name, NULL, 10);
    if (descriptor > CHILD_CHANNEL && fcntl(descriptor, F_GETFD) == 0)
        close(descriptor);
}

static void exit_with_parent(void *unused)
{
    (void)unused;
    struct pollfd channel = {CHILD_CHANNEL, POLLRDHUP, 0};
    TEMP_FAILURE_RETRY(poll(&channel, 1, -1));
    _exit(0);
}

bool os_parent_channel(struct os_channel *channel)
{
    int type;
    socklen_t size = sizeof type;
    if (getsockopt(CHILD_CHANNEL, SOL_SOCKET, SO_TYPE, &type, &size) != 0)
        return false;

    /* A pipe or a lock of the host's must not stay open because we hold a copy. */
    os_folder_list("/proc/self/fd", close_inherited, NULL);
    close(STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    channel->handle = CHILD_CHANNEL;
    return os_thread_start(exit_with_parent, NULL, "weftcl-watcher", WATCHER_STACK_BYTES);
}

static bool await_channel(struct os_channel channel, short events, uint64_t deadline)
{
    uint64_t now = os_now_ns();
    if (now >= deadline)
        return false;
    uint64_t milliseconds = (deadline - now) / 1000000 + 1;
    poll(&(struct pollfd){(int)channel.handle, events, 0}, 1, milliseconds > INT_MAX ? -1 : (int)milliseconds);
    return true;
}

static enum os_transfer transfer(struct os_channel channel, char *data, size_t size, short event, uint64_t deadline)
{
    int flags = MSG_NOSIGNAL | (deadline == OS_NO_DEADLINE ? 0 : MSG_DONTWAIT);
    while (size) {
        ssize_t count = event == POLLOUT ? send((int)channel.handle, data, size, flags)
                                         : recv((int)channel.handle, data, size, flags);
        if (count > 0) {
            data += count;
            size -= (size_t)count;
        } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
            return OS_CLOSED;
        } else if (!await_channel(channel, event, deadline)) {
            return OS_TIMED_OUT;
        }
    }
    return OS_TRANSFERRED;
}

enum os_transfer os_channel_send(struct os_channel channel, const void *data, size_t size, uint64_t deadline)
{
    return transfer(channel, (char *)data, size, POLLOUT, deadline);
}

enum os_transfer os_channel_receive(struct os_channel channel, void *data, size_t size, uint64_t deadline)
{
    return transfer(channel, data, size, POLLIN, deadline);
}
