/*
 * The one thread on which all kernels that use channels take turns, each as a fiber. A channel therefore needs no lock,
 * its packets stay in one cache, and it is known when no kernel can go on.
 */
#ifndef WEFTCL_RUNTIME_FPGA_FABRIC_H
#define WEFTCL_RUNTIME_FPGA_FABRIC_H

#include "runtime/fpga/fiber.h"

/* These are for any thread. */

/* Call once. `steps_per_turn` bounds the runs of transfers and the loop iterations of a fiber while others are ready.
 */
void fabric_start(unsigned steps_per_turn);
/* Runs a fiber whose owner's members are set, and the rest zero. False, with no call of `finish`, if it cannot. */
bool fabric_add(struct fiber *fiber);
/* Abandons the fibers whose `is_dismissed` has been set. */
void fabric_dismiss(void);
/* Says that a pipe has changed. */
void fabric_nudge(void);
/* Counts the application's threads that sleep until a command ends. */
void fabric_count_waiter(int change);

/* The rest is for the running fiber. */

struct turn {
    /* Kernels set this too, when they touch memory that others can see; compiler/fpga/turns.c has the rules. */
    bool has_acted;
    unsigned steps_left;
};

extern struct turn turn;

static inline void fabric_step(void)
{
    if (--turn.steps_left == 0)
        fiber_suspend(FIBER_READY);
}

/* Makes the fibers of a channel's list ready. */
void fabric_wake(struct fiber_list *blocked);

#endif
