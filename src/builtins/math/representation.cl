/* Rounding to whole numbers, and the functions that take a number apart or build one. */
#include "builtins/math/real.h"

#define BELOW_ONE PICK(0x1.fffffep-1f, 0x1.fffffffffffffp-1)

BUILTIN real ceil(real x)
{
    return __builtin_elementwise_ceil(x);
}

BUILTIN real floor(real x)
{
    return __builtin_elementwise_floor(x);
}

BUILTIN real trunc(real x)
{
    return whole_part(x);
}

BUILTIN real rint(real x)
{
    return nearest_whole(x);
}

/* Adding a full half would carry the number just below 1/2 up to 1. */
BUILTIN real round(real x)
{
    return whole_part(x + with_sign(0.5f * BELOW_ONE, x));
}

BUILTIN real fract(real x, real *whole)
{
    *whole = floor(x);
    return x == 0 || absolute(x) == INFINITY ? with_sign(0, x) : at_most(x - floor(x), BELOW_ONE);
}

BUILTIN real modf(real x, real *whole)
{
    *whole = whole_part(x);
    return with_sign(is_whole(x) ? 0 : x - whole_part(x), x);
}

HELPER bool has_exponent(real x)
{
    return x != 0 && absolute(x) < INFINITY;
}

HELPER real normalizing_scale(real x)
{
    return absolute(x) < REAL_MIN ? DENORMAL_SCALE : 1;
}

HELPER int exponent_of(real x)
{
    real scale = normalizing_scale(x);
    return (int)(bits_of(absolute(x) * scale) >> FRACTION_BITS) - (int)(bits_of(scale) >> FRACTION_BITS);
}

BUILTIN real frexp(real x, int *exponent)
{
    *exponent = has_exponent(x) ? exponent_of(x) + 1 : 0;
    real_bits fraction = bits_of(x * normalizing_scale(x)) & (SIGN_BIT | FRACTION_MASK);
    return has_exponent(x) ? from_bits(fraction | bits_of(0.5f)) : x;
}

BUILTIN int ilogb(real x)
{
    return has_exponent(x) ? exponent_of(x) : x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
}

BUILTIN real logb(real x)
{
    return has_exponent(x) ? exponent_of(x) : x == 0 ? -INFINITY : x * x;
}

HELPER int normal_exponent(int k)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(k, 1 - EXPONENT_BIAS), EXPONENT_BIAS);
}

HELPER real two_to_the(int k)
{
    return from_bits((real_bits)(uint)(k + EXPONENT_BIAS) << FRACTION_BITS);
}

/* The largest step comes last. If an earlier one has rounded to a denormal, the result is zero anyway. */
BUILTIN real ldexp(real x, int k)
{
    int third = normal_exponent(k), second = normal_exponent(k - third), first = normal_exponent(k - third - second);
    return x * two_to_the(first) * two_to_the(second) * two_to_the(third);
}

BUILTIN real nan(real_bits code)
{
    return from_bits(bits_of(INFINITY) | (FRACTION_MASK + 1) / 2 | (code & FRACTION_MASK));
}

BUILTIN real nextafter(real x, real y)
{
    real_bits next = x == 0 ? sign_of(y) + 1 : (x < y) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1;
    return x == y ? y : __builtin_isunordered(x, y) ? x + y : from_bits(next);
}
