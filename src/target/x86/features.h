/* The bits of `features` in a target for x86-64. */
#ifndef WEFTCL_TARGET_X86_FEATURES_H
#define WEFTCL_TARGET_X86_FEATURES_H

#include "target/target.h"

enum target_feature {
    TARGET_SSE3,
    TARGET_SSSE3,
    TARGET_SSE4_1,
    TARGET_SSE4_2,
    TARGET_POPCNT,
    TARGET_CX16,
    TARGET_AVX,
    TARGET_F16C,
    TARGET_FMA,
    TARGET_AVX2,
    TARGET_BMI,
    TARGET_BMI2,
    TARGET_LZCNT,
    TARGET_MOVBE,
    TARGET_AVX512F,
    TARGET_AVX512CD,
    TARGET_AVX512DQ,
    TARGET_AVX512BW,
    TARGET_AVX512VL,
    TARGET_AVX512VNNI,
    TARGET_AVX512VBMI,
    TARGET_AVX512VBMI2,
    TARGET_AVX512BITALG,
    TARGET_AVX512VPOPCNTDQ,
    TARGET_GFNI,
    TARGET_AVXVNNI,
    TARGET_AVX512BF16,
    TARGET_AVX512FP16,
    TARGET_FEATURE_COUNT,
};

static inline bool target_has(const struct target *target, enum target_feature feature)
{
    return target->features >> feature & 1;
}

#endif
