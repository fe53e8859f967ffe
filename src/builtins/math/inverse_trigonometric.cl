/* Each function is written for any unit of angle: `half_turn` is pi or 1. */
#include "builtins/math/coefficients.h"

HELPER real in_unit(real radians, real half_turn)
{
    return half_turn == 1 ? radians * (real)M_1_PI : radians;
}

/* asin(a) up to a = 1/2, and acos(a) / 2 above, where that is asin(sqrt((1 - a) / 2)). */
HELPER real reduced_arcsine(real a, real half_turn)
{
    real square = at_most(multiply_add(a, -0.5f, 0.5f), a * a);
    real s = at_most(square_root(multiply_add(a, -0.5f, 0.5f)), a);
    return in_unit(multiply_add(s * square, asin_tail(square), s), half_turn);
}

HELPER real arcsine(real x, real half_turn)
{
    real angle = reduced_arcsine(absolute(x), half_turn);
    return flip_sign(absolute(x) > 0.5f ? multiply_add(angle, -2, 0.5f * half_turn) : angle, sign_of(x));
}

HELPER real arccosine(real x, real half_turn)
{
    real angle = flip_sign(reduced_arcsine(absolute(x), half_turn), sign_of(x));
    return absolute(x) > 0.5f ? multiply_add(angle, 2, x < 0 ? half_turn : 0) : 0.5f * half_turn - angle;
}

/* For 0 <= t <= 1. */
HELPER real reduced_arctangent(real t, real half_turn)
{
    return in_unit(odd_series(t, atan_tail_numerator(t * t) / atan_tail_denominator(t * t)), half_turn);
}

HELPER real arctangent(real x, real half_turn)
{
    real a = absolute(x);
    real angle = reduced_arctangent(at_most(1 / a, a), half_turn);
    return flip_sign(a > 1 ? 0.5f * half_turn - angle : angle, sign_of(x));
}

HELPER real angle_of_point(real y, real x, real half_turn)
{
    real across = absolute(x), up = absolute(y);
    real angle = reduced_arctangent(at_most(up, across) / at_least(across, up), half_turn);
    /* This covers 0 / 0 and inf / inf. */
    if (up == across)
        angle = up == 0 ? 0 : 0.25f * half_turn;
    if (up > across)
        angle = 0.5f * half_turn - angle;
    return flip_sign(sign_of(x) ? half_turn - angle : angle, sign_of(y));
}

#define IN_UNIT(suffix, half_turn)              \
    BUILTIN real asin##suffix(real x)           \
    {                                           \
        return arcsine(x, half_turn);           \
    }                                           \
    BUILTIN real acos##suffix(real x)           \
    {                                           \
        return arccosine(x, half_turn);         \
    }                                           \
    BUILTIN real atan##suffix(real x)           \
    {                                           \
        return arctangent(x, half_turn);        \
    }                                           \
    BUILTIN real atan2##suffix(real y, real x)  \
    {                                           \
        return angle_of_point(y, x, half_turn); \
    }

IN_UNIT(, PI)
IN_UNIT(pi, 1)
