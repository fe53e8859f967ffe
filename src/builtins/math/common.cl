/* The common functions, and the math functions that take an instruction or two. */
#include "builtins/math/real.h"

BUILTIN __attribute__((const)) real __fma_in_software(real a, real b, real c);

BUILTIN real fma(real a, real b, real c)
{
    return __library_has_fma() ? __builtin_elementwise_fma(a, b, c) : __fma_in_software(a, b, c);
}

BUILTIN real mad(real a, real b, real c)
{
    return multiply_add(a, b, c);
}

BUILTIN real fabs(real x)
{
    return absolute(x);
}

BUILTIN real copysign(real x, real y)
{
    return with_sign(x, y);
}

BUILTIN real fmax(real x, real y)
{
    return __builtin_elementwise_maxnum(x, y);
}

BUILTIN real fmin(real x, real y)
{
    return __builtin_elementwise_minnum(x, y);
}

BUILTIN real max(real x, real y)
{
    return at_least(x, y);
}

BUILTIN real min(real x, real y)
{
    return at_most(x, y);
}

BUILTIN real clamp(real x, real low, real high)
{
    return fmin(fmax(x, low), high);
}

BUILTIN real maxmag(real x, real y)
{
    return absolute(x) > absolute(y) ? x : absolute(y) > absolute(x) ? y : fmax(x, y);
}

BUILTIN real minmag(real x, real y)
{
    return absolute(x) < absolute(y) ? x : absolute(y) < absolute(x) ? y : fmin(x, y);
}

BUILTIN real fdim(real x, real y)
{
    return x <= y ? 0 : x - y;
}

BUILTIN real degrees(real radians)
{
    return radians * (real)(180 / M_PI);
}

BUILTIN real radians(real degrees)
{
    return degrees * (real)(M_PI / 180);
}

BUILTIN real mix(real x, real y, real share)
{
    return multiply_add(y - x, share, x);
}

BUILTIN real step(real edge, real x)
{
    return x < edge ? 0 : 1;
}

BUILTIN real smoothstep(real low, real high, real x)
{
    real t = clamp((x - low) / (high - low), (real)0, (real)1);
    return t * t * multiply_add(t, -2, 3);
}

BUILTIN real sign(real x)
{
    return x != x ? 0 : with_sign(x == 0 ? 0 : 1, x);
}
