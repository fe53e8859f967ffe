/* write_image. A write outside the image is dropped, as on the GPUs that kernels are often written for. */
#include "builtins/image/image.h"

void __weft_host_store_pixel(image view, int x, int y, int z, uint4 color);

HELPER uint2 join_pairs(uint4 channels)
{
    return channels.even | channels.odd << 16;
}

SPECIALIZED uint4 encode(image view, uint4 color, enum color_kind kind)
{
    uint4 masks = CHANNELS(view->mask);
#pragma unroll
    for (int channel = 0; channel < 4; channel++) {
        if (kind == REAL)
            color[channel] =
                (int)__builtin_elementwise_roundeven(limit(as_float(color[channel]), 0.0f, 1.0f) * (int)masks[channel]);
        else if (view->sign)
            color[channel] = limit((int)color[channel], -(int)view->sign, (int)view->sign - 1);
        else
            color[channel] = __builtin_elementwise_min(color[channel], masks[channel]);
    }
    return color & masks;
}

/* A pixel with its first `count` channels in order, of so many bits each. */
SPECIALIZED uint pack(uint4 color, int count, int bits, enum color_kind kind)
{
    uint pixel = 0, most = (1 << bits) - 1;
#pragma unroll
    for (int channel = 0; channel < count; channel++) {
        uint stored = __builtin_elementwise_min(color[channel], most);
        if (kind == REAL)
            stored = (int)__builtin_elementwise_roundeven(limit(as_float(color[channel]), 0.0f, 1.0f) * (int)most);
        pixel |= stored << channel * bits;
    }
    return pixel;
}

SPECIALIZED void store_packed(image view, struct shape shape, int3 at, uint4 stored)
{
    stored <<= CHANNELS(view->shift);
    uint pixel = stored.x | stored.y | stored.z | stored.w;
    if (view->pitch[0] == sizeof(uint))
        PIXEL(uint, view, shape, at) = pixel;
    else if (view->pitch[0] == sizeof(ushort))
        PIXEL(ushort, view, shape, at) = pixel;
    else
        PIXEL(uchar, view, shape, at) = pixel;
}

SPECIALIZED void store_pixel(image view, struct shape shape, int3 at, uint4 color, enum color_kind kind)
{
    if (!is_inside(view, shape, at))
        return;

    if (has_layout(view, IMAGE_R32)) {
        PIXEL(uint, view, shape, at) = color.x;
    } else if (has_layout(view, IMAGE_RG32)) {
        PIXEL(uint2, view, shape, at) = color.xy;
    } else if (has_layout(view, IMAGE_RGBA32)) {
        PIXEL(uint4, view, shape, at) = color;
    } else if (has_layout(view, IMAGE_RGBA16)) {
        PIXEL(uint2, view, shape, at) = join_pairs(encode(view, color, kind));
    } else if (has_layout(view, IMAGE_RGBA_HALF)) {
        ushort4 halves = as_ushort4(__builtin_convertvector(as_float4(color), half4));
        PIXEL(uint2, view, shape, at) = join_pairs(__builtin_convertvector(halves, uint4));
    } else if (has_layout(view, IMAGE_R8)) {
        PIXEL(uchar, view, shape, at) = pack(color, 1, 8, kind);
    } else if (has_layout(view, IMAGE_RG8)) {
        PIXEL(ushort, view, shape, at) = pack(color, 2, 8, kind);
    } else if (has_layout(view, IMAGE_RGBA8)) {
        PIXEL(uint, view, shape, at) = pack(color, 4, 8, kind);
    } else if (has_layout(view, IMAGE_R16)) {
        PIXEL(ushort, view, shape, at) = pack(color, 1, 16, kind);
    } else if (has_layout(view, IMAGE_RG16)) {
        PIXEL(uint, view, shape, at) = pack(color, 2, 16, kind);
    } else if (has_layout(view, IMAGE_PACKED)) {
        store_packed(view, shape, at, encode(view, color, kind));
    } else {
        __weft_host_store_pixel(view, at.x, shape.coordinates > 1 ? at.y : 0, shape.coordinates > 2 ? at.z : 0, color);
    }
}

#define BITS_OF_half4(color) as_uint4(__builtin_convertvector(color, float4))
#define BITS_OF_float4(color) as_uint4(color)
#define BITS_OF_int4(color) as_uint4(color)
#define BITS_OF_uint4(color) (color)
#define BITS_OF_float(depth) ((uint4)(as_uint(depth), 0, 0, 0))

#define WRITE(type, width, suffix, color_type, kind)                                                         \
    OVERLOAD(void, "write_image" #suffix "." #type ".int" #width "." #color_type, image view, int##width at, \
             color_type color)                                                                               \
    {                                                                                                        \
        store_pixel(view, SHAPE_##type, widen(at), BITS_OF_##color_type(color), kind);                       \
    }

EACH_COLOR_IMAGE(WRITE, f, float4, REAL)
EACH_COLOR_IMAGE(WRITE, h, half4, REAL)
EACH_COLOR_IMAGE(WRITE, i, int4, INTEGER)
EACH_COLOR_IMAGE(WRITE, ui, uint4, INTEGER)
EACH_DEPTH_IMAGE(WRITE, f, float, REAL)
