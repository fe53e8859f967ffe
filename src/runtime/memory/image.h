/* Images. */
#ifndef WEFTCL_RUNTIME_MEMORY_IMAGE_H
#define WEFTCL_RUNTIME_MEMORY_IMAGE_H

#include "os/kernel_calls.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pixel.h"
#include "runtime/memory/transfer.h"

/* Dimensions are as in `struct image_view`. Every pitch is set, also those of unused dimensions. */
struct image_geometry {
    size_t size[3];
    size_t pitch[3];
};

/* `geometry` describes the pixels of `parent` or at `host_ptr`, if there is either. */
cl_int image_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, cl_image_format format,
                    struct image_geometry geometry, cl_mem parent, void *host_ptr, cl_mem *result);

struct place image_place(cl_mem image, const size_t origin[3]);
struct extent image_extent(cl_mem image, const size_t region[3]);

/* The pitches as the API names them: a 1D array has slices, not rows, and a single plane has no slice pitch. */
size_t image_row_pitch(cl_mem image);
size_t image_slice_pitch(cl_mem image);

/* For kernels, with coordinates inside the image. */
KERNEL_CALL pixel_color image_load_pixel(const struct image_view *view, int x, int y, int z);
KERNEL_CALL void image_store_pixel(const struct image_view *view, int x, int y, int z, pixel_color color);

#endif
