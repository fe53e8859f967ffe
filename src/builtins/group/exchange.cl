/* Broadcasts, shuffles and rotations within a sub-group. */
#include "builtins/group/lanes.h"

#define SHUFFLE(T, name, lane, ...) \
    BUILTIN T name(T x, __VA_ARGS__) { return __weft_lanes_shuffle(x, (uint)(lane)); }

/* Asking one lane lets the vectorizer see that all agree, on the source and on the result. */
#define BROADCAST(T, name) \
    BUILTIN T name(T x, uint lane) { return __weft_lanes_first(__weft_lanes_shuffle(x, __weft_lanes_first(lane))); }

/* Reads from two sub-groups' worth of values, `low` followed by `high`. */
#define SHUFFLE_TWO(T, name, position)                                                              \
    BUILTIN T name(T low, T high, uint delta)                                                       \
    {                                                                                               \
        uint lane = position;                                                                       \
        T from_low = __weft_lanes_shuffle(low, lane), from_high = __weft_lanes_shuffle(high, lane); \
        return lane < lane_count() ? from_low : from_high;                                          \
    }

#define EXCHANGES(T)                                                                                                  \
    BROADCAST(T, sub_group_broadcast)                                                                                 \
    BROADCAST(T, sub_group_non_uniform_broadcast)                                                                     \
    BROADCAST(T, intel_sub_group_broadcast)                                                                           \
    BUILTIN T sub_group_broadcast_first(T x) { return __weft_lanes_first(x); }                                        \
    SHUFFLE(T, sub_group_shuffle, lane, uint lane)                                                                    \
    SHUFFLE(T, sub_group_shuffle_xor, lane_id() ^ mask, uint mask)                                                    \
    SHUFFLE(T, sub_group_shuffle_up, lane_id() - delta, uint delta)                                                   \
    SHUFFLE(T, sub_group_shuffle_down, lane_id() + delta, uint delta)                                                 \
    SHUFFLE(T, sub_group_rotate, lane_id() + delta, int delta)                                                        \
    SHUFFLE(T, sub_group_clustered_rotate, (lane_id() & -cluster) | ((lane_id() + delta) & (cluster - 1)), int delta, \
            uint cluster)                                                                                             \
    SHUFFLE(T, intel_sub_group_shuffle, lane, uint lane)                                                              \
    SHUFFLE(T, intel_sub_group_shuffle_xor, lane_id() ^ mask, uint mask)                                              \
    SHUFFLE_TWO(T, intel_sub_group_shuffle_down, lane_id() + delta)                                                   \
    SHUFFLE_TWO(T, intel_sub_group_shuffle_up, lane_count() + lane_id() - delta)

EACH_NUMBER(EXCHANGES)
