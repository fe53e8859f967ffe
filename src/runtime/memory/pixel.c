#include "runtime/memory/pixel.h"

/* This header shifts an int into its sign bit. */
#pragma clang attribute push(__attribute__((no_sanitize("shift-base"))), apply_to = function)
#include <CL/cl_half.h>
#pragma clang attribute pop
#include <math.h>
#include <string.h>

#include "os/lock.h"

enum encoding { SIGNED_FRACTION, UNSIGNED_FRACTION, SIGNED_INTEGER, UNSIGNED_INTEGER, HALF, FLOAT };

/* Indexed from CL_SNORM_INT8. The types without a size pack several channels into one number. */
static const struct channel_type {
    enum encoding encoding;
    uint8_t bytes;
} channel_types[] = {
#define TYPE(name) [(name) - CL_SNORM_INT8]
    TYPE(CL_SNORM_INT8) = {SIGNED_FRACTION, 1},
    TYPE(CL_SNORM_INT16) = {SIGNED_FRACTION, 2},
    TYPE(CL_UNORM_INT8) = {UNSIGNED_FRACTION, 1},
    TYPE(CL_UNORM_INT16) = {UNSIGNED_FRACTION, 2},
    TYPE(CL_SIGNED_INT8) = {SIGNED_INTEGER, 1},
    TYPE(CL_SIGNED_INT16) = {SIGNED_INTEGER, 2},
    TYPE(CL_SIGNED_INT32) = {SIGNED_INTEGER, 4},
    TYPE(CL_UNSIGNED_INT8) = {UNSIGNED_INTEGER, 1},
    TYPE(CL_UNSIGNED_INT16) = {UNSIGNED_INTEGER, 2},
    TYPE(CL_UNSIGNED_INT32) = {UNSIGNED_INTEGER, 4},
    TYPE(CL_HALF_FLOAT) = {HALF, 2},
    TYPE(CL_FLOAT) = {FLOAT, 4},
    TYPE(CL_UNORM_INT_101010_2) = {UNSIGNED_FRACTION, 0},
#undef TYPE
};

#define TYPE_BIT(name) (1U << ((name) - CL_SNORM_INT8))

enum {
    BYTE_TYPES =
        TYPE_BIT(CL_SNORM_INT8) | TYPE_BIT(CL_UNORM_INT8) | TYPE_BIT(CL_SIGNED_INT8) | TYPE_BIT(CL_UNSIGNED_INT8),
    REAL_TYPES = TYPE_BIT(CL_SNORM_INT8) | TYPE_BIT(CL_SNORM_INT16) | TYPE_BIT(CL_UNORM_INT8) |
                 TYPE_BIT(CL_UNORM_INT16) | TYPE_BIT(CL_HALF_FLOAT) | TYPE_BIT(CL_FLOAT),
    PLAIN_TYPES = BYTE_TYPES | REAL_TYPES | TYPE_BIT(CL_SIGNED_INT16) | TYPE_BIT(CL_SIGNED_INT32) |
                  TYPE_BIT(CL_UNSIGNED_INT16) | TYPE_BIT(CL_UNSIGNED_INT32),
    RGB_TYPES = TYPE_BIT(CL_UNORM_SHORT_565) | TYPE_BIT(CL_UNORM_SHORT_555) | TYPE_BIT(CL_UNORM_INT_101010),
    DEPTH_TYPES = TYPE_BIT(CL_UNORM_INT16) | TYPE_BIT(CL_FLOAT),
    SRGB_TYPES = TYPE_BIT(CL_UNORM_INT8),
};

enum { ALPHA = 3, ABSENT = -1 };

