/* Checks of arithmetic and control flow. */
#include <math.h>

#include "tool/smoke/check.h"

static const char vector_math[] = OPENCL_C(kernel void check(global const uint4 *in, global float4 *out) {
    float4 x = convert_float4(in[ID] >> 8) * 0x1p-24f + 0.5f;
    out[ID] = sin(x * 8) * exp(x) + sqrt(x.wzyx) + log(x) + dot(x, x);
});

static void expect_vector_math(const struct launch *launch, uint32_t id, union output *out)
{
    double x[4], dot = 0;
    for (int i = 0; i < 4; i++) {
        x[i] = unit(launch->in[4 * id + i]) + 0.5f;
        dot += x[i] * x[i];
    }
    for (int i = 0; i < 4; i++)
        out->floats[4 * id + i] = (float)(sin(x[i] * 8) * exp(x[i]) + sqrt(x[3 - i]) + log(x[i]) + dot);
}

static const char scalar_math[] = OPENCL_C(kernel void check(global const uint *in, global float *out) {
    float x = unit(in[ID]) + 0.25f, y = unit(in[ID + ITEMS]) - 0.5f;
    out[ID] = pow(x, y) + erf(y) + atan2(y, x);
    out[ID + ITEMS] = (y > 0 ? tanh(x) : rsqrt(x)) + floor(y * 64) + fma(x, y, x) + fmin(x, y) / x;
});

static void expect_scalar_math(const struct launch *launch, uint32_t id, union output *out)
{
    double x = unit(launch->in[id]) + 0.25f, y = unit(launch->in[id + ITEMS]) - 0.5f;
    out->floats[id] = (float)(pow(x, y) + erf(y) + atan2(y, x));
    out->floats[id + ITEMS] = (float)((y > 0 ? tanh(x) : 1 / sqrt(x)) + floor(y * 64) + x * y + x + fmin(x, y) / x);
}

static const char doubles[] = OPENCL_C(kernel void check(global const uint *in, global double *out) {
    double x = in[ID] * 0x1p-32 + 1, root = x;
    while (fabs(root * root - x) > 1e-14)
        root = (root + x / root) / 2;
    if (in[ID] & 1)
        out[ID] = root + exp(x) * log(x) + cos(x) + rint(x * 10);
});

static void expect_doubles(const struct launch *launch, uint32_t id, union output *out)
{
    double x = launch->in[id] * 0x1p-32 + 1;
    if (launch->in[id] & 1)
        out->doubles[id] = sqrt(x) + exp(x) * log(x) + cos(x) + rint(x * 10);
}

static const char integers[] = OPENCL_C(kernel void check(global const uint *in, global ulong *out) {
    uint a = in[ID], b = in[ID + ITEMS];
    ulong wide = upsample(a, b);
    out[ID] = upsample(clz(a >> (b & 15) | 1) + popcount(b) + mul_hi(a, b), rotate(a, b) ^ add_sat(a, b));
    out[ID + ITEMS] = wide * wide + ((long)wide >> (a & 63)) + a / (b >> 20 | 1) + (int)b % 7;
});

static void expect_integers(const struct launch *launch, uint32_t id, union output *out)
{
    uint32_t a = launch->in[id], b = launch->in[id + ITEMS];
    uint64_t wide = (uint64_t)a << 32 | b;
    uint64_t high = __builtin_clz(a >> (b & 15) | 1) + __builtin_popcount(b) + ((uint64_t)a * b >> 32);
    out->longs[id] = high << 32 | ((a << (b & 31) | a >> (-b & 31)) ^ (a + b < a ? UINT32_MAX : a + b));
    out->longs[id + ITEMS] = wide * wide + ((int64_t)wide >> (a & 63)) + a / (b >> 20 | 1) + (int32_t)b % 7;
}

static const char conversions[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    uint a = in[ID];
    float x = unit(a) * 512 - 128;
    out[ID] = convert_uchar_sat_rte(x) + convert_int_rtn(x) * 256;
    out[ID + ITEMS] = as_uint((float)upsample(a, a)) ^ (uint)(unit(a) * 0x1p32f) ^ (uint)(ulong)((double)a * 1024);
    global half *halves = (global half *)(out + 2 * ITEMS);
    vstore_half(1 + (a & 1023) / 1024.0f, ID, halves);
});

static void expect_conversions(const struct launch *launch, uint32_t id, union output *out)
{
    enum { HALF_ONE = 0x3c00 };
    uint32_t a = launch->in[id];
    float x = unit(a) * 512 - 128;
    out->words[id] = (uint32_t)((int)fminf(fmaxf(rintf(x), 0), 255) + (int)floorf(x) * 256);
    out->floats[id + ITEMS] = (float)((uint64_t)a << 32 | a);
    out->words[id + ITEMS] ^= (a & ~255u) ^ a * 1024;
    out->shorts[4 * ITEMS + id] = HALF_ONE | (a & 1023);
}

static const char divergence[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    uint steps = 0;
    for (uint round = 0; round < in[ID] % 5; round++) {
        for (uint n = in [ID + round] % 97 + 1; n != 1; n = n & 1 ? 3 * n + 1 : n / 2) {
            if (n == 53)
                return;
            if (n % 7 == 0)
                continue;
            if (++steps > 40)
                break;
        }
    }
    out[ID] = steps;
});

static void expect_divergence(const struct launch *launch, uint32_t id, union output *out)
{
    uint32_t steps = 0;
    for (uint32_t round = 0; round < launch->in[id] % 5; round++) {
        uint32_t n = launch->in[id + round] % 97 + 1;
        while (n != 1 && n != 53 && (n % 7 == 0 || ++steps <= 40))
            n = n & 1 ? 3 * n + 1 : n / 2;
        if (n == 53)
            return;
    }
    out->words[id] = steps;
}

const struct check arithmetic_checks[] = {
    {"vector_math", vector_math, expect_vector_math, SHAPE_LINE, COMPARE_FLOATS},
    {"scalar_math", scalar_math, expect_scalar_math, SHAPE_LINE, COMPARE_FLOATS},
    {"doubles", doubles, expect_doubles, SHAPE_LINE, COMPARE_DOUBLES},
    {"integers", integers, expect_integers, SHAPE_LINE, COMPARE_BITS},
    {"conversions", conversions, expect_conversions, SHAPE_LINE, COMPARE_BITS},
    {"divergence", divergence, expect_divergence, SHAPE_LINE, COMPARE_BITS},
    {0},
};
