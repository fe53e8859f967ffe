/* Lines for the user's shell. */
#ifndef WEFTCL_TOOL_SHELL_H
#define WEFTCL_TOOL_SHELL_H

struct shell {
    const char *name;
    /* The line that sets a variable, for this shell and the programs that it starts. */
    char *(*assignment)(const char *name, const char *value);
    /* What goes before and after a command, to run its output. */
    const char *evaluation[2];
};

/* NULL names the system's usual one. Exits if there is none of that name. */
const struct shell *shell_named(const char *name);

/* The line that runs `weftcl ARGUMENTS` and then its output, in the system's usual shell. */
char *shell_evaluation(const char *arguments);

#endif
