/*
 * Settles by the clock what the compiler could only estimate. A hot variant names other widths that may be faster.
 * Each of these rivals is compiled in the background, takes turns with the fastest so far, and replaces it if it wins.
 */
#ifndef WEFTCL_RUNTIME_PROGRAM_CONTEST_H
#define WEFTCL_RUNTIME_PROGRAM_CONTEST_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "os/lock.h"

struct compiled_kernel;
struct variant_code;

/* All zeros at first. */
struct contest {
    const struct variant_code *_Atomic champion; /* NULL for the hot variant itself */
    const struct variant_code *_Atomic challenger;
    atomic_uint turn;
    atomic_bool is_over;

    struct os_lock lock;
    bool is_compiling;
    unsigned rivals_tried;
    uint64_t work_ns;
    uint64_t compile_ns;
    /* Nanoseconds per work-item in this round, of the champion and of the challenger. */
    struct score {
        double least;
        double total;
        unsigned count;
    } scores[2];
};

/* The code for the next `*count` groups of a launch that `hot` suits. It may lower the count. */
const struct variant_code *contest_choose(const struct variant_code *hot, uint64_t groups, uint64_t expected_ns,
                                          unsigned threads, uint64_t *count);
void contest_record(struct compiled_kernel *kernel, const struct variant_code *hot, const struct variant_code *chosen,
                    uint64_t work_ns, double items);

#endif
