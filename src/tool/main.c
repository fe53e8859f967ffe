/* The `weftcl` command. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tool/command.h"

static const struct command *const commands[] = {
    &register_command, &unregister_command, &env_command, &doctor_command, &smoke_command, &matrix_command,
    &cache_command,    &compile_command,    NULL,
};

static void print_usage(FILE *stream)
{
    fputs("usage: weftcl COMMAND [FLAGS]\n       weftcl --version\n\n", stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`weftcl COMMAND --help` lists the flags of a command.\n", stream);
}

static int dispatch(int count, char **words)
{
    if (count == 0) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(words[0], "--version")) {
        puts("weftcl " WEFTCL_VERSION);
        return EXIT_SUCCESS;
    }
    for (const struct command *const *command = commands; *command; command++) {
        if (!strcmp(words[0], (*command)->name))
            return command_run(*command, count, words);
    }
    die(EXIT_USAGE, "\"%s\" is not a command; see `weftcl --help`", words[0]);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        die(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
