/* Fronts the compiler's offline mode, which has the flags and their help. */
#include <stdlib.h>

#include "os/module.h"
#include "os/program.h"
#include "tool/command.h"
#include "tool/install.h"

static int run_compile(char **operands)
{
    const char *compiler = install_private_file("weftcl-compiler" OS_PROGRAM_SUFFIX);
    /* With no words the compiler would wait for a library to talk to it. */
    if (!*operands)
        die(EXIT_USAGE, "compile needs a file; see `weftcl compile --help`");
    /* The command's own name comes just before its operands, and serves as the program's. */
    operands[-1] = text("weftcl compile");
    os_program_become(compiler, operands - 1);
    die(EXIT_FAILURE, "cannot run %s: %s", compiler, cause_of_failure());
}

const struct command compile_command = {
    .name = "compile",
    .summary = "Build a kernel file for any CPU, and show its code or how it was vectorized",
    .forwards_flags = true,
    .run = run_compile,
};
