/* Recognizes the CPU that this runs on, by Linux's hardware capabilities and the register MIDR_EL1. */
#include "target/target.h"

#include <stdio.h>
#include <sys/auxv.h>

#include "target/aarch64/features.h"

/* glibc 2.28 is older than this one. */
#ifndef HWCAP2_I8MM
#define HWCAP2_I8MM (1 << 13)
#endif

static const struct capability {
    unsigned long word;
    unsigned long bits;
} capabilities[TARGET_FEATURE_COUNT] = {
    [TARGET_LSE] = {AT_HWCAP, HWCAP_ATOMICS},
    [TARGET_RDM] = {AT_HWCAP, HWCAP_ASIMDRDM},
    [TARGET_FULLFP16] = {AT_HWCAP, HWCAP_FPHP | HWCAP_ASIMDHP},
    [TARGET_DOTPROD] = {AT_HWCAP, HWCAP_ASIMDDP},
    [TARGET_RCPC] = {AT_HWCAP, HWCAP_LRCPC},
    [TARGET_SHA3] = {AT_HWCAP, HWCAP_SHA3 | HWCAP_SHA2 | HWCAP_SHA512},
    [TARGET_I8MM] = {AT_HWCAP2, HWCAP2_I8MM},
};

enum { IMPLEMENTER_ARM = 0x41, IMPLEMENTER_APPLE = 0x61 };

static const struct maker {
    unsigned implementer;
    uint32_t pci_id;
    const char *name;
} makers[] = {
    {IMPLEMENTER_ARM, 0x13b5, "Arm"}, {IMPLEMENTER_APPLE, 0x106b, "Apple"},
    {0x46, 0x10cf, "Fujitsu"},        {0x48, 0x19e5, "HiSilicon"},
    {0x4e, 0x10de, "NVIDIA"},         {0x51, 0x17cb, "Qualcomm"},
    {0x6d, 0x1414, "Microsoft"},      {0xc0, 0x1def, "Ampere"},
};

/* Only cores that are never mixed with others in one chip, so the answer does not depend on which one asks. */
static const struct part {
    unsigned number;
    const char *core;
    const char *name;
} arm_parts[] = {
    {0xd0c, "neoverse-n1", "Neoverse N1"}, {0xd49, "neoverse-n2", "Neoverse N2"}, {0xd8e, "neoverse-n2", "Neoverse N3"},
    {0xd40, "neoverse-v1", "Neoverse V1"}, {0xd4f, "neoverse-v2", "Neoverse V2"}, {0xd84, "neoverse-v2", "Neoverse V3"},
};

/* Each is NULL if it is not known. */
struct identity {
    const struct maker *maker;
    const struct part *part;
};

static bool host_has(struct capability capability)
{
    return (getauxval(capability.word) & capability.bits) == capability.bits;
}

static struct identity identify(void)
{
    /* The register is the kernel's, which answers for it if it has this capability. */
    uint64_t midr = 0;
    if (host_has((struct capability){AT_HWCAP, HWCAP_CPUID}))
        __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
    unsigned implementer = midr >> 24 & 0xff;
    struct identity identity = {0};
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++)
        if (makers[i].implementer == implementer)
            identity.maker = &makers[i];
    for (size_t i = 0; i < sizeof arm_parts / sizeof *arm_parts; i++)
        if (implementer == IMPLEMENTER_ARM && arm_parts[i].number == (midr >> 4 & 0xfff))
            identity.part = &arm_parts[i];
    return identity;
}

struct target target_host(void)
{
    uint64_t features = 0;
    for (int feature = 0; feature < TARGET_FEATURE_COUNT; feature++)
        if (host_has(capabilities[feature]))
            features |= UINT64_C(1) << feature;
    struct identity identity = identify();
    if (identity.maker && identity.maker->implementer == IMPLEMENTER_APPLE)
        return aarch64_target(features, "apple-m1");
    return aarch64_target(features, identity.part ? identity.part->core : NULL);
}

void target_host_brand(char brand[TARGET_BRAND_BYTES])
{
    struct identity identity = identify();
    if (identity.maker)
        snprintf(brand, TARGET_BRAND_BYTES, "%s %s", identity.maker->name,
                 identity.part ? identity.part->name : "AArch64 CPU");
    else
        snprintf(brand, TARGET_BRAND_BYTES, "AArch64 CPU");
}

uint32_t target_host_vendor_id(void)
{
    const struct maker *maker = identify().maker;
    return maker ? maker->pci_id : 0;
}

/* Linux's calling convention needs NEON, so this code would not run without it. */
const char *target_host_refusal(const struct target *host)
{
    (void)host;
    return NULL;
}

const char *target_host_fault(const struct target *host)
{
    (void)host;
    return NULL;
}

const char *target_instruction_set(const struct target *cpu)
{
    return target_has(cpu, TARGET_DOTPROD) ? "neon-dotprod" : "neon";
}
