/* An angle is split into quarter turns and a rest of at most pi/4, whose sine and cosine are polynomials. */
#include "builtins/math/coefficients.h"

/* The second and third part of pi, after PI. */
#define PI_MIDDLE PICK(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define PI_LOW PICK(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)

/* Larger angles take the slow path: their rounded quotient would leave a rest beyond the polynomials' range. */
#define ANGLE_LIMIT PICK((__library_has_fma() ? 0x1p20f : 0x1p16f), EXACT_FACTOR_LIMIT)

/* No rest is below 2^-63, so the two bits of its exponent from here up are always 01. */
#define SPARE_BITS (PRECISION - 3)

/* quadrant pi/2 + rest. Only the two low bits of the quadrant count. */
struct angle {
    real rest;
    real_bits quadrant;
};

/* The binary digits of 1 / (2 pi), after 64 zeros. */
static constant ulong turns_per_radian[] = {
    0,
    0x28be60db9391054a,
    0x7f09d5f47d4d3770,
    0x36d8a5664f10e410,
    0x7f9458eaf7aef158,
#if PRECISION == 64
    0x6dc91b8e909374b8,
    0x01924bba82746487,
    0x3f877ac72c4a69cf,
    0xba208d7d4baed121,
    0x3a671c09ad17df90,
    0x4e64758e60d4ce7d,
    0x272117e2ef7e4a0e,
    0xc7fe25fff7816603,
    0xfbcbc462d6829b47,
    0xdb4d9fb3c9f2c26d,
    0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e,
    0xcf41ce7de294a4ba,
    0x9afed7ec47e35742,
    0x1580cc11bf1edaea,
#endif
};

HELPER ulong digits_from(int position)
{
    int word = position / 64, shift = position % 64;
    return turns_per_radian[word] << shift | turns_per_radian[word + 1] >> 1 >> (63 - shift);
}

/*
 * Payne and Hanek's reduction, which skips the digits that only add whole turns.
 * Returns the bits of the rest, with the quadrant in the spare ones.
 */
SLOW_PATH real_bits split_huge_angle(real x)
{
    ulong mantissa = (bits_of(x) & FRACTION_MASK) + FRACTION_MASK + 1;
    int position = (int)(bits_of(x) >> FRACTION_BITS) - EXPONENT_BIAS - FRACTION_BITS + 64;
#if PRECISION == 32
    ulong turns = digits_from(position) * mantissa + ((digits_from(position + 64) >> 32) * mantissa >> 32);
    real_bits quadrant = (turns + (1ul << 61)) >> 62;
    real rest = (long)(turns << 2) * (0x1p-64 * M_PI_2);
#else
    uint128 turns = ((uint128)digits_from(position) << 64 | digits_from(position + 64)) * mantissa +
                    ((uint128)digits_from(position + 128) * mantissa >> 64);
    real_bits quadrant = (turns + ((uint128)1 << 125)) >> 126;
    /* Both parts are signed, so that they do not cancel. */
    long lower = turns >> 9, upper = ((long)(turns >> 62) >> 11) + (lower < 0);
    real high = upper * 0x1p-54, low = lower * 0x1p-118;
    real rest = fused(high, PI, multiply_add(high, PI_MIDDLE, low * PI));
#endif
    return bits_of(rest) ^ (quadrant ^ 1) << SPARE_BITS;
}

/* For x >= 0. */
HELPER struct angle split_radians(real x)
{
    real rounded = multiply_add(x, (real)M_2_PI, ROUNDER), k = rounded - ROUNDER;
    real rest = multiply_add(k, -PI_LOW / 2, fused(k, -PI_MIDDLE / 2, fused(k, -PI / 2, x)));
    real_bits quadrant = bits_of(rounded);
    if (RARELY(x > ANGLE_LIMIT)) {
        real_bits packed = split_huge_angle(x);
        quadrant = packed >> SPARE_BITS & 3;
        /* The last term turns infinity into NaN. */
        rest = from_bits(packed ^ (quadrant ^ 1) << SPARE_BITS) + (x - x);
    }
    return (struct angle){rest, quadrant};
}

/* pi x for x >= 0. Both subtractions are exact. */
HELPER struct angle split_half_turns(real x)
{
    x = multiply_add(nearest_whole(0.5f * x), -2, x);
    real rounded = multiply_add(x, 2, ROUNDER);
    return (struct angle){PI * multiply_add(rounded - ROUNDER, -0.5f, x), bits_of(rounded)};
}

HELPER real sine(struct angle angle)
{
    real square = angle.rest * angle.rest;
    real odd = odd_series(angle.rest, sin_tail(square)), even = cos_series(square);
    return flip_sign(angle.quadrant & 1 ? even : odd, angle.quadrant << (PRECISION - 2) & SIGN_BIT);
}

HELPER real cosine(struct angle angle)
{
    return sine((struct angle){angle.rest, angle.quadrant + 1});
}

/* For x >= 0. */
BUILTIN real2 __sine_and_cosine(real x)
{
    struct angle angle = split_radians(x);
    return (real2)(sine(angle), cosine(angle));
}

BUILTIN real tan(real x)
{
    struct angle angle = split_radians(absolute(x));
    real square = angle.rest * angle.rest;
    real odd = angle.rest * tan_numerator(square), even = tan_denominator(square);
    return flip_sign((angle.quadrant & 1 ? -even : odd) / (angle.quadrant & 1 ? odd : even), sign_of(x));
}

/* Adding zero makes the zeros positive, which gives tanpi the right zeros and poles too. */
BUILTIN real sinpi(real x)
{
    return flip_sign(sine(split_half_turns(absolute(x))) + 0, sign_of(x));
}

BUILTIN real cospi(real x)
{
    return cosine(split_half_turns(absolute(x))) + 0;
}

BUILTIN real tanpi(real x)
{
    return sinpi(x) / cospi(x);
}
