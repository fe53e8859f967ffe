#include "builtins/math/logarithm.h"

BUILTIN real log(real x)
{
    return natural_log(split_any(x));
}

BUILTIN real log2(real x)
{
    return binary_log(split_any(x));
}

BUILTIN real log10(real x)
{
    return decimal_log(split_any(x));
}

/* The rounded 1 + x only selects the exponent. The fraction comes from `x` itself, unless the 1 is far below it. */
BUILTIN real log1p(real x)
{
    real sum = 1 + x;
    struct near_one parts = split_near_one(sum, 1);
    real scale = from_bits(bits_of(1) + bits_of(parts.mantissa) - bits_of(sum));
    real f = multiply_add(x, scale, scale - 1);
    if (RARELY(is_outside(sum, REAL_MIN, 0x1p100f))) {
        parts = split_unusual(sum);
        f = parts.mantissa - 1;
    }
    return with_sign(fused(parts.exponent_or_limit, (real)M_LN2, log1p_near_zero(f)), x);
}
