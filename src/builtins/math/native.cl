/* The native_, half_ and fast_ functions, which exist for float only. */
#define PRECISION 32
#include "builtins/math/logarithm.h"

/* The CPU's estimate, and how many of its bits are right. It may take denormals as zero. */
WEFT_QUERY float __weft_rsqrt_estimate(float x);
WEFT_QUERY uint __library_rsqrt_bits(void);

/* What half_rsqrt() needs for its 8192 ULP. */
#define ENOUGH_RSQRT_BITS 11

/* Results below FLT_MIN are zero. */
BUILTIN float native_exp2(float x)
{
    x = at_most(at_least(x, -127), 128);
    float k = __builtin_elementwise_floor(x);
    return native_exp2_series(x - k) * power_of_two(bits_of(k + (ROUNDER + EXPONENT_BIAS)));
}

BUILTIN float native_exp(float x)
{
    return native_exp2(x * M_LOG2E_F);
}

BUILTIN float native_exp10(float x)
{
    return native_exp2(x * (float)(M_LN10 / M_LN2));
}

/* The logarithms are defined for positive normal numbers. */
BUILTIN float native_log(float x)
{
    return natural_log(split_near_one(x, 1));
}

BUILTIN float native_log2(float x)
{
    return binary_log(split_near_one(x, 1));
}

BUILTIN float native_log10(float x)
{
    return decimal_log(split_near_one(x, 1));
}

BUILTIN float native_powr(float x, float y)
{
    return native_exp2(y * (x == 0 ? -FLT_MAX : native_log2(x)));
}

/* The angle in turns, between -1/2 and 1/2. */
HELPER float fraction_of_turn(float x)
{
    float turns = x * (float)(M_1_PI / 2);
    return turns - nearest_whole(turns);
}

BUILTIN float native_sin(float x)
{
    float t = fraction_of_turn(x);
    return t * native_sin_series(t * t);
}

BUILTIN float native_cos(float x)
{
    float t = fraction_of_turn(x);
    return native_cos_series(t * t);
}

BUILTIN float native_tan(float x)
{
    return native_sin(x) / native_cos(x);
}

BUILTIN float native_rsqrt(float x)
{
    float estimate = __weft_rsqrt_estimate(x);
    if (__library_rsqrt_bits() >= ENOUGH_RSQRT_BITS)
        return estimate;
    /* A step of Newton's method doubles the bits. For zero and infinity it is NaN, and the estimate is exact. */
    float step = __builtin_elementwise_fma(x * estimate, -0.5f * estimate, 1.5f);
    return estimate * (step > 0.5f ? step : 0.5f);
}

BUILTIN float native_sqrt(float x)
{
    return square_root(x);
}

BUILTIN float native_recip(float x)
{
    return 1 / x;
}

BUILTIN float native_divide(float x, float y)
{
    return x / y;
}

/* A half_ function is the native_ one where that keeps the edge cases, and otherwise the full one. */
#define HALF_UNARY(name, prefix)       \
    BUILTIN float half_##name(float x) \
    {                                  \
        return prefix##name(x);        \
    }

HALF_UNARY(exp, native_)
HALF_UNARY(exp2, native_)
HALF_UNARY(exp10, native_)
HALF_UNARY(recip, native_)
HALF_UNARY(rsqrt, native_)
HALF_UNARY(sqrt, native_)
HALF_UNARY(log, )
HALF_UNARY(log2, )
HALF_UNARY(log10, )
HALF_UNARY(sin, )
HALF_UNARY(cos, )
HALF_UNARY(tan, )

BUILTIN float half_divide(float x, float y)
{
    return x / y;
}

BUILTIN float half_powr(float x, float y)
{
    return powr(x, y);
}

#define FAST_GEOMETRY(vector)                               \
    BUILTIN float fast_length(vector p)                     \
    {                                                       \
        return square_root(dot(p, p));                      \
    }                                                       \
    BUILTIN float fast_distance(vector p, vector q)         \
    {                                                       \
        return fast_length(p - q);                          \
    }                                                       \
    BUILTIN vector fast_normalize(vector p)                 \
    {                                                       \
        float sum = dot(p, p);                              \
        return p * (sum < FLT_MIN ? 1 : native_rsqrt(sum)); \
    }

FAST_GEOMETRY(float)
FAST_GEOMETRY(float2)
FAST_GEOMETRY(float3)
FAST_GEOMETRY(float4)
