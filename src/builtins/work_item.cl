/* The work-item functions and barriers. */
#include "builtins/fence.h"

/* A dimension past the third is like an unused one. */
#define PER_DIMENSION(function, primitive, unused)                    \
    __attribute__((overloadable, const)) size_t function(uint d)      \
    {                                                                 \
        return d == 0   ? __weft_##primitive##_0()                    \
               : d == 1 ? __weft_##primitive##_1()                    \
               : d == 2 ? __weft_##primitive##_2()                    \
                        : (unused);                                   \
    }

PER_DIMENSION(get_global_id, global_id, 0)
PER_DIMENSION(get_local_id, local_id, 0)
PER_DIMENSION(get_group_id, group_id, 0)
PER_DIMENSION(get_global_offset, global_offset, 0)
PER_DIMENSION(get_global_size, global_size, 1)
PER_DIMENSION(get_local_size, local_size, 1)
PER_DIMENSION(get_enqueued_local_size, enqueued_local_size, 1)
PER_DIMENSION(get_num_groups, group_count, 1)

__attribute__((overloadable, const)) uint get_work_dim(void)
{
    return (uint)__weft_work_dim();
}

__attribute__((overloadable, const)) size_t get_local_linear_id(void)
{
    return __weft_local_linear_id();
}

__attribute__((overloadable, const)) size_t get_global_linear_id(void)
{
    size_t x = __weft_global_id_0() - __weft_global_offset_0();
    size_t y = __weft_global_id_1() - __weft_global_offset_1();
    size_t z = __weft_global_id_2() - __weft_global_offset_2();
    return (z * __weft_global_size_1() + y) * __weft_global_size_0() + x;
}

/* A group runs on one thread, so its own accesses are in order whatever the flags. */
__attribute__((overloadable)) void barrier(cl_mem_fence_flags flags)
{
    __weft_barrier();
}

__attribute__((overloadable)) void work_group_barrier(cl_mem_fence_flags flags)
{
    __weft_barrier();
}

__attribute__((overloadable)) void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    __weft_barrier();
    fence_for_barrier(flags, scope);
}
