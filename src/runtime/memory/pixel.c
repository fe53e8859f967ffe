#include "runtime/memory/pixel.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

#include "os/lock.h"

enum encoding { SIGNED_FRACTION, UNSIGNED_FRACTION, SIGNED_INTEGER, UNSIGNED_INTEGER, FLOATING };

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
    TYPE(CL_HALF_FLOAT) = {FLOATING, 2},
    TYPE(CL_FLOAT) = {FLOATING, 4},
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
    if (pixel_bytes(format) == PIXEL_MAX_BYTES)
        return IMAGE_WIDE;
    if (pixel_bytes(format) > sizeof(uint32_t) || order->srgb || order->replicated ||
        type->encoding == SIGNED_FRACTION || format.image_channel_data_type == CL_HALF_FLOAT)
        return IMAGE_GENERAL;
    return IMAGE_PACKED;
}

static void tabulate_srgb(void)
{
    for (size_t i = 0; i < ARRAY_LEN(srgb_to_linear); i++) {
        double value = (double)i / UINT8_MAX;
        srgb_to_linear[i] = (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
}

void pixel_describe(cl_image_format format, struct image_view *view)
{
    const struct channel_order *order = order_of(format.image_channel_order);
    const struct channel_type *type = type_of(format.image_channel_data_type);
    view->channel_order = format.image_channel_order;
    view->channel_type = format.image_channel_data_type;
    view->layout = best_layout(format);
    view->opaque = order->position[ALPHA] == ABSENT;
    view->is_signed = type->encoding == SIGNED_INTEGER;
    view->fraction_unit = type->encoding == UNSIGNED_FRACTION ? 1.0F / (float)all_ones(type) : 0;
    for (int channel = 0; channel < 4; channel++) {
        bool is_stored = order->position[channel] != ABSENT;
        view->shift[channel] = is_stored ? 8U * type->bytes * order->position[channel] : 0;
        view->mask[channel] = is_stored ? all_ones(type) : 0;
    }

    static struct os_once once;
    if (order->srgb)
        os_once(&once, tabulate_srgb);
}

static uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* NaN becomes zero. */
static float saturate(float value, float low)
{
    if (value >= 1)
        return 1;
    if (value <= low)
        return low;
    return isnan(value) ? 0 : value;
}

static uint32_t load_channel(const unsigned char *address, size_t bytes)
{
    uint16_t half_word;
    uint32_t word;
    switch (bytes) {
    case 1: return *address;
    case 2: memcpy(&half_word, address, sizeof half_word); return half_word;
    default: memcpy(&word, address, sizeof word); return word;
    }
}

static uint32_t decode_channel(const struct channel_type *type, uint32_t stored)
{
    uint32_t signed_max = all_ones(type) >> 1;
    int32_t extended = (int32_t)((stored ^ (signed_max + 1)) - (signed_max + 1));
    switch (type->encoding) {
    case SIGNED_FRACTION: return float_bits(saturate((float)extended / (float)signed_max, -1));
    case UNSIGNED_FRACTION: return float_bits((float)stored / (float)all_ones(type));
    case SIGNED_INTEGER: return (uint32_t)extended;
    case FLOATING: return type->bytes == sizeof(cl_half) ? float_bits(cl_half_to_float((cl_half)stored)) : stored;
    default: return stored;
    }
}

static uint32_t encode_channel(const struct channel_type *type, uint32_t bits)
{
    uint32_t max = all_ones(type);
    int32_t signed_max = (int32_t)(max >> 1);
    switch (type->encoding) {
    case SIGNED_FRACTION: return (uint32_t)lrintf(saturate(bits_float(bits), -1) * (float)signed_max);
    case UNSIGNED_FRACTION: return (uint32_t)lrintf(saturate(bits_float(bits), 0) * (float)max);
    case UNSIGNED_INTEGER: return bits < max ? bits : max;
    case FLOATING: return type->bytes == sizeof(cl_half) ? cl_half_from_float(bits_float(bits), CL_HALF_RTE) : bits;
    default:
        if ((int32_t)bits < ~signed_max)
            return (uint32_t)~signed_max;
        return (int32_t)bits > signed_max ? (uint32_t)signed_max : bits;
    }
}

static uint32_t encode_srgb(uint32_t bits)
{
    double linear = saturate(bits_float(bits), 0);
    return (uint32_t)lrint(UINT8_MAX * (linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

pixel_color pixel_decode(const struct image_view *view, const unsigned char *pixel)
{
    const struct channel_order *order = order_of(view->channel_order);
    const struct channel_type *type = type_of(view->channel_type);
    pixel_color color = {0};
    for (int channel = 0; channel < 4; channel++) {
        if (order->position[channel] == ABSENT)
            continue;
        uint32_t stored = load_channel(pixel + view->shift[channel] / 8, type->bytes);
        bool is_srgb = order->srgb && channel != ALPHA;
        color[channel] = is_srgb ? float_bits(srgb_to_linear[stored]) : decode_channel(type, stored);
    }
    return color;
}

void pixel_encode(const struct image_view *view, pixel_color color, unsigned char *pixel)
{
    const struct channel_order *order = order_of(view->channel_order);
    const struct channel_type *type = type_of(view->channel_type);
    for (int channel = 0; channel < (order->replicated ? 1 : 4); channel++) {
        if (order->position[channel] == ABSENT)
            continue;
        bool is_srgb = order->srgb && channel != ALPHA;
        uint32_t stored = is_srgb ? encode_srgb(color[channel]) : encode_channel(type, color[channel]);
        memcpy(pixel + view->shift[channel] / 8, &stored, type->bytes);
    }
}
