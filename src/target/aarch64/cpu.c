/* The cores that have a name, and their features. */
#include "target/target.h"

#include <stdio.h>

#include "target/aarch64/features.h"

#define BIT(feature) (UINT64_C(1) << TARGET_##feature)
#define N1 (BIT(LSE) | BIT(RDM) | BIT(FULLFP16) | BIT(DOTPROD) | BIT(RCPC))

static const char *const feature_names[TARGET_FEATURE_COUNT] = {
    [TARGET_LSE] = "lse",   [TARGET_RDM] = "rdm",   [TARGET_FULLFP16] = "fullfp16", [TARGET_DOTPROD] = "dotprod",
    [TARGET_RCPC] = "rcpc", [TARGET_SHA3] = "sha3", [TARGET_I8MM] = "i8mm",
};

/* A maker may leave SHA3 out of a Neoverse, so there only `auto` uses it. */
static const struct model {
    const char *alias;
    uint64_t features;
    const char *core;
} named[] = {
    {"neon", 0, "cortex-a72"},
    {"cortex-a72", 0, "cortex-a72"},
    {"neoverse-n1", N1, "neoverse-n1"},
    {"neoverse-n2", N1 | BIT(I8MM), "neoverse-n2"},
    {"neoverse-v1", N1 | BIT(I8MM), "neoverse-v1"},
    {"neoverse-v2", N1 | BIT(I8MM), "neoverse-v2"},
    {"apple-m1", N1 | BIT(SHA3), "apple-m1"},
};

static const char *nearest_core(uint64_t features)
{
    if ((features & N1) != N1)
        return "cortex-a72";
    return features & BIT(I8MM) ? "neoverse-n2" : "neoverse-n1";
}

struct target aarch64_target(uint64_t features, const char *core)
{
    struct target target = {.features = features};
    snprintf(target.name, sizeof target.name, "%s", core ? core : nearest_core(features));
    return target;
}

const char *target_name_at(size_t index)
{
    return index < sizeof named / sizeof *named ? named[index].alias : NULL;
}

struct target target_at(size_t index)
{
    return aarch64_target(named[index].features, named[index].core);
}

const char *target_feature_name(unsigned bit)
{
    return bit < TARGET_FEATURE_COUNT ? feature_names[bit] : NULL;
}

void target_feature_string(const struct target *target, char text[TARGET_FEATURE_STRING_BYTES])
{
    size_t length = (size_t)snprintf(text, TARGET_FEATURE_STRING_BYTES, "+neon");
    for (int feature = 0; feature < TARGET_FEATURE_COUNT; feature++) {
        if (target_has(target, feature))
            length +=
                (size_t)snprintf(text + length, TARGET_FEATURE_STRING_BYTES - length, ",+%s", feature_names[feature]);
    }
    /* Such a core may be a Cortex-A53, whose multiply-add can go wrong right after a memory access. */
    if (!target_has(target, TARGET_LSE))
        snprintf(text + length, TARGET_FEATURE_STRING_BYTES - length, ",+fix-cortex-a53-835769");
}
