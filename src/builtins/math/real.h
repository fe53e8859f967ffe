/*
 * The type `real`, which is float or double as PRECISION says, and the operations that cost one instruction.
 * Literals that are exact in float carry an `f`, so that they suit both types.
 */
#ifndef WEFTCL_BUILTINS_MATH_REAL_H
#define WEFTCL_BUILTINS_MATH_REAL_H

#include "builtins/builtin.h"

#if PRECISION == 32
#define PICK(for_float, for_double) for_float
#else
#define PICK(for_float, for_double) for_double
#endif

typedef PICK(float, double) real;
typedef PICK(float2, double2) real2;
typedef PICK(float3, double3) real3;
typedef PICK(float4, double4) real4;
typedef PICK(uint, ulong) real_bits;
typedef unsigned _BitInt(128) uint128;

#define FRACTION_BITS PICK(23, 52)
#define EXPONENT_BIAS PICK(127, 1023)
#define FRACTION_MASK (((real_bits)1 << FRACTION_BITS) - 1)
#define SIGN_BIT ((real_bits)1 << (PRECISION - 1))
#define REAL_MIN PICK(FLT_MIN, DBL_MIN)
#define REAL_MAX PICK(FLT_MAX, DBL_MAX)
#define PI ((real)M_PI)

/* Adding it rounds a small number to a whole one, which the low bits of the sum then hold. */
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)

/* Multiplying by it makes every denormal normal. */
#define DENORMAL_SCALE 0x1p54f

/* Whole numbers below it are exact factors in fused(), and their reciprocals are well above the rounding error. */
#define EXACT_FACTOR_LIMIT PICK(0x1p21f, (__library_has_fma() ? 0x1p40 : 0x1p26))

/* Double precision is never relaxed. */
#define IS_RELAXED PICK(__library_is_math_relaxed(), false)

/* The vectorizer jumps over the code under such a condition when no lane meets it. */
#define RARELY(condition) __builtin_expect(condition, 0)
#define SLOW_PATH static OUT_OF_LINE __attribute__((const, overloadable))

/* A number with twice the precision: `low` is a small correction to `high`. */
struct pair {
    real high, low;
};

HELPER real_bits bits_of(real x)
{
    return AS(real_bits, x);
}

HELPER real from_bits(real_bits bits)
{
    return AS(real, bits);
}

HELPER real absolute(real x)
{
    return __builtin_elementwise_abs(x);
}

HELPER real with_sign(real magnitude, real sign)
{
    return __builtin_elementwise_copysign(magnitude, sign);
}

HELPER real_bits sign_of(real x)
{
    return bits_of(x) & SIGN_BIT;
}

HELPER real flip_sign(real x, real_bits sign)
{
    return from_bits(bits_of(x) ^ sign);
}

HELPER real square_root(real x)
{
    return __builtin_elementwise_sqrt(x);
}

HELPER real nearest_whole(real x)
{
    return __builtin_elementwise_roundeven(x);
}

HELPER real whole_part(real x)
{
    return __builtin_elementwise_trunc(x);
}

HELPER bool is_whole(real x)
{
    return whole_part(x) == x;
}

/* These three let a NaN in `x` through. */
HELPER real at_most(real x, real limit)
{
    return limit < x ? limit : x;
}

HELPER real at_least(real x, real limit)
{
    return limit > x ? limit : x;
}

HELPER real within(real x, real limit)
{
    return at_most(at_least(x, -limit), limit);
}

/* Whether `x` is negative, NaN or outside a positive range. */
HELPER bool is_outside(real x, real low, real high)
{
    return bits_of(x) - bits_of(low) > bits_of(high) - bits_of(low);
}

/* a * b + c, rounded once or twice: whichever is faster on the target, and the same at every width. */
HELPER real multiply_add(real a, real b, real c)
{
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

BUILTIN __attribute__((const)) real __fused_in_software(real a, real b, real c);

/* a * b + c where the product must not be rounded. Unlike fma(), it may miss the last bit of an inexact result. */
HELPER real fused(real a, real b, real c)
{
    return __library_has_fma() ? multiply_add(a, b, c) : __fused_in_software(a, b, c);
}

#endif
