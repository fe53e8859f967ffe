/*
 * The processor time that background compiles may take: all that the application leaves idle, and a small share when it
 * leaves none. Pure functions of the readings that they are given.
 */
#ifndef WEFTCL_RUNTIME_PROGRAM_ALLOWANCE_H
#define WEFTCL_RUNTIME_PROGRAM_ALLOWANCE_H

#include <stdbool.h>
#include <stdint.h>

struct usage {
    uint64_t now_ns;
    uint64_t application_cpu_ns;
    unsigned cores;
    /* Compiler processes that the application is waiting for. */
    unsigned busy_compilers;
    /* At this moment a kernel could use more cores than it has. */
    bool is_short_of_cores;
};

/* A compile of low urgency waits for credit to spare, and one of high urgency needs none. */
enum urgency { URGENCY_LOW, URGENCY_USUAL, URGENCY_HIGH };

struct allowance {
    /* The part of a compile's time that the application loses: 0 if it leaves a core idle, 1 if it uses them all. */
    double price;
    /* The time that the application may still lose. */
    double credit_ns;
    /* The part of that which it may lose at one stretch. */
    double burst_ns;

    uint64_t updated_ns;
    uint64_t priced_ns;
    /* Since when the price has been below 1 while the application waited for no compiler, or 0. */
    uint64_t calm_since_ns;
    /* For how long kernels have been short of a core since, beyond what the price expects. */
    double unexpected_loss_ns;
    struct usage unpriced_since;
};

/* Call before the first update, and after any time without updates. `allowance` starts as zeros. */
void allowance_resume(struct allowance *allowance, struct usage usage);
/* `was_compiling` is about the time since the last call. */
void allowance_update(struct allowance *allowance, struct usage usage, bool was_compiling);
bool allowance_permits(const struct allowance *allowance, bool is_compiling, enum urgency urgency);
/*
 * A low price may only mean that the application is between two phases, or waits for the code that it will run next.
 * A compile that began then would be in the next phase's way. `is_in_use` says whether its kernel still runs as before.
 */
bool allowance_favours_start(const struct allowance *allowance, bool is_in_use);

#endif
