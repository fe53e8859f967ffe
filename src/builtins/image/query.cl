/* get_image_width and its kin. */
#include "builtins/image/image.h"

#define QUERY(type, result, name, value)                       \
    OVERLOAD(result, "get_image_" #name "." #type, image view) \
    {                                                          \
        return value;                                          \
    }

#define QUERY_ANY(type, ...)                                \
    QUERY(type, int, width, view->size[0])                  \
    QUERY(type, int, channel_data_type, view->channel_type) \
    QUERY(type, int, channel_order, view->channel_order)
#define QUERY_2D(type)                      \
    QUERY(type, int, height, view->size[1]) \
    QUERY(type, int2, dim, (int2)(view->size[0], view->size[1]))
#define QUERY_ARRAY(type) QUERY(type, size_t, array_size, view->size[SHAPE_##type.rank])

EACH_COLOR_IMAGE(QUERY_ANY)
EACH_DEPTH_IMAGE(QUERY_ANY)

QUERY_2D(image2d_t)
QUERY_2D(image2d_depth_t)
QUERY_2D(image2d_array_t)
QUERY_2D(image2d_array_depth_t)

QUERY(image3d_t, int, height, view->size[1])
QUERY(image3d_t, int, depth, view->size[2])
QUERY(image3d_t, int4, dim, (int4)(view->size[0], view->size[1], view->size[2], 0))

QUERY_ARRAY(image1d_array_t)
QUERY_ARRAY(image2d_array_t)
QUERY_ARRAY(image2d_array_depth_t)
