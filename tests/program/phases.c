/*
 * `phases BUILD` is an application that has used both its cores, then waits BUILD milliseconds for a compiler, and then
 * idles. Prints how many milliseconds after its busy phase a compile may begin: for a kernel in use, and for one at
 * rest.
 */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/program/allowance.h"

enum { MILLISECOND = 1000 * 1000, STEP_MS = 16, CORES = 2 };

static unsigned delay_ms(unsigned build_ms, bool is_in_use)
{
    struct usage usage = {.now_ns = 1, .cores = CORES};
    struct allowance allowance = {0};
    allowance_resume(&allowance, usage);
    unsigned elapsed_ms = 0;
    do {
        elapsed_ms += STEP_MS;
        usage.now_ns += (uint64_t)STEP_MS * MILLISECOND;
        usage.busy_compilers = elapsed_ms <= build_ms ? 1 : 0;
        allowance_update(&allowance, usage, false);
    } while (!allowance_favours_start(&allowance, is_in_use));
    return elapsed_ms;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    unsigned build_ms = (unsigned)strtoul(argv[1], NULL, 10);
    printf("%u %u\n", delay_ms(build_ms, true), delay_ms(build_ms, false));
    return EXIT_SUCCESS;
}
