#include "target/target.h"

#include <cpuid.h>
#include <stdio.h>
#include <string.h>

#include "target/x86/features.h"
#include "target/x86/tuning.h"

enum cpuid_register { EAX, EBX, ECX, EDX };

/* The register files that the operating system must save, as bits of XCR0. */
enum saved_state { STATE_ANY = 0, STATE_YMM = 0x06, STATE_ZMM = 0xe6 };

#define BIT(feature) (UINT64_C(1) << TARGET_##feature)

static const struct feature_source {
    const char *name;
    uint32_t leaf;
    uint32_t subleaf;
    enum cpuid_register cpuid_register;
    unsigned bit;
    enum saved_state state;
    /* What LLVM takes the feature to imply. A hypervisor may show one without the other. */
    uint64_t implied;
} sources[TARGET_FEATURE_COUNT] = {
    [TARGET_SSE3] = {"sse3", 1, 0, ECX, 0, STATE_ANY, 0},
    [TARGET_SSSE3] = {"ssse3", 1, 0, ECX, 9, STATE_ANY, BIT(SSE3)},
    [TARGET_SSE4_1] = {"sse4.1", 1, 0, ECX, 19, STATE_ANY, BIT(SSSE3)},
    [TARGET_SSE4_2] = {"sse4.2", 1, 0, ECX, 20, STATE_ANY, BIT(SSE4_1)},
    [TARGET_POPCNT] = {"popcnt", 1, 0, ECX, 23, STATE_ANY, 0},
    [TARGET_CX16] = {"cx16", 1, 0, ECX, 13, STATE_ANY, 0},
    [TARGET_AVX] = {"avx", 1, 0, ECX, 28, STATE_YMM, BIT(SSE4_2)},
    [TARGET_F16C] = {"f16c", 1, 0, ECX, 29, STATE_YMM, BIT(AVX)},
    [TARGET_FMA] = {"fma", 1, 0, ECX, 12, STATE_YMM, BIT(AVX)},
    [TARGET_AVX2] = {"avx2", 7, 0, EBX, 5, STATE_YMM, BIT(AVX)},
    [TARGET_BMI] = {"bmi", 7, 0, EBX, 3, STATE_ANY, 0},
    [TARGET_BMI2] = {"bmi2", 7, 0, EBX, 8, STATE_ANY, 0},
    [TARGET_LZCNT] = {"lzcnt", 0x80000001, 0, ECX, 5, STATE_ANY, 0},
    [TARGET_MOVBE] = {"movbe", 1, 0, ECX, 22, STATE_ANY, 0},
    [TARGET_AVX512F] = {"avx512f", 7, 0, EBX, 16, STATE_ZMM, BIT(AVX2) | BIT(FMA) | BIT(F16C)},
    [TARGET_AVX512CD] = {"avx512cd", 7, 0, EBX, 28, STATE_ZMM, BIT(AVX512F)},
    [TARGET_AVX512DQ] = {"avx512dq", 7, 0, EBX, 17, STATE_ZMM, BIT(AVX512F)},
    [TARGET_AVX512BW] = {"avx512bw", 7, 0, EBX, 30, STATE_ZMM, BIT(AVX512F)},
    [TARGET_AVX512VL] = {"avx512vl", 7, 0, EBX, 31, STATE_ZMM, BIT(AVX512F)},
    [TARGET_AVX512VNNI] = {"avx512vnni", 7, 0, ECX, 11, STATE_ZMM, BIT(AVX512F)},
    [TARGET_AVX512VBMI] = {"avx512vbmi", 7, 0, ECX, 1, STATE_ZMM, BIT(AVX512BW)},
    [TARGET_AVX512VBMI2] = {"avx512vbmi2", 7, 0, ECX, 6, STATE_ZMM, BIT(AVX512BW)},
    [TARGET_AVX512BITALG] = {"avx512bitalg", 7, 0, ECX, 12, STATE_ZMM, BIT(AVX512BW)},
    [TARGET_AVX512VPOPCNTDQ] = {"avx512vpopcntdq", 7, 0, ECX, 14, STATE_ZMM, BIT(AVX512F)},
    [TARGET_GFNI] = {"gfni", 7, 0, ECX, 8, STATE_ANY, 0},
    [TARGET_AVXVNNI] = {"avxvnni", 7, 1, EAX, 4, STATE_YMM, BIT(AVX2)},
    [TARGET_AVX512BF16] = {"avx512bf16", 7, 1, EAX, 5, STATE_ZMM, BIT(AVX512BW)},
    [TARGET_AVX512FP16] = {"avx512fp16", 7, 0, EDX, 23, STATE_ZMM, BIT(AVX512BW) | BIT(AVX512DQ) | BIT(AVX512VL)},
};

