/* The half functions that cannot be derived from those for float. */
#include "builtins/builtin.h"

/* In double, the sum is either exact or too lopsided to come near a tie. */
BUILTIN half fma(half a, half b, half c)
{
    return convert_half((double)a * (double)b + (double)c);
}

BUILTIN half fract(half x, half *whole)
{
    *whole = floor(x);
    half fraction = x - *whole;
    return x == 0 || isinf(x) ? copysign(0.0h, x) : fraction > 0x1.ffcp-1h ? 0x1.ffcp-1h : fraction;
}

BUILTIN half nan(ushort code)
{
    return AS(half, (ushort)(0x7e00 | (code & 0x1ff)));
}

BUILTIN half nextafter(half x, half y)
{
    ushort bits = AS(ushort, x);
    ushort next = x == 0 ? (AS(ushort, y) & 0x8000) + 1 : (x < y) == (x > 0) ? bits + 1 : bits - 1;
    return x == y ? y : __builtin_isunordered(x, y) ? x + y : AS(half, next);
}

/* Derived overloads would normalize each element by itself. */
#define NORMALIZE(width)                                                \
    BUILTIN float##width normalize(float##width p);                     \
    BUILTIN half##width normalize(half##width p)                        \
    {                                                                   \
        return convert_half##width(normalize(convert_float##width(p))); \
    }

NORMALIZE(2)
NORMALIZE(3)
NORMALIZE(4)
