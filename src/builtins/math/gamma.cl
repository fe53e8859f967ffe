/* Stirling's formula with a fitted remainder, and gamma(x) gamma(1 - x) = pi / sin(pi x) for a negative x. */
#include "builtins/math/logarithm.h"

BUILTIN real tgamma(real x)
{
    real a = at_most(absolute(x), PICK(60, 200));
    real w = a < 1 ? a + 1 : a;
    real remainder = gamma_factor_numerator(1 / w) / gamma_factor_denominator(1 / w);
    real factor = remainder / at_most(x, 1);
    real direction = 1;
    if (RARELY(x < 0)) {
        factor = is_whole(x) ? NAN : PI / (sinpi(x) * at_least(a, 1) * remainder);
        direction = -1;
    }

    /* gamma(w) = remainder e^((w - 1/2) (log(w) - 1) + 1/2) */
    struct pair logarithm = precise_log(w);
    real weight = direction * (w - 0.5f);
    real result =
        exp_of_product(weight, logarithm.high - 1, multiply_add(weight, logarithm.low, 0.5f * direction), factor);
    /* This makes the small factorials exact. */
    return is_whole(x) ? nearest_whole(result) : result;
}

BUILTIN real lgamma(real x)
{
    real a = absolute(x);
    real log_a = log(a);
    /* Below 4 the zeros at 1 and 2 are factored out. Below 1, gamma(a) = gamma(a + 1) / a. */
    real v = a < 1 ? a : a - 1;
    real near = multiply_add(v * (v - 1), lgamma_near_numerator(v) / lgamma_near_denominator(v), a < 1 ? -log_a : 0);
    real result = a < 4 ? near : multiply_add(a - 0.5f, log_a - 1, lgamma_far(1 / a));
    if (RARELY(x < 0))
        result = is_whole(x) ? INFINITY : -(log(absolute(sinpi(x)) * (real)M_1_PI) + log_a + result);
    return result;
}

BUILTIN real lgamma_r(real x, int *sign)
{
    bool is_negative = x < 0 && !is_whole(0.5f * __builtin_elementwise_floor(x));
    *sign = x <= 0 && is_whole(x) ? 0 : is_negative ? -1 : 1;
    return lgamma(x);
}
