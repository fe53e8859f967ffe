#include "target/vector_unit.h"

#include "target/aarch64/tuning.h"

enum { LANES = 4 };

unsigned target_float_lanes(const struct target *target)
{
    (void)target;
    return LANES;
}

unsigned target_integer_lanes(const struct target *target)
{
    return target_float_lanes(target);
}

/* No property applies, and no store goes past the cache by request: the cores notice streams by themselves. */
struct vector_unit target_vector_unit(const struct target *target)
{
    const struct intrinsic rsqrt = {"llvm.aarch64.neon.frsqrte", LANES};
    return (struct vector_unit){
        .register_bytes = LANES * sizeof(float),
        .register_count = 32,
        .float_lanes = target_float_lanes(target),
        .min_float_lanes = target_float_lanes(target),
        .block_bytes = LANES * sizeof(float),
        .has_fma = true,
        .orders_weakly = true,
        .conversions_saturate = true,
        .extrema_pass_on_signalling_nans = true,
        .cache_line_bytes = 64,
        .min_page_bytes = 4096,
        .narrow_rsqrt = rsqrt,
        .wide_rsqrt = rsqrt,
        .rsqrt_bits = 8,
        .tuning = aarch64_tuning(target),
    };
}
