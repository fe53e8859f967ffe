/*
 * Judges whether new code is faster than the old, from turns that may be disturbed and need not do equal work. It goes
 * by ranks, so that outliers count for little: Mann and Whitney, Annals of Mathematical Statistics 18(1), 1947.
 */
#ifndef WEFTCL_RUNTIME_TIERING_TRIAL_H
#define WEFTCL_RUNTIME_TIERING_TRIAL_H

#include "runtime/program/measurements.h"

enum trial_verdict { TRIAL_OPEN, TRIAL_WON, TRIAL_LOST };

/* In the order B A A B A B B A, which never repeats and so cannot fall in step with a cycle of the application's. */
static inline bool trial_is_challengers_turn(unsigned turn)
{
    return !__builtin_parity(turn);
}

/* The verdict is the challenger's. After it, the trial is empty again. */
enum trial_verdict trial_add_turn(struct trial *trial, bool is_challenger, double ns_per_item);

#endif
