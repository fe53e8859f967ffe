/*
 * `activity PERIOD REST` is a kernel that has worked every PERIOD milliseconds, and has now rested for REST. Prints the
 * chance that it will run again.
 */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/program/activity.h"

enum { MILLISECOND = 1000 * 1000, LAUNCHES = 3 };

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    uint64_t period_ns = strtoul(argv[1], NULL, 10) * MILLISECOND, rest_ns = strtoul(argv[2], NULL, 10) * MILLISECOND;
    struct activity activity = {0};
    for (uint64_t now_ns = MILLISECOND; now_ns <= LAUNCHES * period_ns; now_ns += MILLISECOND)
        activity_update(&activity, now_ns / period_ns, now_ns);
    printf("%f\n", activity_update(&activity, LAUNCHES, LAUNCHES * period_ns + rest_ns));
    return EXIT_SUCCESS;
}
