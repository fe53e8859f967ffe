#include "builtins/math/exponential.h"

BUILTIN real exp(real x)
{
    if (IS_RELAXED)
        return native_exp((float)x);
    x = within(x, EXP_LIMIT);
    struct exponent k = nearest_exponent(x, (real)M_LOG2E, 2 * EXPONENT_BIAS);
    return scale_widely(exp_series(minus_ln2_times(x, k.value)), k);
}

BUILTIN real exp2(real x)
{
    if (IS_RELAXED)
        return native_exp2((float)x);
    x = within(x, PICK(170, 1100));
    struct exponent k = nearest_exponent(x, 1, 2 * EXPONENT_BIAS);
    return scale_widely(exp2_series(x - k.value), k);
}

BUILTIN real exp10(real x)
{
    if (IS_RELAXED)
        return native_exp10((float)x);
    x = within(x, PICK(50, 330));
    struct exponent k = nearest_exponent(x, (real)(M_LN10 / M_LN2), 2 * EXPONENT_BIAS);
    real r = multiply_add(k.value, -LOG10_2_LOW, multiply_add(k.value, -LOG10_2_HIGH, x));
    return scale_widely(exp10_series(r), k);
}

/* 2^k (e^r - 1) + (2^k - 1) */
BUILTIN real expm1(real x)
{
    real limited = at_most(at_least(x, -40), OVERFLOW_LIMIT);
    struct exponent k = nearest_exponent(limited, (real)M_LOG2E, EXPONENT_BIAS);
    real r = minus_ln2_times(limited, k.value);
    struct split_power scale = split_power_of_two(k);
    real small = multiply_add(r * r, expm1_tail(r), r);
    return with_sign(multiply_add(small, scale.near, scale.near - 1) * scale.far, x);
}
