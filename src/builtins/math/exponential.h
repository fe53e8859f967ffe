/* e^x = 2^k e^r, where k is whole and |r| <= log(2) / 2. */
#ifndef WEFTCL_BUILTINS_MATH_EXPONENTIAL_H
#define WEFTCL_BUILTINS_MATH_EXPONENTIAL_H

#include "builtins/math/coefficients.h"

/* log(2) and log10(2) in two parts. The first is short, so that its product with any exponent is exact. */
#define LN2_HIGH PICK(0x1.62e4p-1f, 0x1.62e42fefap-1)
#define LN2_LOW PICK(0x1.7f7d1cp-20f, 0x1.cf79abc9e3b3ap-40)
#define LOG10_2_HIGH PICK(0x1.344p-2f, 0x1.34413509fp-2)
#define LOG10_2_LOW PICK(0x1.3509f8p-18f, 0x1.e7fbcc47c4acdp-40)

/* Beyond it e^x is zero or infinite, even after multiplying by the factors that tgamma brings. */
#define EXP_LIMIT PICK(120.0f, 800.0)

/* Beyond it even e^x / 2 is infinite. */
#define OVERFLOW_LIMIT PICK(90.0f, 711.0)

/* A whole number, and in the low bits of `biased` that number plus a bias. */
struct exponent {
    real value;
    real_bits biased;
};

HELPER struct exponent nearest_exponent(real x, real factor, int bias)
{
    real rounded = multiply_add(x, factor, ROUNDER + bias);
    return (struct exponent){rounded - (ROUNDER + bias), bits_of(rounded)};
}

/* x - k log(2) */
HELPER real minus_ln2_times(real x, real k)
{
    return multiply_add(k, -LN2_LOW, multiply_add(k, -LN2_HIGH, x));
}

HELPER real power_of_two(real_bits biased)
{
    return from_bits(biased << FRACTION_BITS);
}

/* x 2^k for a `k` with twice the bias. Going in two steps reaches the denormals, zero and infinity. */
HELPER real scale_widely(real x, struct exponent k)
{
    real first = power_of_two(k.biased >> 1);
    return x * first * from_bits(bits_of(power_of_two(k.biased)) - bits_of(first));
}

/* factor e^(a b + c), where the product is not rounded and `c` is small or infinite. */
HELPER real exp_of_product(real a, real b, real c, real factor)
{
    real estimate = multiply_add(a, b, c);
    struct exponent k = nearest_exponent(within(estimate, EXP_LIMIT), (real)M_LOG2E, 2 * EXPONENT_BIAS);
    real r = fused(a, b, k.value * -LN2_HIGH) + multiply_add(k.value, -LN2_LOW, c);
    return scale_widely(factor * exp_series(absolute(estimate) > EXP_LIMIT ? 0 : r), k);
}

/* 2^k = near * far. `near` is small enough to compute with, and `far` is 1 unless near + 1 equals `near`. */
struct split_power {
    real near, far;
};

HELPER struct split_power split_power_of_two(struct exponent k)
{
    real_bits near = bits_of(at_most(from_bits(k.biased), ROUNDER + EXPONENT_BIAS + 60));
    return (struct split_power){power_of_two(near), power_of_two(k.biased - near + EXPONENT_BIAS)};
}

#endif
