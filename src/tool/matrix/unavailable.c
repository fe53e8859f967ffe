/* In place of the matrix, on a system that its emulators do not run on. */
#include <stdlib.h>

#include "tool/command.h"

static int refuse(char **operands)
{
    (void)operands;
    die(EXIT_FAILURE, "matrix needs Linux; under Intel SDE, run `sde -hsw -- weftcl smoke` and the like");
}

const struct command matrix_command = {
    .name = "matrix",
    .summary = "Run `smoke` on emulated CPUs (only on Linux)",
    .forwards_flags = true,
    .run = refuse,
};
