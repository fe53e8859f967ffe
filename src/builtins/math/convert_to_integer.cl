/* convert_<integer>, with and without saturation, in each rounding mode. */
#include "builtins/builtin.h"

#define IS_SIGNED(type) ((type) - 1 < 0)
#define HIGHEST(type) ((type)(ULONG_MAX >> (64 - BITS(type) + IS_SIGNED(type))))
#define LOWEST(type) ((type)~HIGHEST(type))

#define FROM_INTEGER(source, target, rounding)                         \
    BUILTIN target convert_##target##rounding(source x)                \
    {                                                                  \
        return x;                                                      \
    }                                                                  \
    BUILTIN target convert_##target##_sat##rounding(source x)          \
    {                                                                  \
        if ((long)LOWEST(target) > (long)LOWEST(source))               \
            x = __builtin_elementwise_max(x, (source)LOWEST(target));  \
        if ((ulong)HIGHEST(target) < (ulong)HIGHEST(source))           \
            x = __builtin_elementwise_min(x, (source)HIGHEST(target)); \
        return x;                                                      \
    }

/*
 * Clamping comes before the cast, whose result is undefined out of range. Where `wide` cannot hold the target's
 * highest value, that rounds up to the first number out of range. Half has too small a range to clamp in.
 */
#define FROM_FLOAT(source, wide, target, rounding, round)                                \
    BUILTIN target convert_##target##rounding(source x)                                  \
    {                                                                                    \
        return round((wide)x);                                                           \
    }                                                                                    \
    BUILTIN target convert_##target##_sat##rounding(source x)                            \
    {                                                                                    \
        wide low = LOWEST(target), high = (wide)HIGHEST(target), whole = round((wide)x); \
        if (IS_SIGNED(target))                                                           \
            whole = whole == whole ? whole : 0;                                          \
        whole = whole > low ? whole : low;                                               \
        if (sizeof(target) < sizeof(wide))                                               \
            return whole < high ? whole : high;                                          \
        return whole < high ? (target)whole : HIGHEST(target);                           \
    }

#define WITH_ROUNDING(target, rounding, round)        \
    EACH_INTEGER(FROM_INTEGER, target, rounding)      \
    FROM_FLOAT(half, float, target, rounding, round)  \
    FROM_FLOAT(float, float, target, rounding, round) \
    FROM_FLOAT(double, double, target, rounding, round)

/* The cast itself rounds toward zero. */
#define CONVERSIONS_TO(target)                                   \
    WITH_ROUNDING(target, , )                                    \
    WITH_ROUNDING(target, _rtz, )                                \
    WITH_ROUNDING(target, _rte, __builtin_elementwise_roundeven) \
    WITH_ROUNDING(target, _rtp, __builtin_elementwise_ceil)      \
    WITH_ROUNDING(target, _rtn, __builtin_elementwise_floor)

CONVERSIONS_TO(char)
CONVERSIONS_TO(uchar)
CONVERSIONS_TO(short)
CONVERSIONS_TO(ushort)
CONVERSIONS_TO(int)
CONVERSIONS_TO(uint)
CONVERSIONS_TO(long)
CONVERSIONS_TO(ulong)
