#include "os/process.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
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
#include "os/linux/keeper.h"
#include "os/mapping.h"

enum { GO_BETWEEN_STACK_BYTES = 256 << 10, MAX_ARGUMENTS = 14 };

#define KEEPER_PATIENCE_NS UINT64_C(15000000000)

/* The same as clone(), which ThreadSanitizer intercepts and takes for a fork. */
int plain_clone(int (*run)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

uint64_t os_process_id(void)
{
    return (uint64_t)getpid();
}

bool os_process_is_fork(void)
{
    enum { FLAGS_AFTER_NAME = 7, PF_FORKNOEXEC = 0x40 };
    char status[256] = "";
    os_file_read_head("/proc/self/stat", status, sizeof status - 1);
    const char *field = strrchr(status, ')');
    for (int i = 0; field && i < FLAGS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & PF_FORKNOEXEC;
}

/* Keeps clear of the standard streams, which a host may have closed and may still write to. */
static int move_above_streams(int descriptor)
{
    if (descriptor > KEEPER_CHANNEL)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, KEEPER_CHANNEL + 1);
    close(descriptor);
    return moved;
}

static uint64_t identity(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static bool is_ours(struct os_channel channel)
{
    return channel.identity && identity((int)channel.handle) == channel.identity;
}

static void close_channel(struct os_channel channel)
{
    if (is_ours(channel))
        close((int)channel.handle);
}

/* Close both, also after a failure. */
static bool open_channel(struct os_channel *ours, struct os_channel *theirs)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    ends[0] = move_above_streams(ends[0]);
    ends[1] = move_above_streams(ends[1]);
    *ours = (struct os_channel){ends[0], identity(ends[0])};
    *theirs = (struct os_channel){ends[1], identity(ends[1])};
    errno = EMFILE;
    return ends[0] >= 0 && ends[1] >= 0;
}

static char **kept_environment;

void os_process_keep_environment(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    kept_environment = calloc(count + 1, sizeof *kept_environment);
    for (size_t i = 0; kept_environment && i < count; i++)
        kept_environment[i] = strdup(environ[i]);
}

struct spawn {
    const char *arguments[MAX_ARGUMENTS + 2];
    struct os_channel channel;
    struct os_channel keeper_channel;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
};

/* A process that lives only to start the keeper. It borrows the memory of the host, whose thread waits meanwhile. */
static int go_between(void *state)
{
    const struct spawn *spawn = state;
    pid_t keeper;
    int error = posix_spawn(&keeper, spawn->arguments[0], &spawn->actions, &spawn->attributes,
                            (char *const *)spawn->arguments, kept_environment);
    /* Not through memory: Valgrind and qemu give this process a copy. */
    struct keeper_greeting greeting = {.error = error};
    if (error)
        send((int)spawn->keeper_channel.handle, &greeting, sizeof greeting, MSG_NOSIGNAL);
    return 0;
}

/* A child that sends no signal when it ends is hidden from wait(), but only until it calls exec. */
static int run_go_between(struct spawn *spawn)
{
    char *stack = os_map(GO_BETWEEN_STACK_BYTES);
    if (!stack)
        return ENOMEM;
    /* The host's handlers must not run in it. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pid_t child = plain_clone(go_between, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK, spawn);
    /* qemu insists on the signal. */
    if (child < 0 && errno == EINVAL)
        child = plain_clone(go_between, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, spawn);
    int error = child < 0 ? errno : 0;
    if (child > 0)
        waitpid(child, NULL, __WALL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    os_unmap(stack, GO_BETWEEN_STACK_BYTES);
    return error;
}

static int spawn_keeper(struct spawn *spawn)
{
    posix_spawn_file_actions_init(&spawn->actions);
    int error = posix_spawn_file_actions_adddup2(&spawn->actions, (int)spawn->channel.handle, CHILD_CHANNEL);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&spawn->actions, (int)spawn->keeper_channel.handle, KEEPER_CHANNEL);

    /* In a group of their own, the two outlive a Ctrl-C that the host chooses to survive. */
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&spawn->attributes);
    posix_spawnattr_setsigmask(&spawn->attributes, &none);
    posix_spawnattr_setsigdefault(&spawn->attributes, &all);
    posix_spawnattr_setflags(&spawn->attributes,
                             POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    if (!error)
        error = run_go_between(spawn);
    posix_spawnattr_destroy(&spawn->attributes);
    posix_spawn_file_actions_destroy(&spawn->actions);
    return error;
}

static bool hear_keeper(const struct os_process *process, void *message, size_t size)
{
    return os_channel_receive(process->keeper_channel, message, size, os_now_ns() + KEEPER_PATIENCE_NS) ==
           OS_TRANSFERRED;
}

bool os_process_start(struct os_process *process, const char *private_folder, const char *const *arguments,
                      char **failed_program)
{
    char *keeper = os_path_join(private_folder, KEEPER_NAME);
    struct spawn spawn = {.arguments = {keeper}};
    for (size_t i = 0; arguments[i]; i++) {
        assert(i < MAX_ARGUMENTS);
        spawn.arguments[i + 1] = arguments[i];
    }
    *process = (struct os_process){0};
    bool is_prepared = keeper && open_channel(&process->channel, &spawn.channel) &&
                       open_channel(&process->keeper_channel, &spawn.keeper_channel);
    int error = is_prepared ? spawn_keeper(&spawn) : errno;
    close_channel(spawn.channel);
    close_channel(spawn.keeper_channel);

    struct keeper_greeting greeting = {.error = error};
    if (!error && !hear_keeper(process, &greeting, sizeof greeting))
        greeting = (struct keeper_greeting){.error = EPIPE};
    if (!error && !greeting.keeper)
        *failed_program = keeper;
    else
        free(keeper);

    process->id = greeting.process;
    process->keeper_id = greeting.keeper;
    process->is_adopted =
        greeting.keeper && waitid(P_PID, (id_t)greeting.keeper, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (greeting.error)
        os_process_stop(process, NULL, 0);
    errno = greeting.error;
    return !greeting.error;
}

bool os_process_is_running(const struct os_process *process)
{
    return is_ours(process->channel) && is_ours(process->keeper_channel) &&
           poll(&(struct pollfd){(int)process->channel.handle, POLLRDHUP, 0}, 1, 0) <= 0;
}

uint64_t os_process_cpu_ns(const struct os_process *process)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid((pid_t)process->id, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void os_process_pause(const struct os_process *process, bool is_paused)
{
    /* The id stays the child's for as long as the keeper lives. */
    if (os_process_is_running(process))
        kill((pid_t)process->id, is_paused ? SIGSTOP : SIGCONT);
}

void os_process_stop(struct os_process *process, char *how, size_t how_size)
{
    int status = 0;
    bool is_known = process->id && is_ours(process->keeper_channel) &&
                    shutdown((int)process->keeper_channel.handle, SHUT_WR) == 0 &&
                    hear_keeper(process, &status, sizeof status);
    /* A keeper that is silent may have been reaped by the host, and its id be another child's by now. */
    if (process->is_adopted && (is_known || !process->id))
        TEMP_FAILURE_RETRY(waitpid((pid_t)process->keeper_id, NULL, 0));
    os_process_disown(process);

    if (!how)
        return;
    if (!is_known)
        snprintf(how, how_size, "has ended");
    else if (WIFSIGNALED(status))
        snprintf(how, how_size, "was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(how, how_size, "exited with status %d", WEXITSTATUS(status));
}

void os_process_disown(struct os_process *process)
{
    close_channel(process->channel);
    close_channel(process->keeper_channel);
}

bool os_parent_channel(struct os_channel *channel)
{
    *channel = (struct os_channel){CHILD_CHANNEL, identity(CHILD_CHANNEL)};
    return is_ours(*channel);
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
