/* Fused multiply-add for CPUs that lack the instruction. */
#include "builtins/math/real.h"

/* What rounding took from sum = a + b. */
HELPER double error_of_sum(double a, double b, double sum)
{
    double b_share = sum - a;
    return (a - (sum - b_share)) + (b - b_share);
}

#if PRECISION == 32

BUILTIN float __fused_in_software(float a, float b, float c)
{
    return (double)a * b + c;
}

/* The product is exact in double. Rounding the sum to an odd last bit keeps the second rounding from seeing a tie. */
BUILTIN float __fma_in_software(float a, float b, float c)
{
    double product = (double)a * b, sum = product + c;
    double error = error_of_sum(product, c, sum);
    if (error < 0 || error > 0)
        sum = AS(double, (AS(ulong, sum) - ((AS(ulong, sum) ^ AS(ulong, error)) >> 63)) | 1);
    return sum;
}

#else

HELPER double upper_half(double x)
{
    return from_bits(bits_of(x) & -(1ul << 27));
}

/* Dekker's product. It is exact if one factor has at most 26 bits, and good to 105 bits otherwise. */
BUILTIN double __fused_in_software(double a, double b, double c)
{
    double a_high = upper_half(a), a_low = a - a_high, b_high = upper_half(b), b_low = b - b_high;
    double product = a * b, sum = product + c;
    double product_error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
    double error = error_of_sum(product, c, sum) + product_error;
    return error < 0 || error > 0 ? sum + error : sum;
}

/* mantissa 2^exponent */
struct wide {
    uint128 mantissa;
    int exponent;
};

/* The magnitude of a finite number other than zero, with a mantissa of 53 bits. */
HELPER struct wide widen(double x)
{
    int exponent;
    double fraction = frexp(x, &exponent);
    return (struct wide){(bits_of(fraction) & FRACTION_MASK) + FRACTION_MASK + 1, exponent - 53};
}

/* Shifts right, and sets the last bit if anything was lost. */
HELPER uint128 shift_sticky(uint128 x, int count)
{
    count = __builtin_elementwise_min(count, 127);
    return x >> count | (x >> count << count != x);
}

HELPER double round_wide(struct wide x)
{
    int top = 127 - __builtin_clzg(x.mantissa) + x.exponent;
    if (top > EXPONENT_BIAS)
        return INFINITY;
    top = __builtin_elementwise_max(top, 1 - EXPONENT_BIAS);
    /* Keep two bits below the result's last. A carry out of the fraction lands in the exponent. */
    int excess = top - FRACTION_BITS - 2 - x.exponent;
    ulong kept = excess > 0 ? shift_sticky(x.mantissa, excess) : x.mantissa << -excess;
    return from_bits(((ulong)(top + EXPONENT_BIAS - 1) << FRACTION_BITS) + ((kept + 1 + (kept >> 2 & 1)) >> 2));
}

BUILTIN OUT_OF_LINE __attribute__((const)) double __fma_in_software(double a, double b, double c)
{
    if (a == 0 || b == 0 || !__builtin_isfinite(a) || !__builtin_isfinite(b))
        return a * b + c;
    if (c == 0)
        return a * b;
    if (!__builtin_isfinite(c))
        return c + c;

    /* Both terms start at bit 125 or 124, so that one that loses bits when aligned cannot cancel the other. */
    struct wide left = widen(a), right = widen(b), addend = widen(c);
    struct wide product = {left.mantissa * right.mantissa << 20, left.exponent + right.exponent - 20};
    addend = (struct wide){addend.mantissa << 73, addend.exponent - 73};
    int exponent = __builtin_elementwise_max(product.exponent, addend.exponent);
    uint128 first = shift_sticky(product.mantissa, exponent - product.exponent);
    uint128 second = shift_sticky(addend.mantissa, exponent - addend.exponent);

    real_bits product_sign = sign_of(a) ^ sign_of(b);
    uint128 sum = product_sign == sign_of(c) ? first + second : first > second ? first - second : second - first;
    if (sum == 0)
        return 0;
    return flip_sign(round_wide((struct wide){sum, exponent}), first > second ? product_sign : sign_of(c));
}

#endif
