/* The geometric functions and hypot. A sum of squares that leaves the safe range is taken again after scaling. */
#include "builtins/math/real.h"

HELPER bool needs_scaling(real sum_of_squares)
{
    return is_outside(sum_of_squares, PICK(0x1p-100f, 0x1p-960), REAL_MAX);
}

HELPER real scale_for(real sum_of_squares)
{
    return sum_of_squares < 1 ? PICK(0x1p100f, 0x1p600) : PICK(0x1p-66f, 0x1p-514);
}

BUILTIN real dot(real p, real q)
{
    return p * q;
}

BUILTIN real dot(real2 p, real2 q)
{
    return multiply_add(p.y, q.y, p.x * q.x);
}

BUILTIN real dot(real3 p, real3 q)
{
    return multiply_add(p.z, q.z, multiply_add(p.y, q.y, p.x * q.x));
}

BUILTIN real dot(real4 p, real4 q)
{
    return multiply_add(p.w, q.w, multiply_add(p.z, q.z, multiply_add(p.y, q.y, p.x * q.x)));
}

BUILTIN real3 cross(real3 p, real3 q)
{
#pragma OPENCL FP_CONTRACT OFF
    /* A fused form would leave a rounding error in the product of parallel vectors. */
    return p.yzx * q.zxy - p.zxy * q.yzx;
}

BUILTIN real4 cross(real4 p, real4 q)
{
    return (real4)(cross(p.xyz, q.xyz), 0);
}

BUILTIN real hypot(real x, real y)
{
    real sum = dot((real2)(x, y), (real2)(x, y));
    real result = square_root(sum);
    if (RARELY(needs_scaling(sum))) {
        real2 scaled = (real2)(x, y) * scale_for(sum);
        bool is_infinite = absolute(x) == INFINITY || absolute(y) == INFINITY;
        result = is_infinite ? INFINITY : square_root(dot(scaled, scaled)) / scale_for(sum);
    }
    return result;
}

BUILTIN real length(real p)
{
    return absolute(p);
}

BUILTIN real distance(real p, real q)
{
    return absolute(p - q);
}

BUILTIN real normalize(real p)
{
    return p == 0 || p != p ? p : with_sign(1, p);
}

#define VECTOR_GEOMETRY(vector)                                                                 \
    BUILTIN real length(vector p)                                                               \
    {                                                                                           \
        real sum = dot(p, p), result = square_root(sum);                                        \
        if (RARELY(needs_scaling(sum)))                                                         \
            result = square_root(dot(p * scale_for(sum), p * scale_for(sum))) / scale_for(sum); \
        return result;                                                                          \
    }                                                                                           \
    BUILTIN real distance(vector p, vector q)                                                   \
    {                                                                                           \
        return length(p - q);                                                                   \
    }                                                                                           \
    BUILTIN vector normalize(vector p)                                                          \
    {                                                                                           \
        real sum = dot(p, p);                                                                   \
        if (RARELY(needs_scaling(sum))) {                                                       \
            p *= scale_for(sum);                                                                \
            /* Only an infinite element overflows again. It counts as 1 and the others as 0. */ \
            vector unit = __builtin_elementwise_abs(p) == INFINITY ? (vector)1 : (vector)0;     \
            p = dot(p, p) == INFINITY ? __builtin_elementwise_copysign(unit, p) : p;            \
            sum = at_least(dot(p, p), REAL_MIN);                                                \
        }                                                                                       \
        return p * (1 / square_root(sum));                                                      \
    }

VECTOR_GEOMETRY(real2)
VECTOR_GEOMETRY(real3)
VECTOR_GEOMETRY(real4)
