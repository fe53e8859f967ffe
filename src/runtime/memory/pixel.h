/* Image formats: which exist, which are supported, and how a color becomes a pixel and back. */
#ifndef WEFTCL_RUNTIME_MEMORY_PIXEL_H
#define WEFTCL_RUNTIME_MEMORY_PIXEL_H

#include <stdbool.h>
#include <stdint.h>

#include "abi/image.h"
#include "runtime/opencl.h"

enum { PIXEL_MAX_BYTES = 16 };

/* Red, green, blue and alpha, as the bits of floats or of integers according to the format. A kernel's uint4. */
typedef uint32_t pixel_color __attribute__((vector_size(16)));

enum format_status { FORMAT_INVALID, FORMAT_UNSUPPORTED, FORMAT_SUPPORTED };

enum format_status pixel_format_status(cl_image_format format, cl_mem_object_type image_type);
/* Stores at most `capacity` of the supported formats, and gives the number of all. */
cl_uint pixel_supported_formats(cl_mem_object_type image_type, cl_image_format *formats, cl_uint capacity);

/* The functions below take only supported formats. */
size_t pixel_bytes(cl_image_format format);
/* Sets the members of `view` that follow from the format. The layout is the best that the format allows. */
void pixel_describe(cl_image_format format, struct image_view *view);

/* Channels that are not stored are zero, alpha too. */
pixel_color pixel_decode(const struct image_view *view, const unsigned char *pixel);
void pixel_encode(const struct image_view *view, pixel_color color, unsigned char *pixel);

#endif
