#ifndef WEFTCL_BUILTINS_MATH_POLYNOMIAL_H
#define WEFTCL_BUILTINS_MATH_POLYNOMIAL_H

#include "builtins/math/real.h"

/* Longer polynomials are bound by latency, so their even and odd terms run side by side. */
#define LONGEST_SINGLE_CHAIN 7

/* The terms first, first + stride, ... by Horner's rule. */
HELPER __attribute__((always_inline)) real horner(real x, constant real *terms, int count, int first, int stride)
{
    int last = count - 1 - (count - 1 - first) % stride;
    real sum = terms[last];
#pragma unroll
    for (int i = last - stride; i >= first; i -= stride)
        sum = multiply_add(sum, x, terms[i]);
    return sum;
}

HELPER __attribute__((always_inline)) real polynomial(real x, constant real *terms, int count)
{
    if (count <= LONGEST_SINGLE_CHAIN)
        return horner(x, terms, count, 0, 1);
    /* The two largest terms come last, so that the roundings before them hardly count. */
    real rest = multiply_add(horner(x * x, terms, count, 3, 2), x, horner(x * x, terms, count, 2, 2));
    return multiply_add(multiply_add(rest, x, terms[1]), x, terms[0]);
}

#define POLYNOMIAL(name, ...)                                        \
    HELPER real name(real x)                                         \
    {                                                                \
        static constant real terms[] = {__VA_ARGS__};                \
        return polynomial(x, terms, sizeof terms / sizeof terms[0]); \
    }

/* x + x^3 tail(x^2), the form of every odd function here. */
HELPER real odd_series(real x, real tail)
{
    return multiply_add(x * (x * x), tail, x);
}

#endif
