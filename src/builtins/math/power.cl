/* Powers and roots. */
#include "builtins/math/logarithm.h"

/* Up to here, repeated multiplication stays within the 16 ULP of pow. */
#define LARGEST_SMALL_POWER 15

BUILTIN real sqrt(real x)
{
    return square_root(x);
}

BUILTIN real rsqrt(real x)
{
    return 1 / square_root(x);
}

/* A third of the bit pattern is the root within 4%. Halley's steps cube that error, and Newton's squares it. */
BUILTIN real cbrt(real x)
{
    bool is_small = absolute(x) < 1;
    real a = absolute(x) * (is_small ? DENORMAL_SCALE : 0x1p-54f);
    real_bits third = (bits_of(a) >> PRECISION / 2) * PICK(0x5555u, 0x55555555u);
    real root = from_bits(third + bits_of(0.975f) - (bits_of(1) >> PRECISION / 2) * PICK(0x5555u, 0x55555555u));
#pragma unroll
    for (int step = 0; step < PICK(1, 2); step++) {
        real cube = root * root * root;
        root = multiply_add(root, (a - cube) / multiply_add(2, cube, a), root);
    }
    root = multiply_add(a / (root * root) - root, (real)(1.0 / 3), root);
    return a == 0 || a == INFINITY ? x : with_sign(root * (is_small ? 0x1p-18f : 0x1p18f), x);
}

HELPER real small_power(real x, int n)
{
    real x2 = x * x, x4 = x2 * x2;
    return (n & 1 ? x : 1) * (n & 2 ? x2 : 1) * ((n & 4 ? x4 : 1) * (n & 8 ? x4 * x4 : 1));
}

/* x^y for x >= 0. The logarithm's low part may be infinite, so the exponent's low part leaves it alone. */
HELPER real precise_power(real x, struct pair y)
{
    struct pair logarithm = precise_log(x);
    return exp_of_product(y.high, logarithm.high, multiply_add(y.high, logarithm.low, y.low * logarithm.high), 1);
}

/* x^y for x >= 0. Small multiples of 1/2 are mostly constants: they leave a few instructions, and 10^3 is exact. */
HELPER real power_of_magnitude(real x, real y)
{
    if (RARELY(is_whole(y + y) && y >= 0 && y <= LARGEST_SMALL_POWER))
        return small_power(x, (int)y) * (is_whole(y) ? 1 : square_root(x));
    if (IS_RELAXED)
        return native_powr((float)x, (float)y);
    struct pair logarithm = precise_log(x);
    /* This changes no result, and keeps the products finite. */
    y = within(y, 0x1p100f);
    return exp_of_product(y, logarithm.high, y * logarithm.low, 1);
}

BUILTIN real pow(real x, real y)
{
    real result = power_of_magnitude(absolute(x), y);
    if (RARELY(sign_of(x) || y != y)) {
        bool is_odd = is_whole(y) && !is_whole(0.5f * y);
        bool is_complex = !is_whole(y) && !is_outside(-x, from_bits(1), REAL_MAX);
        result = is_complex ? NAN : x == 1 ? 1 : flip_sign(result, is_odd ? sign_of(x) : 0);
    }
    return result;
}

BUILTIN real powr(real x, real y)
{
    real result = power_of_magnitude(absolute(x), y);
    if (RARELY(is_outside(x, REAL_MIN, REAL_MAX) || absolute(y) == INFINITY)) {
        /* 0^0, inf^0 and 1^inf */
        bool is_indeterminate = x == 1 || (y == 0 && (x == 0 || x == INFINITY));
        result = x >= 0 && !is_indeterminate ? result : NAN;
    }
    return result;
}

BUILTIN real pown(real x, int n)
{
    if ((uint)n <= LARGEST_SMALL_POWER)
        return small_power(x, n);
    /* A float holds only the upper 24 bits of a large exponent. */
    int low = PICK(n > -0x1000000 && n < 0x1000000 ? 0 : n & 0xff, 0);
    return flip_sign(precise_power(absolute(x), (struct pair){n - low, low}), n & 1 ? sign_of(x) : 0);
}

BUILTIN real rootn(real x, int n)
{
    real y = 1 / (real)n;
    real magnitude = precise_power(absolute(x), (struct pair){y, fused(-y, n, 1) * y});
    return n & 1 ? with_sign(magnitude, x) : n == 0 || x < 0 ? NAN : magnitude;
}
