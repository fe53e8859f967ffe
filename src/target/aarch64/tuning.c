/*
 * Nothing here has been measured on Arm. Latencies are those of LLVM 22's scheduling model for the core in each
 * comment, as llvm-mca prints them, and a core looks ahead 0.4 of that model's reorder buffer. The entries that were
 * fitted on a Zen 3 are taken over, with one more operation in a cycle for a core that has four vector pipes. NEON has
 * no gather, scatter, compressing or masked store.
 */
#include "target/aarch64/tuning.h"

#include <string.h>

#define COMMON .lane_load = 3, .lane_store = 3, .mispredicted_branch = 16, .float_latency = 4, .divide_latency = 10

/* neoverse-n1 */
static const struct tuning two_pipes = {
    "Cortex-A and Neoverse N1", COMMON, .operations_per_cycle = 3, .reordered_operations = 50, .load_latency = 5,
};

/* neoverse-n2 */
static const struct tuning neoverse_n2 = {
    "Neoverse N2 and later", COMMON, .operations_per_cycle = 3, .reordered_operations = 64, .load_latency = 6,
};

/* neoverse-v1. LLVM has no model of Apple's own since the A7, and the M1 has as many pipes as this. */
static const struct tuning four_pipes = {
    "Neoverse V and Apple M", COMMON, .operations_per_cycle = 4, .reordered_operations = 100, .load_latency = 6,
};

const struct tuning *aarch64_tuning(const struct target *target)
{
    if (strncmp(target->name, "neoverse-v", strlen("neoverse-v")) == 0 || strcmp(target->name, "apple-m1") == 0)
        return &four_pipes;
    return strcmp(target->name, "neoverse-n2") == 0 ? &neoverse_n2 : &two_pipes;
}