#define NEHALEM (BIT(SSE3) | BIT(SSSE3) | BIT(SSE4_1) | BIT(SSE4_2) | BIT(POPCNT) | BIT(CX16))
#define SANDY_BRIDGE (NEHALEM | BIT(AVX))
#define HASWELL (SANDY_BRIDGE | BIT(F16C) | BIT(FMA) | BIT(AVX2) | BIT(BMI) | BIT(BMI2) | BIT(LZCNT) | BIT(MOVBE))
#define ALDER_LAKE (HASWELL | BIT(GFNI) | BIT(AVXVNNI))
#define SKYLAKE_SP (HASWELL | BIT(AVX512F) | BIT(AVX512CD) | BIT(AVX512DQ) | BIT(AVX512BW) | BIT(AVX512VL))
#define CASCADE_LAKE (SKYLAKE_SP | BIT(AVX512VNNI))
#define ICE_LAKE \
    (CASCADE_LAKE | BIT(AVX512VBMI) | BIT(AVX512VBMI2) | BIT(AVX512BITALG) | BIT(AVX512VPOPCNTDQ) | BIT(GFNI))
#define SAPPHIRE_RAPIDS (ICE_LAKE | BIT(AVXVNNI) | BIT(AVX512BF16) | BIT(AVX512FP16))
#define ZEN4 (ICE_LAKE | BIT(AVX512BF16))

struct model {
    uint64_t features;
    const char *name;
};

static const struct named_model {
    const char *alias;
    struct model model;
} named[] = {
    {"sse4.2", {NEHALEM, "nehalem"}},
    {"corei7", {NEHALEM, "nehalem"}},
    {"nehalem", {NEHALEM, "nehalem"}},
    {"avx", {SANDY_BRIDGE, "sandybridge"}},
    {"corei7-avx", {SANDY_BRIDGE, "sandybridge"}},
    {"sandybridge", {SANDY_BRIDGE, "sandybridge"}},
    {"ivybridge", {SANDY_BRIDGE | BIT(F16C), "ivybridge"}},
    {"avx2", {HASWELL, "haswell"}},
    {"core-avx2", {HASWELL, "haswell"}},
    {"haswell", {HASWELL, "haswell"}},
    {"broadwell", {HASWELL, "broadwell"}},
    {"skylake", {HASWELL, "skylake"}},
    {"alderlake", {ALDER_LAKE, "alderlake"}},
    {"avx512", {SKYLAKE_SP, "skylake-avx512"}},
    {"skx", {SKYLAKE_SP, "skylake-avx512"}},
    {"skylake-avx512", {SKYLAKE_SP, "skylake-avx512"}},
    {"cascadelake", {CASCADE_LAKE, "cascadelake"}},
    {"icelake-client", {ICE_LAKE, "icelake-client"}},
    {"icelake-server", {ICE_LAKE, "icelake-server"}},
    {"sapphirerapids", {SAPPHIRE_RAPIDS, "sapphirerapids"}},
    {"graniterapids", {SAPPHIRE_RAPIDS, "graniterapids"}},
    {"znver1", {HASWELL, "znver1"}},
    {"znver2", {HASWELL, "znver2"}},
    {"znver3", {HASWELL, "znver3"}},
    {"znver4", {ZEN4, "znver4"}},
    {"znver5", {ZEN4 | BIT(AVXVNNI), "znver5"}},
};

/* CPUID costs microseconds in a virtual machine, so each leaf is read once. */
struct cpuid_leaves {
    uint32_t vendor[4];
    uint32_t basic[4];
    uint32_t structured[2][4];
    uint32_t extended[4];
};

static void cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4])
{
    __cpuid_count(leaf, subleaf, registers[EAX], registers[EBX], registers[ECX], registers[EDX]);
}

static struct cpuid_leaves read_leaves(void)
{
    struct cpuid_leaves leaves = {0};
    cpuid(0, 0, leaves.vendor);
    cpuid(1, 0, leaves.basic);
    if (leaves.vendor[EAX] >= 7)
        cpuid(7, 0, leaves.structured[0]);
    if (leaves.structured[0][EAX] >= 1)
        cpuid(7, 1, leaves.structured[1]);
    cpuid(0x80000001, 0, leaves.extended);
    return leaves;
}

static bool leaf_shows(const struct cpuid_leaves *leaves, const struct feature_source *source)
{
    const uint32_t *registers = leaves->extended;
    if (source->leaf == 1)
        registers = leaves->basic;
    else if (source->leaf == 7)
        registers = leaves->structured[source->subleaf];
    return registers[source->cpuid_register] >> source->bit & 1;
}

static uint32_t saved_states(const struct cpuid_leaves *leaves)
{
    uint32_t states = 0;
    if (leaves->basic[ECX] & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(states) : "c"(0) : "edx");
    return states;
}

