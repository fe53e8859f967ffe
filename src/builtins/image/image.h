/*
 * What the image functions share. OpenCL C cannot look inside an image or a sampler, so the functions take the
 * pointers that those become, and spell out the names of the overloads that they define.
 */
#ifndef WEFTCL_BUILTINS_IMAGE_IMAGE_H
#define WEFTCL_BUILTINS_IMAGE_IMAGE_H

#include "abi/image.h"
#include "builtins/builtin.h"

/* With the shape and the kind constant, each overload shrinks to its own case when the library is built. */
#define SPECIALIZED HELPER __attribute__((always_inline))

typedef constant struct image_view *image;
typedef constant void *sampler;

/* What a color's 32-bit channels hold. The format says whether integers are signed, as SPIR-V may not. */
enum color_kind { REAL, INTEGER };

struct shape {
    int rank;        /* coordinates that are addressed and filtered */
    int coordinates; /* those, and an array's layer */
};

#define SHAPE_image1d_t ((struct shape){1, 1})
#define SHAPE_image1d_buffer_t ((struct shape){1, 1})
#define SHAPE_image1d_array_t ((struct shape){1, 2})
#define SHAPE_image2d_t ((struct shape){2, 2})
#define SHAPE_image2d_depth_t ((struct shape){2, 2})
#define SHAPE_image2d_array_t ((struct shape){2, 3})
#define SHAPE_image2d_array_depth_t ((struct shape){2, 3})
#define SHAPE_image3d_t ((struct shape){3, 3})

/* Each list expands `X(image type, width of its coordinates, ...)`. */
#define EACH_SAMPLED_IMAGE(X, ...)       \
    X(image1d_t, , ##__VA_ARGS__)        \
    X(image1d_array_t, 2, ##__VA_ARGS__) \
    X(image2d_t, 2, ##__VA_ARGS__)       \
    X(image2d_array_t, 4, ##__VA_ARGS__) \
    X(image3d_t, 4, ##__VA_ARGS__)
#define EACH_COLOR_IMAGE(X, ...) EACH_SAMPLED_IMAGE(X, ##__VA_ARGS__) X(image1d_buffer_t, , ##__VA_ARGS__)
#define EACH_DEPTH_IMAGE(X, ...) X(image2d_depth_t, 2, ##__VA_ARGS__) X(image2d_array_depth_t, 4, ##__VA_ARGS__)

/* Begins the definition of the overload `cl.<name>`. */
#define OVERLOAD(result, name, ...) OVERLOAD_NUMBERED(result, name, PASTE(overload_, __COUNTER__), __VA_ARGS__)
#define OVERLOAD_NUMBERED(result, name, function, ...) \
    result function(__VA_ARGS__) __asm__("cl." name);  \
    result function(__VA_ARGS__)

#define DEFINE_WIDEN(type)          \
    HELPER type##3 widen(type x)    \
    {                               \
        return (type##3)(x, 0, 0);  \
    }                               \
    HELPER type##3 widen(type##2 x) \
    {                               \
        return (type##3)(x, 0);     \
    }                               \
    HELPER type##3 widen(type##4 x) \
    {                               \
        return x.xyz;               \
    }
DEFINE_WIDEN(int)
DEFINE_WIDEN(float)

/* A bit for each layout that the kernel's images may have. It becomes a constant when the library is linked. */
WEFT_QUERY uint __library_image_layouts(void);

/* Ask in the order of the enumeration, so that the last possible layout needs no test. */
SPECIALIZED bool has_layout(image view, enum image_layout layout)
{
    uint remaining = __library_image_layouts() >> layout;
    return (remaining == 1) | (remaining & (view->layout == layout));
}

SPECIALIZED bool is_inside(image view, struct shape shape, int3 at)
{
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < shape.coordinates; axis++)
        inside &= (uint)at[axis] < (uint)view->size[axis];
    return inside;
}

/* In bytes, for the layouts that are handled inline. */
SPECIALIZED int pixel_offset(image view, struct shape shape, int3 at, int pixel_bytes)
{
    int offset = at.x * pixel_bytes;
#pragma unroll
    for (int axis = 1; axis < shape.coordinates; axis++)
        offset += at[axis] * (int)view->pitch[axis];
    return offset;
}

/* Pixels may be anywhere in the application's memory, so none is taken to be aligned. */
#define PIXEL(type, view, shape, at)                                                                          \
    (((global struct __attribute__((packed)) { type value; } *)((view)->pixels +                              \
                                                                pixel_offset(view, shape, at, sizeof(type)))) \
         ->value)

#define CHANNELS(array) ((uint4)((array)[0], (array)[1], (array)[2], (array)[3]))

/* NaN becomes `low`. */
HELPER float limit(float x, float low, float high)
{
    x = x > low ? x : low;
    return x < high ? x : high;
}

HELPER int limit(int x, int low, int high)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}

#endif
