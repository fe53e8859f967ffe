/* The integer functions. */
#include "builtins/builtin.h"

#define INTEGER(T)                                                                                     \
    BUILTIN T min(T x, T y) { return __builtin_elementwise_min(x, y); }                                \
    BUILTIN T max(T x, T y) { return __builtin_elementwise_max(x, y); }                                \
    BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }                             \
    BUILTIN UNSIGNED(T) abs(T x) { return x < 0 ? -(UNSIGNED(T))x : (UNSIGNED(T))x; }                  \
    BUILTIN UNSIGNED(T) abs_diff(T x, T y) { return (UNSIGNED(T))max(x, y) - (UNSIGNED(T))min(x, y); } \
    BUILTIN T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }                        \
    BUILTIN T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }                        \
    BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                                      \
    BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }                                     \
    BUILTIN T mad_hi(T x, T y, T z) { return (UNSIGNED(T))mul_hi(x, y) + (UNSIGNED(T))z; }

EACH_INTEGER(INTEGER)

#define WITH_WIDER_TYPE(T, Wide)                                                                                  \
    BUILTIN T mul_hi(T x, T y) { return (Wide)x * y >> BITS(T); }                                                 \
    BUILTIN T mad_sat(T x, T y, T z) { return clamp((Wide)((Wide)x * y + z), (Wide)MIN_OF(T), (Wide)MAX_OF(T)); } \
    BUILTIN Wide upsample(T high, UNSIGNED(T) low) { return (Wide)high << BITS(T) | low; }

WITH_WIDER_TYPE(char, short)
WITH_WIDER_TYPE(uchar, ushort)
WITH_WIDER_TYPE(short, int)
WITH_WIDER_TYPE(ushort, uint)
WITH_WIDER_TYPE(int, long)
WITH_WIDER_TYPE(uint, ulong)

/* Vector units multiply 32 bits by 32. */
BUILTIN ulong mul_hi(ulong x, ulong y)
{
    ulong x_low = (uint)x, x_high = x >> 32, y_low = (uint)y, y_high = y >> 32;
    ulong first_cross = x_high * y_low + (x_low * y_low >> 32);
    ulong second_cross = x_low * y_high + (uint)first_cross;
    return x_high * y_high + (first_cross >> 32) + (second_cross >> 32);
}

BUILTIN long mul_hi(long x, long y)
{
    return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x);
}

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z)
{
    return mul_hi(x, y) ? ULONG_MAX : add_sat(x * y, z);
}

BUILTIN long mad_sat(long x, long y, long z)
{
    ulong low = (ulong)x * y + z;
    long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    return high == (long)low >> 63 ? (long)low : high >> 63 ^ LONG_MAX;
}

/* The result is defined only for operands of 24 bits, and a full multiplication is as fast. */
#define MULTIPLY_24(T)                                      \
    BUILTIN T mul24(T x, T y) { return (uint)x * (uint)y; } \
    BUILTIN T mad24(T x, T y, T z) { return (uint)x * (uint)y + (uint)z; }

MULTIPLY_24(int)
MULTIPLY_24(uint)
