/* What sub-group and work-group functions share: the lane primitives, with each operation's identity filled in. */
#ifndef WEFTCL_BUILTINS_GROUP_LANES_H
#define WEFTCL_BUILTINS_GROUP_LANES_H

#include "builtins/builtin.h"

// clang-format off
HELPER uint lane_id(void) { return __weft_lane_id(); }
HELPER uint lane_count(void) { return __weft_lane_count(); }

#define LANES_OPERATION(T, op, primitive, identity, combination)                                                 \
    HELPER T identity_##op(T x) { return identity; }                                                             \
    HELPER T combine_##op(T x, T y) { return combination; }                                                      \
    HELPER T reduce_##op(T x, uint cluster) { return __weft_lanes_reduce_##primitive(x, (T)identity, cluster); } \
    HELPER T scan_##op(T x) { return __weft_lanes_scan_##primitive(x, (T)identity); }                            \
    HELPER T prescan_##op(T x) { return __weft_lanes_prescan_##primitive(x, (T)identity); }

#define LANES_INTEGER(T, minimum, maximum)                     \
    LANES_OPERATION(T, add, add, 0, (UNSIGNED(T))x + y)        \
    LANES_OPERATION(T, mul, mul, 1, 1U * (UNSIGNED(T))x * y)   \
    LANES_OPERATION(T, min, minimum, MAX_OF(T), x < y ? x : y) \
    LANES_OPERATION(T, max, maximum, MIN_OF(T), x > y ? x : y) \
    LANES_OPERATION(T, and, and, -1, x & y)                    \
    LANES_OPERATION(T, or, or, 0, x | y)                       \
    LANES_OPERATION(T, xor, xor, 0, x ^ y)

#define LANES_FLOAT(T)                                                         \
    LANES_OPERATION(T, add, add, 0, x + y)                                     \
    LANES_OPERATION(T, mul, mul, 1, x * y)                                     \
    LANES_OPERATION(T, min, min, INFINITY, __builtin_elementwise_minnum(x, y)) \
    LANES_OPERATION(T, max, max, -INFINITY, __builtin_elementwise_maxnum(x, y))

EACH_SIGNED(LANES_INTEGER, min, max)
EACH_UNSIGNED(LANES_INTEGER, umin, umax)
LANES_FLOAT(float)
LANES_FLOAT(double)

/* Expands `X(type, op)` for every operation. Those on half are derived from float. */
#define ORDERED_OPERATIONS(T, X) X(T, add) X(T, min) X(T, max)
#define NUMBER_OPERATIONS(T, X) ORDERED_OPERATIONS(T, X) X(T, mul)
#define INTEGER_OPERATIONS(T, X) NUMBER_OPERATIONS(T, X) X(T, and) X(T, or) X(T, xor)
#define EACH_OPERATION(X) EACH_INTEGER(INTEGER_OPERATIONS, X) NUMBER_OPERATIONS(float, X) NUMBER_OPERATIONS(double, X)

/* The functions on truth values are the bitwise ones on 0 and 1. */
#define LOGICAL(name, op) BUILTIN int name##_logical_##op(int x) { return name##_##op((int)(x != 0)) & 1; }
#define LOGICALS(name) LOGICAL(name, and) LOGICAL(name, or) LOGICAL(name, xor)
// clang-format on

#endif
