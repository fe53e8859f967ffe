/* The shape of sub-groups, their barrier, and votes. A sub-group is the lanes of one vector. */
#include "builtins/fence.h"
#include "builtins/group/lanes.h"

HELPER uint group_size(void)
{
    return __weft_local_size_0() * __weft_local_size_1() * __weft_local_size_2();
}

HELPER uint count_sub_groups(uint work_items)
{
    return (work_items + lane_count() - 1) / lane_count();
}

BUILTIN uint get_max_sub_group_size(void)
{
    return lane_count();
}

BUILTIN uint get_sub_group_local_id(void)
{
    return lane_id();
}

/* Asking one lane lets the vectorizer see that all agree. */
BUILTIN uint get_sub_group_id(void)
{
    return __weft_lanes_first((uint)__weft_local_linear_id()) / lane_count();
}

BUILTIN uint get_sub_group_size(void)
{
    return __builtin_elementwise_min(lane_count(), group_size() - get_sub_group_id() * lane_count());
}

BUILTIN uint get_num_sub_groups(void)
{
    return count_sub_groups(group_size());
}

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    return count_sub_groups(__weft_enqueued_local_size_0() * __weft_enqueued_local_size_1() *
                            __weft_enqueued_local_size_2());
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags)
{
    __weft_lanes_barrier();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    __weft_lanes_barrier();
    fence_for_barrier(flags, scope);
}

#define VOTES(prefix)                                                                            \
    BUILTIN int prefix##_all(int predicate) { return __weft_lanes_ballot(predicate == 0) == 0; } \
    BUILTIN int prefix##_any(int predicate) { return __weft_lanes_ballot(predicate != 0) != 0; }

VOTES(sub_group)
VOTES(sub_group_non_uniform)

BUILTIN int sub_group_elect(void)
{
    return lane_id() == __weft_lanes_first(lane_id());
}

#define ALL_EQUAL(T) \
    BUILTIN int sub_group_non_uniform_all_equal(T x) { return sub_group_all(x == __weft_lanes_first(x)); }

EACH_NUMBER(ALL_EQUAL)
