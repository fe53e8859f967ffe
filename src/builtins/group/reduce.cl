/* Reductions and scans within a sub-group. The primitives skip inactive lanes, so uniformity makes no difference. */
#include "builtins/group/lanes.h"

#define COLLECTIVES(T, op, prefix)                                       \
    BUILTIN T prefix##_reduce_##op(T x) { return reduce_##op(x, 0); }    \
    BUILTIN T prefix##_scan_inclusive_##op(T x) { return scan_##op(x); } \
    BUILTIN T prefix##_scan_exclusive_##op(T x) { return prescan_##op(x); }

#define UNIFORM(T, op) COLLECTIVES(T, op, sub_group)
#define INTEL(T, op) COLLECTIVES(T, op, intel_sub_group)
#define NON_UNIFORM(T, op)                    \
    COLLECTIVES(T, op, sub_group_non_uniform) \
    BUILTIN T sub_group_clustered_reduce_##op(T x, uint cluster) { return reduce_##op(x, cluster); }

EACH_INTEGER(ORDERED_OPERATIONS, UNIFORM)
ORDERED_OPERATIONS(float, UNIFORM)
ORDERED_OPERATIONS(double, UNIFORM)

ORDERED_OPERATIONS(char, INTEL)
ORDERED_OPERATIONS(uchar, INTEL)
ORDERED_OPERATIONS(short, INTEL)
ORDERED_OPERATIONS(ushort, INTEL)

EACH_OPERATION(NON_UNIFORM)
LOGICALS(sub_group_non_uniform_reduce)
LOGICALS(sub_group_non_uniform_scan_inclusive)
LOGICALS(sub_group_non_uniform_scan_exclusive)

#define CLUSTERED_LOGICAL(op)                                                \
    BUILTIN int sub_group_clustered_reduce_logical_##op(int x, uint cluster) \
    {                                                                        \
        return reduce_##op((int)(x != 0), cluster);                          \
    }

CLUSTERED_LOGICAL(and)
CLUSTERED_LOGICAL(or)
CLUSTERED_LOGICAL(xor)
