/* What a kernel's image argument points to. Shared by C and OpenCL C. */
#ifndef WEFTCL_ABI_IMAGE_H
#define WEFTCL_ABI_IMAGE_H

#ifdef __OPENCL_C_VERSION__
#define IMAGE_PIXEL_SPACE global
#else
#include <stddef.h>
#define IMAGE_PIXEL_SPACE
#endif

/* Kernels read and write all but the last inline, with 32-bit offsets. A variant has code only for those it meets. */
enum image_layout {
    IMAGE_R32,
    IMAGE_RG32,
    IMAGE_RGBA32,
    IMAGE_RGBA16, /* integers or unsigned fractions */
    IMAGE_RGBA_HALF,
    /* Unsigned integers or fractions. Kernels need not compute the channels that these lack, nor ask where the rest
       lie. */
    IMAGE_R8,
    IMAGE_RG8,
    IMAGE_RGBA8,
    IMAGE_R16,
    IMAGE_RG16,
    IMAGE_PACKED,  /* other integers or unsigned fractions in any order, in a pixel of 1, 2 or 4 bytes */
    IMAGE_GENERAL, /* any other format, and images that are misaligned or of 2 GiB or more */
    IMAGE_LAYOUT_COUNT,
};

/* Dimensions are as in the API's regions: an array's layer follows its last coordinate, and unused sizes are 1. */
struct image_view {
    IMAGE_PIXEL_SPACE unsigned char *pixels;
    size_t pitch[3]; /* bytes to the next pixel in each dimension */
    int size[3];
    unsigned channel_order; /* the values of CL_RGBA and so on, which CLK_RGBA shares */
    unsigned channel_type;
    unsigned layout;
    unsigned opaque; /* all ones if alpha is not stored, and so reads as one */

    /* Red, green, blue and alpha are each (pixel >> shift) & mask. */
    unsigned shift[4];
    unsigned mask[4];
    unsigned sign;       /* the sign bit of a signed integer, otherwise 0 */
    float fraction_unit; /* 1 / mask for an unsigned fraction */
};

/* A sampler is these bits in a pointer-sized value. They are the CLK_* constants of OpenCL C. */
enum sampler_bits {
    SAMPLER_NORMALIZED = 0x01,
    SAMPLER_ADDRESS_NONE = 0x00,
    SAMPLER_ADDRESS_EDGE = 0x02,
    SAMPLER_ADDRESS_BORDER = 0x04,
    SAMPLER_ADDRESS_REPEAT = 0x06,
    SAMPLER_ADDRESS_MIRROR = 0x08,
    SAMPLER_ADDRESS_MASK = 0x0e,
    SAMPLER_NEAREST = 0x10,
    SAMPLER_LINEAR = 0x20,
};

#endif
