/*
 * convert_half, convert_float and convert_double. The CPU rounds to nearest. A directed rounding compares that result
 * with the source, and steps to its neighbour if it lies on the wrong side.
 */
#include "builtins/builtin.h"

/* Where the nearest number lies from the source. */
struct miss {
    bool is_negative, is_above, is_below;
};

/* A step in the bit pattern is away from zero. It also leads from zero to a denormal, and back from infinity. */
HELPER int step_rtz(struct miss miss)
{
    return -(miss.is_negative ? miss.is_below : miss.is_above);
}

HELPER int step_rtp(struct miss miss)
{
    return miss.is_negative ? -miss.is_below : miss.is_below;
}

HELPER int step_rtn(struct miss miss)
{
    return miss.is_negative ? miss.is_above : -miss.is_above;
}

#define STEP(type, x, step) AS(type, (SIGNED(type))(AS(SIGNED(type), x) + step))

#define CAST(source, target, rounding)                  \
    BUILTIN target convert_##target##rounding(source x) \
    {                                                   \
        return x;                                       \
    }

#define NARROW_FLOAT(source, target, rounding)              \
    BUILTIN target convert_##target##rounding(source x)     \
    {                                                       \
        target nearest = x;                                 \
        struct miss miss = {x<0, nearest> x, nearest < x};  \
        return STEP(target, nearest, step##rounding(miss)); \
    }

/* The highest integers round up to a power of two, which cannot be converted back. */
#define NARROW_INTEGER(source, target, rounding)                                                \
    BUILTIN target convert_##target##rounding(source x)                                         \
    {                                                                                           \
        target nearest = x;                                                                     \
        bool fits = nearest < (target)((source) - 1 < 0 ? 1 : 2) * (1ul << (BITS(source) - 1)); \
        struct miss miss = {x < 0, !fits || (source)nearest > x, fits && (source)nearest < x};  \
        return STEP(target, nearest, step##rounding(miss));                                     \
    }

/* An integer that float has to round is far beyond the range of half. */
#define INTEGER_TO_HALF(source, rounding)         \
    BUILTIN half convert_half##rounding(source x) \
    {                                             \
        return convert_half##rounding((float)x);  \
    }

/* Truncates, and sets the last bit if that lost anything, so that a second rounding sees what the first one saw. */
HELPER float round_to_odd(double x)
{
    float truncated = convert_float_rtz(x);
    return AS(float, AS(uint, truncated) | (truncated != x));
}

/* `FROM_FLOAT` and `FROM_INTEGER` define the conversions that may be inexact. */
#define CONVERSIONS(rounding, FROM_FLOAT, FROM_INTEGER) \
    EACH_FLOAT(CAST, double, rounding)                  \
    EACH_SHORT_INTEGER(CAST, double, rounding)          \
    CAST(int, double, rounding)                         \
    CAST(uint, double, rounding)                        \
    FROM_INTEGER(long, double, rounding)                \
    FROM_INTEGER(ulong, double, rounding)               \
                                                        \
    CAST(half, float, rounding)                         \
    CAST(float, float, rounding)                        \
    FROM_FLOAT(double, float, rounding)                 \
    EACH_SHORT_INTEGER(CAST, float, rounding)           \
    FROM_INTEGER(int, float, rounding)                  \
    FROM_INTEGER(uint, float, rounding)                 \
    FROM_INTEGER(long, float, rounding)                 \
    FROM_INTEGER(ulong, float, rounding)                \
                                                        \
    CAST(half, half, rounding)                          \
    FROM_FLOAT(float, half, rounding)                   \
    EACH_INTEGER(INTEGER_TO_HALF, rounding)             \
    BUILTIN half convert_half##rounding(double x)       \
    {                                                   \
        return convert_half##rounding(round_to_odd(x)); \
    }

#define EACH_SHORT_INTEGER(X, ...) \
    X(char, __VA_ARGS__) X(uchar, __VA_ARGS__) X(short, __VA_ARGS__) X(ushort, __VA_ARGS__)

CONVERSIONS(, CAST, CAST)
CONVERSIONS(_rte, CAST, CAST)
CONVERSIONS(_rtz, NARROW_FLOAT, NARROW_INTEGER)
CONVERSIONS(_rtp, NARROW_FLOAT, NARROW_INTEGER)
CONVERSIONS(_rtn, NARROW_FLOAT, NARROW_INTEGER)
