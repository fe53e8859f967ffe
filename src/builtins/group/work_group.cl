/*
 * The work-group functions, cl_khr_work_group_uniform_arithmetic included.
 *
 * A group's vectors run in order, so one pass that hands a carry from each to the next does a scan or a reduction. The
 * barrier after it keeps the first vector from starting another function while the carry is in use.
 */
#include "builtins/group/lanes.h"

#define CARRY(T) (((volatile local T *)__weft_group_slot())[0])
#define RESULT(T) (((volatile local T *)__weft_group_slot())[sizeof(long) / sizeof(T)])

HELPER bool is_first_vector(void)
{
    return __weft_lanes_first(__weft_local_linear_id()) == 0;
}

HELPER uint last_lane(void)
{
    return 63 - __builtin_clzl(__weft_lanes_ballot(true));
}

/*
 * The first vector may reach the next function, and change the carry, before the others have come out of the barrier.
 * So it leaves them a copy.
 */
#define SHARING(T)                                                                                                     \
    HELPER T share_carry_##T(void)                                                                                     \
    {                                                                                                                  \
        __weft_barrier();                                                                                              \
        if (is_first_vector())                                                                                         \
            RESULT(T) = CARRY(T);                                                                                      \
        return RESULT(T);                                                                                              \
    }                                                                                                                  \
    HELPER void carry_last(T x)                                                                                        \
    {                                                                                                                  \
        CARRY(T) = __weft_lanes_first(__weft_lanes_shuffle(x, last_lane()));                                           \
        __weft_barrier();                                                                                              \
    }                                                                                                                  \
    BUILTIN T work_group_broadcast(T x, size_t id_0, size_t id_1, size_t id_2)                                         \
    {                                                                                                                  \
        if (__weft_local_linear_id() == (id_2 * __weft_local_size_1() + id_1) * __weft_local_size_0() + id_0)          \
            CARRY(T) = x;                                                                                              \
        return share_carry_##T();                                                                                      \
    }                                                                                                                  \
    BUILTIN T work_group_broadcast(T x, size_t id_0, size_t id_1) { return work_group_broadcast(x, id_0, id_1, 0UL); } \
    BUILTIN T work_group_broadcast(T x, size_t id) { return work_group_broadcast(x, id, 0UL, 0UL); }

EACH_NUMBER(SHARING)

#define COLLECTIVES(T, op)                                            \
    HELPER T carry_in_##op(T x)                                       \
    {                                                                 \
        T carry = CARRY(T);                                           \
        return is_first_vector() ? identity_##op(x) : carry;          \
    }                                                                 \
    BUILTIN T work_group_reduce_##op(T x)                             \
    {                                                                 \
        CARRY(T) = combine_##op(carry_in_##op(x), reduce_##op(x, 0)); \
        return share_carry_##T();                                     \
    }                                                                 \
    BUILTIN T work_group_scan_inclusive_##op(T x)                     \
    {                                                                 \
        T result = combine_##op(carry_in_##op(x), scan_##op(x));      \
        carry_last(result);                                           \
        return result;                                                \
    }                                                                 \
    BUILTIN T work_group_scan_exclusive_##op(T x)                     \
    {                                                                 \
        T result = combine_##op(carry_in_##op(x), prescan_##op(x));   \
        carry_last(combine_##op(result, x));                          \
        return result;                                                \
    }

EACH_OPERATION(COLLECTIVES)
LOGICALS(work_group_reduce)
LOGICALS(work_group_scan_inclusive)
LOGICALS(work_group_scan_exclusive)

BUILTIN int work_group_all(int predicate)
{
    return work_group_reduce_logical_and(predicate);
}

BUILTIN int work_group_any(int predicate)
{
    return work_group_reduce_logical_or(predicate);
}
