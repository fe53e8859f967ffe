/* write_image. A write outside the image is dropped, as on the GPUs that kernels are often written for. */
#include "builtins/image/image.h"

void __weft_host_store_pixel(image view, int x, int y, int z, uint4 color);

SPECIALIZED uint pack_channel(image view, uint bits, int channel, enum color_kind kind)
{
    uint mask = view->mask[channel];
    if (kind == INTEGER && view->is_signed)
        bits = limit((int)bits, (int)~(mask >> 1), (int)(mask >> 1));
    else if (kind == INTEGER)
        bits = __builtin_elementwise_min(bits, mask);
    else if (view->fraction_unit != 0)
        bits = (int)__builtin_elementwise_roundeven(limit(as_float(bits), 0.0f, 1.0f) * (int)mask);
    return (bits & mask) << view->shift[channel];
}

SPECIALIZED void store_pixel(image view, struct shape shape, int3 at, uint4 color, enum color_kind kind)
{
    if (!is_inside(view, shape, at))
        return;

    global uchar *address = view->pixels + pixel_offset(view, shape, at);
    if (view->layout == IMAGE_WIDE) {
        *(global unaligned_uint4 *)address = color;
    } else if (view->layout == IMAGE_PACKED && view->pitch[0] != sizeof(ushort)) {
        uint pixel = 0;
#pragma unroll
        for (int channel = 0; channel < 4; channel++)
            pixel |= pack_channel(view, color[channel], channel, kind);
        if (view->pitch[0] == sizeof(uint))
            *(global uint *)address = pixel;
        else
            *address = pixel;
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
