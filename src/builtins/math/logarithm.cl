#include "builtins/math/logarithm.h"

SLOW_PATH real log_of_unusual(real x, enum base base)
{
    real scale = x < 1 ? DENORMAL_SCALE : 1;
    if (x > 0 && x < INFINITY)
        return log_of_normal(x * scale, scale, base);
    return x == 0 ? -INFINITY : x > 0 ? x : NAN;
}

HELPER real logarithm(real x, enum base base)
{
    real result = log_of_normal(x, 1, base);
    if (RARELY(is_outside(x, REAL_MIN, REAL_MAX)))
        result = log_of_unusual(x, base);
    return result;
}

BUILTIN real log(real x)
{
    return logarithm(x, BASE_E);
}

BUILTIN real log2(real x)
{
    return logarithm(x, BASE_2);
}

BUILTIN real log10(real x)
{
    return logarithm(x, BASE_10);
}

/* The rounded 1 + x only selects the exponent. The fraction comes from `x` itself. */
BUILTIN real log1p(real x)
{
    real sum = 1 + x;
    struct near_one parts = split_near_one(sum, 1);
    real scale = from_bits(bits_of(1) + bits_of(parts.mantissa) - bits_of(sum));
    real rest = log1p_near_zero(multiply_add(x, scale, scale - 1));
    real result = with_sign(fused(parts.exponent, (real)M_LN2, rest), x);
    if (RARELY(is_outside(sum, REAL_MIN, PICK(0x1p100f, 0x1p1000))))
        result = log_of_unusual(sum, BASE_E);
    return result;
}
