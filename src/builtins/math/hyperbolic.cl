/* The direct functions use the addition theorems on x = k log(2) + r. The inverse ones are forms of log1p. */
#include "builtins/math/exponential.h"

/* (e^x + sign e^-x) / 2 for a positive x. */
HELPER real half_sum_of_exponentials(real x, real sign)
{
    x = at_most(x, OVERFLOW_LIMIT);
    struct exponent k = nearest_exponent(x, (real)M_LOG2E, EXPONENT_BIAS);
    real r = minus_ln2_times(x, k.value);
    struct split_power scale = split_power_of_two(k);
    real up = 0.5f * scale.near;
    real down = sign * from_bits(2 * bits_of(0.5f) - bits_of(up));
    real rest = multiply_add(up + down, r * r * cosh_tail(r * r), (up - down) * odd_series(r, sinh_tail(r * r)));
    return (up + down + rest) * scale.far;
}

BUILTIN real sinh(real x)
{
    return with_sign(half_sum_of_exponentials(absolute(x), -1), x);
}

BUILTIN real cosh(real x)
{
    return half_sum_of_exponentials(absolute(x), 1);
}

/* Here x = k log(2) / 2 + r, and the tanh of the first part is (2^k - 1) / (2^k + 1). */
BUILTIN real tanh(real x)
{
    real a = at_most(absolute(x), 20);
    struct exponent k = nearest_exponent(a, (real)(2 * M_LOG2E), EXPONENT_BIAS);
    real r = multiply_add(k.value, (real)(-M_LN2 / 2), a);
    real t = odd_series(r, tanh_tail(r * r));
    real below = power_of_two(k.biased) - 1, above = power_of_two(k.biased) + 1;
    return flip_sign(multiply_add(above, t, below) / multiply_add(below, t, above), sign_of(x));
}

/* log1p(argument), which tends to log(2x). That limit stands in where the square of x has overflowed. */
HELPER real log1p_or_limit(real argument, real x)
{
    bool is_huge = x > PICK(0x1p60f, 0x1p500);
    return log1p(is_huge ? x * 0x1p-30f : argument) + (is_huge ? (real)(31 * M_LN2) : 0);
}

BUILTIN real asinh(real x)
{
    real a = absolute(x);
    return with_sign(log1p_or_limit(multiply_add(a, a / (1 + square_root(multiply_add(a, a, 1))), a), a), x);
}

BUILTIN real acosh(real x)
{
    real t = x - 1;
    return log1p_or_limit(t < 0 ? NAN : t + square_root(multiply_add(t, t, t + t)), x);
}

BUILTIN real atanh(real x)
{
    real a = absolute(x);
    return with_sign(0.5f, x) * log1p((a + a) / (1 - a));
}
