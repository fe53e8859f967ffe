/* Timings that are kept with a kernel and its variants. launch/ and tiering/ fill them in; all start as zeros. */
#ifndef WEFTCL_RUNTIME_PROGRAM_MEASUREMENTS_H
#define WEFTCL_RUNTIME_PROGRAM_MEASUREMENTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "os/lock.h"

enum { BREVITY_REMEMBERED = 8 };

/* The fingerprints of a kernel's latest short launches. */
struct brevity {
    _Atomic uint64_t fingerprints[BREVITY_REMEMBERED];
};

enum { TRIAL_MAX_TURNS = 48 };

/* Nanoseconds per work-item in each turn of one side. */
struct turns {
    unsigned count;
    float times[TRIAL_MAX_TURNS];
};

struct trial {
    struct turns incumbent;
    struct turns challenger;
};

/* The search for the fastest code for the launches that one hot variant suits. */
struct autotuning {
    /* These two are valid once the hot variant has had its own trial. */
    const struct variant_code *_Atomic best;      /* NULL for the baseline variant */
    const struct variant_code *_Atomic candidate; /* the one that is on trial, or NULL */
    atomic_bool has_verdict;
    atomic_bool is_over;
    atomic_uint turn;
    /* What the hot variant took to compile, in this process or an earlier one. 0 if that is not known. */
    _Atomic uint64_t own_compile_ns;

    struct os_lock lock;
    bool is_compiling;
    unsigned candidates_tried;
    uint64_t work_ns;
    uint64_t compile_ns;
    struct trial trial;
};

#endif
