/*
 * sin and cos are thin wrappers of one function, so that the compiler merges their calls for the same angle before it
 * inlines them. In the same file as that function they would have it inlined already.
 */
#include "builtins/math/real.h"

BUILTIN __attribute__((const)) real2 __sine_and_cosine(real x);

BUILTIN real sin(real x)
{
    return IS_RELAXED ? native_sin((float)x) : flip_sign(__sine_and_cosine(absolute(x)).x, sign_of(x));
}

BUILTIN real cos(real x)
{
    return IS_RELAXED ? native_cos((float)x) : __sine_and_cosine(absolute(x)).y;
}

BUILTIN real sincos(real x, real *cos_x)
{
    *cos_x = cos(x);
    return sin(x);
}
