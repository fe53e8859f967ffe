/* vload_half, vstore_half and their aligned forms, in which three elements take the room of four. */
#include "builtins/builtin.h"

#define STRIDE_vload(width) width
#define STRIDE_vstore(width) width
#define STRIDE_vloada(width) (width == 3 ? 4 : width)
#define STRIDE_vstorea STRIDE_vloada

BUILTIN float vload_half(size_t offset, const half *p)
{
    return p[offset];
}

#define LOAD(name, width)                                                                                 \
    BUILTIN float##width name##_half##width(size_t offset, const half *p)                                 \
    {                                                                                                     \
        return __builtin_convertvector(vload##width(0, p + offset * STRIDE_##name(width)), float##width); \
    }

EACH_WIDTH(vload, LOAD)
EACH_WIDTH(vloada, LOAD)

#define STORE(name, width, type, rounding)                                                        \
    BUILTIN void name##_half##width##rounding(type##width data, size_t offset, half *p)           \
    {                                                                                             \
        vstore##width(convert_half##width##rounding(data), 0, p + offset * STRIDE_##name(width)); \
    }

#define STORES(type, rounding)                                            \
    BUILTIN void vstore_half##rounding(type data, size_t offset, half *p) \
    {                                                                     \
        p[offset] = convert_half##rounding(data);                         \
    }                                                                     \
    EACH_WIDTH(vstore, STORE, type, rounding)                             \
    EACH_WIDTH(vstorea, STORE, type, rounding)

#define STORES_WITH_EACH_ROUNDING(type) \
    STORES(type, )                      \
    STORES(type, _rte)                  \
    STORES(type, _rtz)                  \
    STORES(type, _rtp)                  \
    STORES(type, _rtn)

STORES_WITH_EACH_ROUNDING(float)
STORES_WITH_EACH_ROUNDING(double)
