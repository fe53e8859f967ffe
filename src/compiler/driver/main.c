#include <stdio.h>
#include <stdlib.h>

#include "compiler/codegen/machine.h"
#include "compiler/driver/modes.h"
#include "os/program.h"
#include "os/thread.h"

/* Clang recurses once for each term of a long expression. */
enum { STACK_BYTES = 256 << 20 };

struct arguments {
    int argc;
    char **argv;
};

static void run(void *argument)
{
    const struct arguments *arguments = argument;
    int status = arguments->argc > 1 ? compile_offline(arguments->argc, arguments->argv) : serve();
    /* LLVM's destructors have nothing to save. */
    _Exit(fflush(NULL) == 0 ? status : EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    /* A fresh page costs more than filling it. */
    os_heap_retain();
    machine_initialize();

    struct arguments arguments = {argc, argv};
    if (!os_thread_start(run, &arguments, "weftcl-compiler", STACK_BYTES))
        run(&arguments);
    for (atomic_uint never = 0;;)
        os_wait(&never, 0);
}
