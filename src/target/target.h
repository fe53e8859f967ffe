/* The CPUs that kernels are compiled for. A build has one instruction set, whose folder implements this. */
#ifndef WEFTCL_TARGET_TARGET_H
#define WEFTCL_TARGET_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What features do not tell about a CPU. They only steer the choice of code, so any CPU can run any combination. */
enum target_property {
    TARGET_FAST_GATHER = 1 << 0,
    TARGET_FAST_MASKED_STORE = 1 << 1,
    TARGET_FAST_SCATTER = 1 << 2,
    TARGET_FAST_COMPRESS = 1 << 3,
};

enum { TARGET_NAME_BYTES = 20, TARGET_BRAND_BYTES = 49, TARGET_FEATURE_STRING_BYTES = 512 };

/* Has no padding and no pointers, so it can be sent, hashed and compared as bytes. */
struct target {
    uint64_t features;   /* a bit for each that the instruction set's features.h lists */
    uint32_t properties; /* of enum target_property */
    /* LLVM's "tune-cpu", padded with zeros. */
    char name[TARGET_NAME_BYTES];
};

/* What the CPU and the operating system show. */
struct target target_host(void);
/* The maker's name for this CPU, such as "AMD EPYC 7763 64-Core Processor". */
void target_host_brand(char brand[TARGET_BRAND_BYTES]);
/* The PCI id of this CPU's maker, or 0 if that is unknown. */
uint32_t target_host_vendor_id(void);
/* NULL, or why no kernel can run on this CPU. */
const char *target_host_refusal(const struct target *host);
/* NULL, or a known fault that this CPU shows when it is tried. Emulators have them. */
const char *target_host_fault(const struct target *host);
/* The newest level of the instruction set that `cpu` has, such as "avx2". */
const char *target_instruction_set(const struct target *cpu);

/*
 * Takes the names of target_name_at(), and "auto" or "native" for this CPU.
 * Changes to its properties may follow, as in "haswell,+fast-gather,-fast-masked-store". False if a part is unknown.
 */
bool target_named(const char *name, struct target *target);
/* The names of CPUs that target_named() takes, in order, and then NULL. */
const char *target_name_at(size_t index);
struct target target_at(size_t index);

/* For messages about a name that target_named() does not take. */
#define TARGET_PROPERTY_HELP "then ,+ or ,- before any of fast-gather, fast-scatter, fast-compress, fast-masked-store"

/* LLVM's name for a bit of `features`, or NULL if the bit has no meaning. */
const char *target_feature_name(unsigned bit);
/* The name of a feature that `target` needs and `host` lacks, or NULL if `host` can run its code. */
const char *target_missing_feature(const struct target *target, const struct target *host);
/* LLVM's "target-features": "+sse3,+ssse3,...". */
void target_feature_string(const struct target *target, char text[TARGET_FEATURE_STRING_BYTES]);

/* The floats in one register, which is also the default size of a sub-group. */
unsigned target_float_lanes(const struct target *target);
/* The 32-bit integers that one instruction works on. */
unsigned target_integer_lanes(const struct target *target);

#endif
