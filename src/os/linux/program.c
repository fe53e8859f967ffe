#include "os/program.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void os_output_unbuffer(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
}

void os_heap_retain(void)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 8 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

bool os_program_is_runnable(const char *path)
{
    return access(path, X_OK) == 0;
}

void os_program_become(const char *path, char *const *arguments)
{
    execv(path, arguments);
}

static FILE *read_end(int ends[2], bool is_started)
{
    close(ends[1]);
    FILE *output = is_started ? fdopen(ends[0], "r") : NULL;
    if (!output)
        close(ends[0]);
    return output;
}

bool os_program_open(struct os_child *child, const char *const *arguments)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t id = 0;
    int error = posix_spawnp(&id, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    *child = (struct os_child){id, read_end(ends, !error)};
    return child->output != NULL;
}

static int await_status(struct os_child *child)
{
    int status = 0;
    fclose(child->output);
    waitpid((pid_t)child->id, &status, 0);
    return status;
}

void os_program_close(struct os_child *child)
{
    await_status(child);
}

bool os_copy_start(struct os_child *copy)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    *copy = (struct os_child){.id = fork()};
    if (copy->id == 0) {
        dup2(ends[1], STDOUT_FILENO);
        read_end(ends, false);
        return true;
    }
    copy->output = read_end(ends, copy->id > 0);
    return copy->output != NULL;
}

void os_copy_join(struct os_child *copy)
{
    int status = await_status(copy);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    if (status)
        exit(EXIT_FAILURE);
}
