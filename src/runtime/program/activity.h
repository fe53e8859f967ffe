/* Whether a kernel is still in use. Programs work in phases, and code for one that is over saves nothing. */
#ifndef WEFTCL_RUNTIME_PROGRAM_ACTIVITY_H
#define WEFTCL_RUNTIME_PROGRAM_ACTIVITY_H

#include <stdbool.h>
#include <stdint.h>

/* Starts as zeros. */
struct activity {
    uint64_t work_ns;
    uint64_t worked_at_ns;
    uint64_t rest_ns;
    /* Of the rests that it has come back from. */
    uint64_t longest_rest_ns;
};

/* Takes the kernel's work so far. Returns the chance, from 0 to 1, that it will run again. */
double activity_update(struct activity *activity, uint64_t work_ns, uint64_t now_ns);

static inline bool activity_keeps_rhythm(const struct activity *activity)
{
    return activity->rest_ns <= activity->longest_rest_ns;
}

#endif