/* Indexed from CL_R. The orders without channels are valid but not supported. */
static const struct channel_order {
    uint32_t valid_types;
    uint8_t channels;
    int8_t position[4]; /* of red, green, blue and alpha in the pixel */
    bool srgb;
    bool replicated; /* one channel stands for several */
} channel_orders[] = {
#define ORDER(name) [(name) - CL_R]
    ORDER(CL_R) = {PLAIN_TYPES, 1, {0, ABSENT, ABSENT, ABSENT}, false, false},
    ORDER(CL_A) = {PLAIN_TYPES, 1, {ABSENT, ABSENT, ABSENT, 0}, false, false},
    ORDER(CL_RG) = {PLAIN_TYPES, 2, {0, 1, ABSENT, ABSENT}, false, false},
    ORDER(CL_RA) = {PLAIN_TYPES, 2, {0, ABSENT, ABSENT, 1}, false, false},
    ORDER(CL_RGBA) = {PLAIN_TYPES | TYPE_BIT(CL_UNORM_INT_101010_2), 4, {0, 1, 2, 3}, false, false},
    ORDER(CL_BGRA) = {BYTE_TYPES, 4, {2, 1, 0, 3}, false, false},
    ORDER(CL_ARGB) = {BYTE_TYPES, 4, {1, 2, 3, 0}, false, false},
    ORDER(CL_ABGR) = {BYTE_TYPES, 4, {3, 2, 1, 0}, false, false},
    ORDER(CL_INTENSITY) = {REAL_TYPES, 1, {0, 0, 0, 0}, false, true},
    ORDER(CL_LUMINANCE) = {REAL_TYPES, 1, {0, 0, 0, ABSENT}, false, true},
    ORDER(CL_DEPTH) = {DEPTH_TYPES, 1, {0, ABSENT, ABSENT, ABSENT}, false, false},
    ORDER(CL_sRGBA) = {SRGB_TYPES, 4, {0, 1, 2, 3}, true, false},
    ORDER(CL_sBGRA) = {SRGB_TYPES, 4, {2, 1, 0, 3}, true, false},
    ORDER(CL_Rx) = {.valid_types = PLAIN_TYPES},
    ORDER(CL_RGx) = {.valid_types = PLAIN_TYPES},
    ORDER(CL_RGB) = {.valid_types = PLAIN_TYPES | RGB_TYPES},
    ORDER(CL_RGBx) = {.valid_types = PLAIN_TYPES | RGB_TYPES},
    ORDER(CL_sRGB) = {.valid_types = SRGB_TYPES},
    ORDER(CL_sRGBx) = {.valid_types = SRGB_TYPES},
#undef ORDER
};

static float srgb_to_linear[UINT8_MAX + 1];

static const struct channel_type *type_of(cl_channel_type type)
{
    return &channel_types[type - CL_SNORM_INT8];
}

static const struct channel_order *order_of(cl_channel_order order)
{
    return &channel_orders[order - CL_R];
}

