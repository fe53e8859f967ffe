#include "builtins/math/exponential.h"

/* w / sqrt(1 + w^2) for a fast-growing w: one formula for the whole range, which levels off at exactly 1. */
BUILTIN real erf(real x)
{
    x = within(x, PICK(4.5f, 6));
    real w = x * erf_odds(x * x);
    return w / square_root(multiply_add(w, w, 1));
}

BUILTIN real erfc(real x)
{
    real a = at_most(absolute(x), PICK(10.5f, 28));
    real tail = exp_of_product(-a, a, 0, scaled_erfc_numerator(a) / scaled_erfc_denominator(a));
    return x < 0 ? 2 - tail : tail;
}
