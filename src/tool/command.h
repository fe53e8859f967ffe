/* What the subcommands of `weftcl` share: their description, their flags and the way they fail. */
#ifndef WEFTCL_TOOL_COMMAND_H
#define WEFTCL_TOOL_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

enum { EXIT_USAGE = 2, COMMAND_MAX_FLAGS = 8 };

struct flag {
    const char *name;
    /* What the help calls its value, or NULL for a switch. */
    const char *value_name;
    const char *help;
    /* Gets the value, or the name for a switch. */
    const char **value;
};

struct command {
    const char *name;
    /* What the help calls the words after the flags, or NULL if there are none. */
    const char *operands;
    const char *summary;
    struct flag flags[COMMAND_MAX_FLAGS];
    /* All words are operands, flags included. */
    bool forwards_flags;
    /* `operands` ends with NULL. Returns the exit status. */
    int (*run)(char **operands);
};

extern const struct command register_command, unregister_command, env_command, doctor_command, smoke_command,
    matrix_command, cache_command, compile_command;

/* `words` starts with the command's name. */
int command_run(const struct command *command, int count, char **words);

/* Prints "weftcl: MESSAGE" and exits with `status`. */
__attribute__((format(printf, 2, 3))) _Noreturn void die(int status, const char *format, ...);

/* The tool is short-lived, so nobody frees the result. */
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);

char *folder_of(const char *path);
bool exists(const char *path);

/* One word that a POSIX shell reads back unchanged. */
char *shell_word(const char *word);

/* What errno says. */
const char *cause_of_failure(void);

#endif
