/*
 * Preloaded into every emulated program. qemu leaves it to the kernel to start a program, which knows nothing of
 * AArch64 unless binfmt_misc has been set up. This puts qemu in front of such a one.
 */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define QEMU "/usr/bin/qemu-aarch64"

enum { MAX_WORDS = 256 };

/* A native program could not load this. Each qemu sets the variable anew, from QEMU_SET_ENV. */
__attribute__((constructor)) static void hide_from_children(void)
{
    unsetenv("LD_PRELOAD");
}

static bool needs_qemu(const char *path)
{
    Elf64_Ehdr header = {0};
    int file = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool is_read = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return is_read && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

struct command {
    const char *path;
    char *const *arguments;
    const char *words[MAX_WORDS];
};

static void emulate_if_needed(struct command *command)
{
    if (!needs_qemu(command->path))
        return;
    const char *start[] = {QEMU, "-0", command->arguments[0], command->path};
    memcpy(command->words, start, sizeof start);
    for (size_t from = 1, to = sizeof start / sizeof *start; command->arguments[from] && to + 1 < MAX_WORDS;)
        command->words[to++] = command->arguments[from++];
    command->path = QEMU;
    command->arguments = (char *const *)command->words;
}

int execve(const char *path, char *const arguments[], char *const variables[])
{
    struct command command = {path, arguments};
    emulate_if_needed(&command);
    return ((__typeof__(execve) *)dlsym(RTLD_NEXT, "execve"))(command.path, command.arguments, variables);
}

int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

int posix_spawn(pid_t *process, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[], char *const variables[])
{
    struct command command = {path, arguments};
    emulate_if_needed(&command);
    return ((__typeof__(posix_spawn) *)dlsym(RTLD_NEXT, "posix_spawn"))(process, command.path, actions, attributes,
                                                                        command.arguments, variables);
}