enum format_status pixel_format_status(cl_image_format format, cl_mem_object_type image_type)
{
    cl_channel_order order = format.image_channel_order;
    cl_channel_type type = format.image_channel_data_type;
    if (order - CL_R >= ARRAY_LEN(channel_orders) || type - CL_SNORM_INT8 >= ARRAY_LEN(channel_types) ||
        !(order_of(order)->valid_types & TYPE_BIT(type)))
        return FORMAT_INVALID;
    if (order == CL_DEPTH && image_type != CL_MEM_OBJECT_IMAGE2D && image_type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return FORMAT_UNSUPPORTED;
    return pixel_bytes(format) > 0 ? FORMAT_SUPPORTED : FORMAT_UNSUPPORTED;
}

cl_uint pixel_supported_formats(cl_mem_object_type image_type, cl_image_format *formats, cl_uint capacity)
{
    cl_uint count = 0;
    for (cl_uint order = 0; order < ARRAY_LEN(channel_orders); order++) {
        for (cl_uint type = 0; type < ARRAY_LEN(channel_types); type++) {
            cl_image_format format = {CL_R + order, CL_SNORM_INT8 + type};
            if (pixel_format_status(format, image_type) != FORMAT_SUPPORTED)
                continue;
            if (count < capacity)
                formats[count] = format;
            count++;
        }
    }
    return count;
}

size_t pixel_bytes(cl_image_format format)
{
    return (size_t)order_of(format.image_channel_order)->channels * type_of(format.image_channel_data_type)->bytes;
}

static uint32_t all_ones(const struct channel_type *type)
{
    return UINT32_MAX >> (32 - 8 * type->bytes);
}

static enum image_layout best_layout(cl_image_format format)
{
    const struct channel_order *order = order_of(format.image_channel_order);
    const struct channel_type *type = type_of(format.image_channel_data_type);
    cl_channel_order name = format.image_channel_order;
    if (order->srgb || order->replicated || type->encoding == SIGNED_FRACTION)
        return IMAGE_GENERAL;
    if (type->bytes == 4 && name == CL_RGBA)
        return IMAGE_RGBA32;
    if (type->bytes == 4 && order->position[ALPHA] == ABSENT)
        return order->channels == 1 ? IMAGE_R32 : IMAGE_RG32;
    if (type->bytes == 2 && name == CL_RGBA)
        return type->encoding == HALF ? IMAGE_RGBA_HALF : IMAGE_RGBA16;
    if (type->bytes == 4 || type->encoding == HALF)
        return IMAGE_GENERAL;
    if (type->encoding == SIGNED_INTEGER)
        return IMAGE_PACKED;
    switch (name) {
    case CL_R: return type->bytes == 1 ? IMAGE_R8 : IMAGE_R16;
    case CL_RG: return type->bytes == 1 ? IMAGE_RG8 : IMAGE_RG16;
    case CL_RGBA: return IMAGE_RGBA8;
    default: return IMAGE_PACKED;
    }
}

static void tabulate_srgb(void)
{
    for (size_t i = 0; i < ARRAY_LEN(srgb_to_linear); i++) {
        double value = (double)i / UINT8_MAX;
        srgb_to_linear[i] = (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
}

__attribute__((noinline)) void pixel_describe(cl_image_format format, struct image_view *view)
{
    const struct channel_order *order = order_of(format.image_channel_order);
    const struct channel_type *type = type_of(format.image_channel_data_type);
    view->channel_order = format.image_channel_order;
    view->channel_type = format.image_channel_data_type;
    view->layout = best_layout(format);
    view->opaque = order->position[ALPHA] == ABSENT ? UINT32_MAX : 0;
    view->sign = type->encoding == SIGNED_INTEGER ? (all_ones(type) >> 1) + 1 : 0;
    view->fraction_unit = 1.0F / (float)all_ones(type);
    for (int channel = 0; channel < 4; channel++) {
        bool is_stored = order->position[channel] != ABSENT;
        view->shift[channel] = is_stored ? 8U * type->bytes * order->position[channel] : 0;
        view->mask[channel] = is_stored ? all_ones(type) : 0;
    }

    static struct os_once once;
    if (order->srgb)
        os_once(&once, tabulate_srgb);
}

/* Kernels call what follows for each pixel, so it works on all four channels at once. */
typedef int32_t signed_color __attribute__((vector_size(16)));
typedef float float_color __attribute__((vector_size(16)));

#define EACH_CHANNEL(function, color) \
    {function((color)[0]), function((color)[1]), function((color)[2]), function((color)[3])}

static pixel_color choose(signed_color condition, pixel_color yes, pixel_color no)
{
    return ((pixel_color)condition & yes) | (~(pixel_color)condition & no);
}

/* NaN becomes zero. */
static float_color saturate(float_color values, float low)
{
    float_color lows = (float_color){0} + low, ones = (float_color){0} + 1;
    pixel_color raised =
        ((pixel_color)(values > lows) & (pixel_color)values) | ((pixel_color)(values <= lows) & (pixel_color)lows);
    return (float_color)choose((float_color)raised < ones, raised, (pixel_color)ones);
}

static float_color to_floats(pixel_color integers)
{
    return __builtin_convertvector((signed_color)integers, float_color);
}

/* To the nearest, for magnitudes below 2^22: the sum has no bits left for a fraction. */
static pixel_color round_to_integers(float_color values)
{
    const float shift = 0x1.8p23F;
    return (pixel_color) __builtin_convertvector(values + shift - shift, signed_color);
}

static pixel_color masks_of(const struct image_view *view)
{
    return (pixel_color){view->mask[0], view->mask[1], view->mask[2], view->mask[3]};
}

static inline pixel_color load_channels(const struct image_view *view, const unsigned char *pixel, size_t bytes)
{
    uint32_t stored[4] = {0};
    for (int channel = 0; channel < 4; channel++)
        memcpy(&stored[channel], pixel + view->shift[channel] / 8, bytes);
    return (pixel_color){stored[0], stored[1], stored[2], stored[3]} & masks_of(view);
}

/* Red goes last, as it is the one that a replicated channel keeps. */
static inline void store_channels(const struct image_view *view, pixel_color stored, unsigned char *pixel, size_t bytes)
{
    for (int channel = ALPHA; channel >= 0; channel--) {
        if (view->mask[channel])
            memcpy(pixel + view->shift[channel] / 8, &(uint32_t){stored[channel]}, bytes);
    }
}

static pixel_color decode_channels(const struct channel_type *type, pixel_color stored)
{
    uint32_t max = all_ones(type);
    uint32_t sign = (max >> 1) + 1;
    pixel_color extended = (stored ^ sign) - sign;
    switch (type->encoding) {
    case SIGNED_FRACTION: return (pixel_color)saturate(to_floats(extended) / (float)(max >> 1), -1);
    case UNSIGNED_FRACTION: return (pixel_color)(to_floats(stored) / (float)max);
    case SIGNED_INTEGER: return extended;
    case HALF: return (pixel_color)(float_color)EACH_CHANNEL(cl_half_to_float, stored);
    default: return stored;
    }
}

static cl_half round_to_half(float value)
{
    return cl_half_from_float(value, CL_HALF_RTE);
}

static pixel_color encode_channels(const struct channel_type *type, pixel_color color)
{
    uint32_t max = all_ones(type);
    pixel_color high = (pixel_color){0} + (type->encoding == SIGNED_INTEGER ? max >> 1 : max);
    switch (type->encoding) {
    case SIGNED_FRACTION: return round_to_integers(saturate((float_color)color, -1) * (float)(max >> 1));
    case UNSIGNED_FRACTION: return round_to_integers(saturate((float_color)color, 0) * (float)max);
    case SIGNED_INTEGER:
        color = choose((signed_color)color > (signed_color)high, high, color);
        return choose((signed_color)color < (signed_color)~high, ~high, color);
    case UNSIGNED_INTEGER: return choose(color > high, high, color);
    case HALF: return (pixel_color)EACH_CHANNEL(round_to_half, (float_color)color);
    default: return color;
    }
}

static pixel_color decode_srgb(pixel_color stored)
{
    return (pixel_color)(float_color){srgb_to_linear[stored[0]], srgb_to_linear[stored[1]], srgb_to_linear[stored[2]],
                                      (float)stored[ALPHA] / UINT8_MAX};
}

static pixel_color linear_to_srgb(pixel_color color)
{
    float_color values = saturate((float_color)color, 0);
    for (int channel = 0; channel < ALPHA; channel++) {
        float linear = values[channel];
        values[channel] = linear < 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
    }
    return (pixel_color)values;
}

pixel_color pixel_decode(const struct image_view *view, const unsigned char *pixel)
{
    const struct channel_type *type = type_of(view->channel_type);
    pixel_color stored;
    switch (type->bytes) {
    case 1: stored = load_channels(view, pixel, 1); break;
    case 2: stored = load_channels(view, pixel, 2); break;
    default: stored = load_channels(view, pixel, 4);
    }
    return order_of(view->channel_order)->srgb ? decode_srgb(stored) : decode_channels(type, stored);
}

__attribute__((noinline)) void pixel_encode(const struct image_view *view, pixel_color color, unsigned char *pixel)
{
    const struct channel_type *type = type_of(view->channel_type);
    pixel_color stored = encode_channels(type, order_of(view->channel_order)->srgb ? linear_to_srgb(color) : color);
    switch (type->bytes) {
    case 1: store_channels(view, stored, pixel, 1); break;
    case 2: store_channels(view, stored, pixel, 2); break;
    default: store_channels(view, stored, pixel, 4);
    }
}
