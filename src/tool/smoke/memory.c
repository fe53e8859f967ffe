/* Checks of the ways in which SIMD lanes reach memory. */
#include "tool/smoke/check.h"

static const char gathers[] = OPENCL_C(kernel void check(global const uint *in, global ulong *out) {
    uint at = in[ID] % 2048;
    ulong sum = ((global const ulong *)in)[at] + in[at] + ((global const uchar *)in)[at] + in[3 * ID + 1];
    if (at & 4)
        sum += in[in[at] % INPUT_WORDS];
    out[ID] = sum;
});

static void expect_gathers(const struct launch *launch, uint32_t id, union output *out)
{
    const uint32_t *in = launch->in;
    uint32_t at = in[id] % 2048;
    out->longs[id] = ((uint64_t)in[2 * at + 1] << 32 | in[2 * at]) + in[at] + ((const uint8_t *)in)[at] +
                     in[3 * id + 1] + (at & 4 ? in[in[at] % INPUT_WORDS] : 0);
}

static const char scatters[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    uint at = ID * 7 % ITEMS;
    if (in[ID] & 3)
        out[at] = in[ID];
    out[ITEMS + 3 * ID] = at;
    ((global ulong *)out)[2 * ITEMS + at] = upsample(in[ID], at);
});

static void expect_scatters(const struct launch *launch, uint32_t id, union output *out)
{
    uint32_t at = id * 7 % ITEMS;
    if (launch->in[id] & 3)
        out->words[at] = launch->in[id];
    out->words[ITEMS + 3 * id] = at;
    out->longs[2 * ITEMS + at] = (uint64_t)launch->in[id] << 32 | at;
}

static const char masked_bytes[] = OPENCL_C(kernel void check(global const uchar *in, global uchar *out) {
    uchar byte = in[ID];
    if (byte & 1)
        out[ID] = sub_sat(byte, in[ID + 1]);
    else if (byte > 100)
        ((global ushort *)out)[ITEMS + ID] = byte * in[ID + 2];
    if (ID < ITEMS - 13)
        ((global uchar4 *)out)[ITEMS + ID] = vload4(ID, in).wzyx;
});

static void expect_masked_bytes(const struct launch *launch, uint32_t id, union output *out)
{
    const uint8_t *in = (const uint8_t *)launch->in + id;
    if (in[0] & 1)
        out->bytes[id] = in[0] > in[1] ? in[0] - in[1] : 0;
    else if (in[0] > 100)
        out->shorts[ITEMS + id] = in[0] * in[2];
    if (id < ITEMS - 13)
        out->words[ITEMS + id] = __builtin_bswap32(launch->in[id]);
}

static const char private_arrays[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    uint sorted[12], count = in[ID] % 12 + 1;
    for (uint i = 0; i < count; i++) {
        uint at = i;
        for (; at > 0 && sorted[at - 1] > in[ID + i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = in[ID + i];
    }
    out[ID] = sorted[count / 2];
});

static void expect_private_arrays(const struct launch *launch, uint32_t id, union output *out)
{
    const uint32_t *in = launch->in + id;
    uint32_t count = in[0] % 12 + 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = 0;
        for (uint32_t j = 0; j < count; j++)
            rank += in[j] < in[i];
        if (rank == count / 2)
            out->words[id] = in[i];
    }
}

static const char stencil[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    int x = get_global_id(0), y = get_global_id(1);
    uint sum = in[y * COLUMNS + (x + 1) % COLUMNS];
    for (int step = -2; step <= 2; step++)
        sum = sum * 3 + in[y * COLUMNS + clamp(x + step, 0, COLUMNS - 1)] + in[(y + step + 2) * COLUMNS + x];
    out[y * COLUMNS + x] = sum;
});

static void expect_stencil(const struct launch *launch, uint32_t id, union output *out)
{
    int x = (int)id % COLUMNS;
    const uint32_t *row = launch->in + id - x;
    uint32_t sum = row[(x + 1) % COLUMNS];
    for (int step = -2; step <= 2; step++) {
        int column = x + step < 0 ? 0 : x + step < COLUMNS ? x + step : COLUMNS - 1;
        sum = sum * 3 + row[column] + row[(step + 2) * COLUMNS + x];
    }
    out->words[id] = sum;
}

static const char atomics[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    uint value = in[ID];
    if (value & 1)
        atomic_add(&out[value % 13], value);
    atomic_max(&out[16], value);
    atomic_inc(&out[17]);
    atom_add((global ulong *)&out[18], (ulong)value);
    for (uint seen = 0, was; (was = atomic_cmpxchg(&out[20], seen, seen ^ value)) != seen;)
        seen = was;
});

static void expect_atomics(const struct launch *launch, uint32_t id, union output *out)
{
    uint32_t value = launch->in[id];
    out->words[value % 13] += value & 1 ? value : 0;
    out->words[16] = value > out->words[16] ? value : out->words[16];
    out->words[17]++;
    out->longs[9] += value;
    out->words[20] ^= value;
}

static const char images[] =
    OPENCL_C(constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_FALSE;
             kernel void check(global const uint *in, global float4 *out, read_only image2d_t image) {
                 int x = get_global_id(0), y = get_global_id(1);
                 float4 between = read_imagef(image, linear, (float2)(x + 1, y + 0.5f));
                 out[y * COLUMNS + x] = between + read_imagef(image, (int2)(x, ROWS - 1 - y));
             });

static void expect_images(const struct launch *launch, uint32_t id, union output *out)
{
    const uint8_t *pixels = (const uint8_t *)launch->in;
    uint32_t x = id % COLUMNS, right = x + 1 < COLUMNS ? id + 1 : id;
    uint32_t flipped = (ROWS - 1 - id / COLUMNS) * COLUMNS + x;
    for (uint32_t i = 0; i < 4; i++)
        out->floats[4 * id + i] = ((pixels[4 * id + i] + pixels[4 * right + i]) / 2.0f + pixels[4 * flipped + i]) / 255;
}

const struct check memory_checks[] = {
    {"gathers", gathers, expect_gathers, SHAPE_LINE, COMPARE_BITS},
    {"scatters", scatters, expect_scatters, SHAPE_LINE, COMPARE_BITS},
    {"masked_bytes", masked_bytes, expect_masked_bytes, SHAPE_LINE, COMPARE_BITS},
    {"private_arrays", private_arrays, expect_private_arrays, SHAPE_LINE, COMPARE_BITS},
    {"stencil", stencil, expect_stencil, SHAPE_PLANE, COMPARE_BITS},
    {"atomics", atomics, expect_atomics, SHAPE_LINE, COMPARE_BITS},
    {"images", images, expect_images, SHAPE_PLANE, COMPARE_FLOATS},
    {0},
};
