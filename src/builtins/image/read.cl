/*
 * read_image. Every branch here is on the image or the sampler, so it is the same for all work-items, and those on a
 * constant sampler vanish. No coordinate, not even NaN, reads outside the image.
 */
#include "builtins/image/image.h"

__attribute__((pure)) uint4 __weft_host_load_pixel(image view, int x, int y, int z);

HELPER uint4 split_pairs(uint2 words)
{
    return (uint4)(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
}

SPECIALIZED uint4 decode(image view, uint4 stored, enum color_kind kind)
{
    if (kind == INTEGER)
        return (stored ^ view->sign) - view->sign;
    return as_uint4(__builtin_convertvector(as_int4(stored), float4) * view->fraction_unit);
}

/* The channels of a pixel that has them in order, with so many bits each. */
SPECIALIZED uint4 unpack(uint pixel, int bits, enum color_kind kind)
{
    uint most = (1 << bits) - 1;
    uint4 stored = (bits == 8 ? (uint4)pixel >> (uint4)(0, 8, 16, 24) : (uint4)(pixel, pixel >> 16, 0, 0)) & most;
    return kind == INTEGER ? stored : as_uint4(__builtin_convertvector(as_int4(stored), float4) * (1.0f / most));
}

/* An alpha that is not stored is left to finish(). */
SPECIALIZED uint4 load_pixel(image view, struct shape shape, int3 at, enum color_kind kind)
{
    if (has_layout(view, IMAGE_R32))
        return (uint4)(PIXEL(uint, view, shape, at), 0, 0, 0);
    if (has_layout(view, IMAGE_RG32))
        return (uint4)(PIXEL(uint2, view, shape, at), 0, 0);
    if (has_layout(view, IMAGE_RGBA32))
        return PIXEL(uint4, view, shape, at);
    if (has_layout(view, IMAGE_RGBA16))
        return decode(view, split_pairs(PIXEL(uint2, view, shape, at)), kind);
    if (has_layout(view, IMAGE_RGBA_HALF)) {
        ushort4 halves = __builtin_convertvector(split_pairs(PIXEL(uint2, view, shape, at)), ushort4);
        return as_uint4(__builtin_convertvector(as_half4(halves), float4));
    }
    if (has_layout(view, IMAGE_R8))
        return (uint4)(unpack(PIXEL(uchar, view, shape, at), 8, kind).x, 0, 0, 0);
    if (has_layout(view, IMAGE_RG8))
        return (uint4)(unpack(PIXEL(ushort, view, shape, at), 8, kind).xy, 0, 0);
    if (has_layout(view, IMAGE_RGBA8))
        return unpack(PIXEL(uint, view, shape, at), 8, kind);
    if (has_layout(view, IMAGE_R16))
        return (uint4)(unpack(PIXEL(ushort, view, shape, at), 16, kind).x, 0, 0, 0);
    if (has_layout(view, IMAGE_RG16))
        return (uint4)(unpack(PIXEL(uint, view, shape, at), 16, kind).xy, 0, 0);
    if (has_layout(view, IMAGE_PACKED)) {
        /* The aligned word around a pixel is in the same page, and one load then serves all three sizes. */
        int offset = pixel_offset(view, shape, at, (int)view->pitch[0]);
        uint pixel = ((global uint *)view->pixels)[offset >> 2] >> ((uint)offset * 8);
        return decode(view, ((uint4)pixel >> CHANNELS(view->shift)) & CHANNELS(view->mask), kind);
    }
    return __weft_host_load_pixel(view, at.x, at.y, at.z);
}

SPECIALIZED uint4 finish(image view, uint4 color, enum color_kind kind)
{
    color.w |= view->opaque & (kind == REAL ? as_uint(1.0f) : 1);
    return color;
}

/* The pixel nearest to `at`, or the border. */
SPECIALIZED uint4 fetch(image view, struct shape shape, uint mode, int3 at, enum color_kind kind)
{
    bool on_border = (mode == SAMPLER_ADDRESS_BORDER) & !is_inside(view, (struct shape){shape.rank, shape.rank}, at);
    int3 nearest = 0;
#pragma unroll
    for (int axis = 0; axis < shape.coordinates; axis++)
        nearest[axis] = limit(at[axis], 0, view->size[axis] - 1);
    uint4 color = load_pixel(view, shape, nearest, kind);
    return on_border ? (uint4)0 : color;
}

HELPER float to_pixels(float coordinate, int size, uint bits)
{
    uint mode = bits & SAMPLER_ADDRESS_MASK;
    if (mode == SAMPLER_ADDRESS_REPEAT)
        coordinate -= __builtin_elementwise_floor(coordinate);
    else if (mode == SAMPLER_ADDRESS_MIRROR)
        coordinate = __builtin_elementwise_abs(coordinate - 2 * __builtin_elementwise_roundeven(0.5f * coordinate));
    return bits & SAMPLER_NORMALIZED ? coordinate * size : coordinate;
}

/* Far enough outside that the next pixel is outside too. */
HELPER int to_index(float whole, int size)
{
    return (int)limit(whole, -2.0f, (float)size);
}

HELPER int wrap(int index, int size, uint mode)
{
    if (mode != SAMPLER_ADDRESS_REPEAT)
        return index;
    return index + (index < 0 ? size : 0) - (index >= size ? size : 0);
}

/* A loop, not a copy of fetch() for each corner, to keep compiling quick. */
SPECIALIZED float4 interpolate(image view, struct shape shape, uint mode, int3 low, int3 high, float3 fraction)
{
    float4 sum = 0;
    for (int corner = 0; corner < 1 << shape.rank; corner++) {
        int3 at = low;
        float weight = 1;
#pragma unroll
        for (int axis = 0; axis < shape.rank; axis++) {
            bool is_high = corner >> axis & 1;
            at[axis] = is_high ? high[axis] : low[axis];
            weight *= is_high ? fraction[axis] : 1 - fraction[axis];
        }
        float4 color = as_float4(fetch(view, shape, mode, at, REAL));
        {
#pragma clang fp contract(on)
            sum = weight * color + sum;
        }
    }
    return sum;
}

SPECIALIZED uint4 sample(image view, struct shape shape, uint bits, float3 coordinates, enum color_kind kind)
{
    uint mode = bits & SAMPLER_ADDRESS_MASK;
    bool linear = kind == REAL && (bits & SAMPLER_LINEAR);
    int3 low = 0;
    int3 high = 0;
    float3 fraction = 0;
#pragma unroll
    for (int axis = 0; axis < shape.rank; axis++) {
        int size = view->size[axis];
        float position = to_pixels(coordinates[axis], size, bits) - (linear ? 0.5f : 0.0f);
        float whole = __builtin_elementwise_floor(position);
        int index = to_index(whole, size);
        low[axis] = wrap(index, size, mode);
        high[axis] = wrap(index + 1, size, mode);
        fraction[axis] = position - whole;
    }
    if (shape.coordinates > shape.rank)
        low[shape.rank] = to_index(__builtin_elementwise_roundeven(coordinates[shape.rank]), view->size[shape.rank]);

    uint4 color =
        linear ? as_uint4(interpolate(view, shape, mode, low, high, fraction)) : fetch(view, shape, mode, low, kind);
    return finish(view, color, kind);
}

SPECIALIZED uint4 sample(image view, struct shape shape, uint bits, int3 at, enum color_kind kind)
{
    return finish(view, fetch(view, shape, bits & SAMPLER_ADDRESS_MASK, at, kind), kind);
}

#define AS_half4(bits) __builtin_convertvector(as_float4(bits), half4)
#define AS_float4(bits) as_float4(bits)
#define AS_int4(bits) as_int4(bits)
#define AS_uint4(bits) (bits)
#define AS_float(bits) as_float((bits).x)

#define READ(type, width, suffix, result, kind)                                                \
    OVERLOAD(result, "read_image" #suffix "." #type ".int" #width, image view, int##width at)  \
    {                                                                                          \
        return AS_##result(sample(view, SHAPE_##type, SAMPLER_ADDRESS_NONE, widen(at), kind)); \
    }
#define SAMPLE_AT(coordinates, type, suffix, result, kind)                                                \
    OVERLOAD(result, "read_image" #suffix "." #type ".sampler_t." #coordinates, image view, sampler bits, \
             coordinates at)                                                                              \
    {                                                                                                     \
        return AS_##result(sample(view, SHAPE_##type, (uint)(size_t)bits, widen(at), kind));              \
    }
#define SAMPLE(type, width, ...) SAMPLE_AT(int##width, type, __VA_ARGS__) SAMPLE_AT(float##width, type, __VA_ARGS__)
#define READ_COLORS(...) EACH_COLOR_IMAGE(READ, __VA_ARGS__) EACH_SAMPLED_IMAGE(SAMPLE, __VA_ARGS__)

READ_COLORS(f, float4, REAL)
READ_COLORS(h, half4, REAL)
READ_COLORS(i, int4, INTEGER)
READ_COLORS(ui, uint4, INTEGER)
EACH_DEPTH_IMAGE(READ, f, float, REAL)
EACH_DEPTH_IMAGE(SAMPLE, f, float, REAL)
