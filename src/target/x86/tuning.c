/*
 * Latencies and the costs of gathers, scatters, compressing and masked stores are those of LLVM 22's scheduling model
 * for the CPU in each comment, as llvm-mca prints them; a cycle counts as `operations_per_cycle` operations. The other
 * entries were fitted to the benchmark's kernels on a Zen 3, and are taken over for the rest.
 */
#include "target/x86/tuning.h"

#include <string.h>

#include "target/x86/features.h"

#define FITTED .operations_per_cycle = 3, .lane_load = 3, .lane_store = 3, .mispredicted_branch = 16

/* znver3. Gathers are microcoded, and `vmaskmovps` to memory takes 12 cycles. */
static const struct tuning zen = {
    "Zen 1 to 3",
    FITTED,
    .reordered_operations = 100,
    .float_latency = 4,
    .divide_latency = 11,
    .load_latency = 8,
    .masked_store = 36,
};

/* znver4. The model has no figures for gathers, scatters or compressing, which are microcoded, so none is used. */
static const struct tuning zen_avx512 = {
    "Zen 4 and later", FITTED, .reordered_operations = 130, .float_latency = 4, .divide_latency = 11, .load_latency = 8,
    .masked_store = 3,
};

/* skylake. Microcode updates have since made gathers slower than single loads, here and up to Ice Lake. */
static const struct tuning core = {
    "Nehalem to Skylake",       FITTED,
    .reordered_operations = 90, .float_latency = 4,
    .divide_latency = 11,       .load_latency = 7,
    .masked_store = 3,
};

/* skylake-avx512: 16 lanes scatter in 16 cycles, and compress to memory in 2. */
static const struct tuning skylake_server = {
    "Skylake and Cascade Lake servers",
    FITTED,
    .reordered_operations = 90,
    .float_latency = 4,
    .divide_latency = 11,
    .load_latency = 7,
    .compress = 0.4,
    .masked_store = 3,
};

/* icelake-server: 16 lanes scatter in 8 cycles. */
static const struct tuning ice_lake = {
    "Ice Lake",
    FITTED,
    .reordered_operations = 140,
    .float_latency = 4,
    .divide_latency = 11,
    .load_latency = 7,
    .scatter = 1.5,
    .compress = 0.4,
    .masked_store = 1.5,
};

/* alderlake: 8 lanes gather in 2.67 cycles. */
static const struct tuning alder_lake = {
    "Alder Lake and later", FITTED,      .reordered_operations = 200, .float_latency = 4, .divide_latency = 11,
    .load_latency = 8,      .gather = 1, .masked_store = 3,
};

/* sapphirerapids: 16 lanes gather in 5.33 cycles and scatter in 8. */
static const struct tuning sapphire_rapids = {
    "Sapphire Rapids and later",
    FITTED,
    .reordered_operations = 200,
    .float_latency = 4,
    .divide_latency = 11,
    .load_latency = 8,
    .gather = 1,
    .scatter = 1.5,
    .compress = 0.4,
    .masked_store = 1.5,
};

const struct tuning *x86_tuning(const struct target *target)
{
    bool has_avx512 = target_has(target, TARGET_AVX512F);
    if (strncmp(target->name, "znver", strlen("znver")) == 0)
        return has_avx512 ? &zen_avx512 : &zen;
    if (target_has(target, TARGET_AVXVNNI))
        return has_avx512 ? &sapphire_rapids : &alder_lake;
    if (has_avx512)
        return target_has(target, TARGET_AVX512VBMI2) ? &ice_lake : &skylake_server;
    return &core;
}
