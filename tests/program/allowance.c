/*
 * Runs the allowance on a made-up clock. `allowance CORES USED` is an application that keeps USED cores busy where it
 * can, beside a compile that never ends. Prints the share of the time in which the compile ran, and then for how many
 * milliseconds the price stays below 1 once the application's kernels want all cores. Between them is the share of the
 * time in which a compile of low urgency could have begun, and last comes the longest stretch of compiling, in ms.
 */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/program/allowance.h"

enum { STEP_NS = 8 * 1000 * 1000, STEPS = 10000 };

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    struct usage usage = {.now_ns = 1, .cores = (unsigned)strtoul(argv[1], NULL, 10)};
    double wanted = strtod(argv[2], NULL);
    struct allowance allowance = {0};
    allowance_resume(&allowance, usage);
    bool is_compiling = false;
    unsigned steps_compiled = 0, steps_spare = 0, stretch = 0, longest_stretch = 0;
    for (int step = 0; step < STEPS; step++) {
        is_compiling = allowance_permits(&allowance, is_compiling, URGENCY_USUAL);
        steps_compiled += is_compiling ? 1 : 0;
        stretch = is_compiling ? stretch + 1 : 0;
        longest_stretch = stretch > longest_stretch ? stretch : longest_stretch;
        steps_spare += allowance_permits(&allowance, false, URGENCY_LOW) ? 1 : 0;
        double available = is_compiling ? usage.cores - 1 : usage.cores;
        usage.now_ns += STEP_NS;
        usage.application_cpu_ns += (uint64_t)(STEP_NS * (wanted < available ? wanted : available));
        allowance_update(&allowance, usage, is_compiling);
    }
    unsigned steps_mispriced = 0;
    for (; allowance.price < 1; steps_mispriced++) {
        is_compiling = allowance_permits(&allowance, is_compiling, URGENCY_HIGH);
        usage.now_ns += STEP_NS;
        usage.application_cpu_ns += (uint64_t)STEP_NS * (is_compiling ? usage.cores - 1 : usage.cores);
        usage.is_short_of_cores = is_compiling;
        allowance_update(&allowance, usage, is_compiling);
    }
    printf("%f %f %u %u\n", (double)steps_compiled / STEPS, (double)steps_spare / STEPS,
           steps_mispriced * (STEP_NS / 1000000), longest_stretch * (STEP_NS / 1000000));
    return EXIT_SUCCESS;
}