static bool has_all(uint64_t features, uint64_t wanted)
{
    return (features & wanted) == wanted;
}

static const char *zen_name(const struct cpuid_leaves *leaves, uint64_t features)
{
    unsigned family = (leaves->basic[EAX] >> 8 & 0xf) + (leaves->basic[EAX] >> 20 & 0xff);
    unsigned model_group = leaves->basic[EAX] >> 16 & 0xf;
    if (family >= 0x1a)
        return "znver5";
    if (family == 0x19)
        return has_all(features, SKYLAKE_SP) ? "znver4" : "znver3";
    if (family == 0x17)
        return model_group >= 3 ? "znver2" : "znver1";
    return NULL;
}

/* By features, not by model number, so that a CPU newer than this code is tuned like its nearest ancestor. */
static const char *tuning_name(const struct cpuid_leaves *leaves, uint64_t features)
{
    if (leaves->vendor[EBX] == signature_AMD_ebx && zen_name(leaves, features))
        return zen_name(leaves, features);

    static const struct model newest_first[] = {
        {SAPPHIRE_RAPIDS, "sapphirerapids"}, {ICE_LAKE, "icelake-server"}, {CASCADE_LAKE, "cascadelake"},
        {SKYLAKE_SP, "skylake-avx512"},      {ALDER_LAKE, "alderlake"},
    };
    for (size_t i = 0; i < sizeof newest_first / sizeof *newest_first; i++) {
        if (has_all(features, newest_first[i].features))
            return newest_first[i].name;
    }
    if (has_all(features, HASWELL)) {
        if (leaves->structured[0][EBX] & bit_CLFLUSHOPT)
            return "skylake";
        return leaves->structured[0][EBX] & bit_ADX ? "broadwell" : "haswell";
    }
    if (has_all(features, SANDY_BRIDGE))
        return "sandybridge";
    return has_all(features, NEHALEM) ? "nehalem" : "x86-64";
}

static struct target target_of(struct model model)
{
    struct target target = {.features = model.features};
    snprintf(target.name, sizeof target.name, "%s", model.name);
    const struct tuning *tuning = x86_tuning(&target);
    if (tuning->gather > 0)
        target.properties |= TARGET_FAST_GATHER;
    if (tuning->scatter > 0)
        target.properties |= TARGET_FAST_SCATTER;
    if (tuning->compress > 0)
        target.properties |= TARGET_FAST_COMPRESS;
    if (tuning->masked_store <= tuning->lane_store)
        target.properties |= TARGET_FAST_MASKED_STORE;
    return target;
}

struct target target_host(void)
{
    struct cpuid_leaves leaves = read_leaves();
    uint32_t states = saved_states(&leaves);
    uint64_t features = 0;
    for (int feature = 0; feature < TARGET_FEATURE_COUNT; feature++) {
        const struct feature_source *source = &sources[feature];
        if (leaf_shows(&leaves, source) && has_all(states, source->state) && has_all(features, source->implied))
            features |= UINT64_C(1) << feature;
    }
    return target_of((struct model){features, tuning_name(&leaves, features)});
}

void target_host_brand(char brand[TARGET_BRAND_BYTES])
{
    uint32_t words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        cpuid(0x80000002 + (uint32_t)i, 0, &words[4 * i]);

    const char *start = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(start);
    while (length && start[length - 1] == ' ')
        length--;
    if (length)
        snprintf(brand, TARGET_BRAND_BYTES, "%.*s", length, start);
    else
        snprintf(brand, TARGET_BRAND_BYTES, "x86-64 CPU");
}

const char *target_name_at(size_t index)
{
    return index < sizeof named / sizeof *named ? named[index].alias : NULL;
}

struct target target_at(size_t index)
{
    return target_of(named[index].model);
}

const char *target_feature_name(unsigned bit)
{
    return bit < TARGET_FEATURE_COUNT ? sources[bit].name : NULL;
}

void target_feature_string(const struct target *target, char text[TARGET_FEATURE_STRING_BYTES])
{
    size_t length = (size_t)snprintf(text, TARGET_FEATURE_STRING_BYTES, "+sse2");
    for (int feature = 0; feature < TARGET_FEATURE_COUNT; feature++) {
        if (target_has(target, feature))
            length +=
                (size_t)snprintf(text + length, TARGET_FEATURE_STRING_BYTES - length, ",+%s", sources[feature].name);
    }
    /* Without it, LLVM takes a gather apart unless the CPU that it tunes for has it. */
    if (target->properties & TARGET_FAST_GATHER)
        snprintf(text + length, TARGET_FEATURE_STRING_BYTES - length, ",+fast-gather");
}
