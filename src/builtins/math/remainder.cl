/* Remainders are exact: one fused operation finds them once the quotient is small. */
#include "builtins/math/real.h"

/* The quotient bits that remquo reports. */
#define QUOTIENT_RANGE 128

/* mantissa 2^exponent, where the exponent is in units of the smallest denormal. */
struct scaled_integer {
    ulong mantissa;
    int exponent;
};

HELPER struct scaled_integer as_scaled_integer(real x)
{
    int exponent = __builtin_elementwise_max((int)(bits_of(x) >> FRACTION_BITS) - 1, 0);
    return (struct scaled_integer){bits_of(x) - ((real_bits)exponent << FRACTION_BITS), exponent};
}

/* Long division, for a and b that are not negative. */
SLOW_PATH real modulo_of_distant(real a, real b)
{
    if (!(a < INFINITY && b > 0))
        return NAN;
    if (a < b)
        return a;
    struct scaled_integer rest = as_scaled_integer(a), divisor = as_scaled_integer(b);
    do {
        int step = __builtin_elementwise_min(rest.exponent - divisor.exponent, 63 - FRACTION_BITS);
        rest.mantissa = (rest.mantissa << step) % divisor.mantissa;
        rest.exponent -= step;
    } while (rest.exponent > divisor.exponent);
    return ldexp((real)(long)rest.mantissa, rest.exponent + 1 - EXPONENT_BIAS - FRACTION_BITS);
}

/* a = quotient b + rest, where 0 <= rest < b. The quotient is right modulo QUOTIENT_RANGE. */
struct division {
    real quotient, rest;
};

HELPER struct division divide_exactly(real a, real b)
{
    real quotient = whole_part(a / b);
    if (RARELY(!(quotient < EXACT_FACTOR_LIMIT))) {
        a = modulo_of_distant(a, b * QUOTIENT_RANGE);
        quotient = whole_part(a / b);
    }
    real rest = fused(-quotient, at_most(b, REAL_MAX), a);
    /* The division may have rounded up to a whole number. */
    return rest < 0 ? (struct division){quotient - 1, rest + b} : (struct division){quotient, rest};
}

HELPER struct division divide_to_nearest(real a, real b)
{
    struct division down = divide_exactly(a, b);
    real excess = b - down.rest;
    bool goes_up = excess < down.rest || (excess == down.rest && !is_whole(0.5f * down.quotient));
    return goes_up ? (struct division){down.quotient + 1, -excess} : down;
}

BUILTIN real fmod(real x, real y)
{
    return with_sign(divide_exactly(absolute(x), absolute(y)).rest, x);
}

BUILTIN real remainder(real x, real y)
{
    return flip_sign(divide_to_nearest(absolute(x), absolute(y)).rest, sign_of(x));
}

BUILTIN real remquo(real x, real y, int *quotient)
{
    struct division result = divide_to_nearest(absolute(x), absolute(y));
    int low_bits = result.quotient >= 0 ? bits_of(result.quotient + ROUNDER) % QUOTIENT_RANGE : 0;
    *quotient = sign_of(x) == sign_of(y) ? low_bits : -low_bits;
    return flip_sign(result.rest, sign_of(x));
}
