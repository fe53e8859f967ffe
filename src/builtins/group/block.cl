/*
 * The block reads and writes of cl_intel_subgroups. Lanes take consecutive numbers. A vector's next element is a
 * sub-group further on in a buffer, and a row further down in an image.
 */
#include "builtins/group/lanes.h"
#include "builtins/image/image.h"

HELPER size_t block_index(uint element)
{
    return element * __weft_lane_count() + __weft_lane_id();
}

HELPER long block_column(int2 corner, size_t size)
{
    return corner.x + (long)(__weft_lane_id() * size);
}

HELPER long row_bytes(image view)
{
    return view->size[0] * view->pitch[0];
}

/* Beyond an edge, a read repeats the outermost four bytes, or all of itself if it is longer. */
HELPER const global void *address_to_read(image view, long column, int row, long size)
{
    long unit = max(size, 4L);
    if (column < 0)
        column &= unit - 1;
    if (column + size > row_bytes(view))
        column = max(row_bytes(view) - unit + (column & (unit - 1)), 0L);
    return view->pixels + clamp(row, 0, view->size[1] - 1) * view->pitch[1] + column;
}

HELPER void write_if_inside(image view, long column, int row, const void *data, long size)
{
    if (column >= 0 && column + size <= row_bytes(view) && row >= 0 && row < view->size[1])
        __builtin_memcpy(view->pixels + row * view->pitch[1] + column, data, size);
}

#define EACH_ELEMENT(T, data) _Pragma("unroll") for (uint i = 0; i < sizeof(data) / sizeof(T); i++)
#define ELEMENT_OF(T, data) ((T *)&(data))[i]

#define BLOCK(T, suffix, n)                                                                                    \
    BUILTIN T##n intel_sub_group_block_read##suffix##n(const T *p)                                             \
    {                                                                                                          \
        T##n data;                                                                                             \
        EACH_ELEMENT(T, data) ELEMENT_OF(T, data) = p[block_index(i)];                                         \
        return data;                                                                                           \
    }                                                                                                          \
    BUILTIN void intel_sub_group_block_write##suffix##n(T *p, T##n data)                                       \
    {                                                                                                          \
        EACH_ELEMENT(T, data) p[block_index(i)] = ELEMENT_OF(T, data);                                         \
    }                                                                                                          \
    OVERLOAD(T##n, "intel_sub_group_block_read" #suffix #n ".image2d_t.int2", image view, int2 corner)         \
    {                                                                                                          \
        T##n data;                                                                                             \
        long column = block_column(corner, sizeof(T));                                                         \
        EACH_ELEMENT(T, data)                                                                                  \
        __builtin_memcpy(&ELEMENT_OF(T, data), address_to_read(view, column, corner.y + i, sizeof(T)),         \
                         sizeof(T));                                                                           \
        return data;                                                                                           \
    }                                                                                                          \
    OVERLOAD(void, "intel_sub_group_block_write" #suffix #n ".image2d_t.int2." #T #n, image view, int2 corner, \
             T##n data)                                                                                        \
    {                                                                                                          \
        long column = block_column(corner, sizeof(T));                                                         \
        EACH_ELEMENT(T, data) write_if_inside(view, column, corner.y + i, &ELEMENT_OF(T, data), sizeof(T));    \
    }

#define BLOCKS(T, suffix) BLOCK(T, suffix, ) BLOCK(T, suffix, 2) BLOCK(T, suffix, 4) BLOCK(T, suffix, 8)

BLOCKS(uint, )
BLOCKS(uint, _ui)
BLOCKS(ulong, _ul)
BLOCKS(ushort, _us)
BLOCK(ushort, _us, 16)
BLOCKS(uchar, _uc)
BLOCK(uchar, _uc, 16)
