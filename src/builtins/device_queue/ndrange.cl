/* ndrange_1D, ndrange_2D and ndrange_3D. A local size of zeros leaves the choice to the library. */
#include "builtins/builtin.h"

HELPER ndrange_t make_range(uint dimensions, const private size_t *offset, const private size_t *global_size,
                            const private size_t *local_size)
{
    ndrange_t range = {.workDimension = dimensions};
    for (uint i = 0; i < dimensions; i++) {
        range.globalWorkOffset[i] = offset ? offset[i] : 0;
        range.globalWorkSize[i] = global_size[i];
        range.localWorkSize[i] = local_size ? local_size[i] : 0;
    }
    return range;
}

#define DEFINE_RANGE(dimensions, type, address)                                                 \
    BUILTIN ndrange_t ndrange_##dimensions##D(type global_size)                                 \
    {                                                                                           \
        return make_range(dimensions, 0, address global_size, 0);                               \
    }                                                                                           \
    BUILTIN ndrange_t ndrange_##dimensions##D(type global_size, type local_size)                \
    {                                                                                           \
        return make_range(dimensions, 0, address global_size, address local_size);              \
    }                                                                                           \
    BUILTIN ndrange_t ndrange_##dimensions##D(type offset, type global_size, type local_size)   \
    {                                                                                           \
        return make_range(dimensions, address offset, address global_size, address local_size); \
    }

DEFINE_RANGE(1, size_t, &)
DEFINE_RANGE(2, const private size_t *, )
DEFINE_RANGE(3, const private size_t *, )
