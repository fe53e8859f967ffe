/*
 * The commands that both a queue and a command buffer take. Each function checks the arguments of its call and gives
 * the specified code. On success `*command` is a new command, or NULL if memory ran out, as queue_submit() expects.
 */
#ifndef WEFTCL_API_MEMORY_COMMANDS_H
#define WEFTCL_API_MEMORY_COMMANDS_H

#include "runtime/command.h"

/* One side of a rectangle call. */
struct rectangle {
    const size_t *origin;
    size_t row_pitch;
    size_t slice_pitch;
};

cl_int copy_buffer_command(cl_context context, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, struct command **command);
cl_int copy_buffer_rect_command(cl_context context, cl_mem src_buffer, cl_mem dst_buffer, struct rectangle src,
                                struct rectangle dst, const size_t *region, struct command **command);
cl_int fill_buffer_command(cl_context context, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                           size_t size, struct command **command);

cl_int copy_image_command(cl_context context, cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                          const size_t *dst_origin, const size_t *region, struct command **command);
cl_int copy_image_to_buffer_command(cl_context context, cl_mem src_image, cl_mem dst_buffer, const size_t *src_origin,
                                    const size_t *region, size_t dst_offset, struct command **command);
cl_int copy_buffer_to_image_command(cl_context context, cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
                                    const size_t *dst_origin, const size_t *region, struct command **command);
cl_int fill_image_command(cl_context context, cl_mem image, const void *fill_color, const size_t *origin,
                          const size_t *region, struct command **command);

/* For SVM and USM, which differ only in `type`. */
cl_int copy_pointer_command(cl_command_type type, void *dst_ptr, const void *src_ptr, size_t size,
                            struct command **command);
cl_int fill_pointer_command(cl_command_type type, void *ptr, const void *pattern, size_t pattern_size, size_t size,
                            struct command **command);

#endif
