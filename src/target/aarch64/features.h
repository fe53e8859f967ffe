/* The bits of `features` in a target for AArch64. Every one has NEON, with fused multiply-add. */
#ifndef WEFTCL_TARGET_AARCH64_FEATURES_H
#define WEFTCL_TARGET_AARCH64_FEATURES_H

#include "target/target.h"

enum target_feature {
    TARGET_LSE, /* atomic operations in one instruction */
    TARGET_RDM,
    TARGET_FULLFP16,
    TARGET_DOTPROD,
    TARGET_RCPC,
    TARGET_SHA3, /* for its three-way logic and rotations */
    TARGET_I8MM,
    TARGET_FEATURE_COUNT,
};

/* The target with these features. `core` is LLVM's name for it, or NULL to take the nearest by the features. */
struct target aarch64_target(uint64_t features, const char *core);

static inline bool target_has(const struct target *target, enum target_feature feature)
{
    return target->features >> feature & 1;
}

#endif
