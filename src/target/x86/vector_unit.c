#include "target/vector_unit.h"

#include "target/x86/features.h"
#include "target/x86/tuning.h"

unsigned target_float_lanes(const struct target *target)
{
    if (target_has(target, TARGET_AVX512F))
        return 16;
    return target_has(target, TARGET_AVX) ? 8 : 4;
}

unsigned target_integer_lanes(const struct target *target)
{
    return target_has(target, TARGET_AVX2) ? target_float_lanes(target) : 4;
}

struct vector_unit target_vector_unit(const struct target *target)
{
    bool has_avx = target_has(target, TARGET_AVX);
    bool has_avx512 = target_has(target, TARGET_AVX512F);
    struct vector_unit unit = {
        .register_bytes = target_float_lanes(target) * (unsigned)sizeof(float),
        .register_count = has_avx512 ? 32 : 16,
        .float_lanes = target_float_lanes(target),
        .min_float_lanes = has_avx ? 8 : 4,
        .block_bytes = 16,
        .has_mask_registers = has_avx512,
        .has_fma = target_has(target, TARGET_FMA),
        .properties = target->properties,
        .cache_line_bytes = 64,
        .min_page_bytes = 4096,
        .narrow_rsqrt = {"llvm.x86.sse.rsqrt.ps", 4},
        .wide_rsqrt = {"llvm.x86.sse.rsqrt.ps", 4},
        .rsqrt_bits = 11,
        .store_fence = "llvm.x86.sse.sfence",
        .tuning = x86_tuning(target),
    };
    if (has_avx) {
        unit.min_masked_bytes = has_avx512 ? 1 : 4;
        /* The AVX-512 form is more precise, so it would make results depend on the width. */
        unit.wide_rsqrt = (struct intrinsic){"llvm.x86.avx.rsqrt.ps.256", 8};
    }
    if (target_has(target, TARGET_AVX2))
        unit.permute = (struct intrinsic){"llvm.x86.avx2.permd", 8};
    else
        unit.properties &= ~(uint32_t)TARGET_FAST_GATHER;
    return unit;
}
