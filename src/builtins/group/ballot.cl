/* The bit masks of cl_khr_subgroup_ballot. There are at most 64 lanes, so half of a uint4 holds them. */
#include "builtins/group/lanes.h"

HELPER uint4 to_ballot(ulong lanes)
{
    return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0);
}

HELPER ulong to_lanes(uint4 ballot)
{
    return (ulong)ballot.y << 32 | ballot.x;
}

/* The lanes up to and including `last`. */
HELPER ulong lanes_through(uint last)
{
    return ~0UL >> (63 - last);
}

HELPER ulong lanes_below(void)
{
    return lanes_through(lane_id()) >> 1;
}

/* The bits of a full sub-group count, even in a short one. */
HELPER ulong in_sub_group(ulong lanes)
{
    return lanes & lanes_through(lane_count() - 1);
}

BUILTIN uint4 sub_group_ballot(int predicate)
{
    return to_ballot(__weft_lanes_ballot(predicate != 0));
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
    return to_lanes(ballot) >> index & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot)
{
    return sub_group_ballot_bit_extract(ballot, lane_id());
}

BUILTIN uint sub_group_ballot_bit_count(uint4 ballot)
{
    return __builtin_popcountl(in_sub_group(to_lanes(ballot)));
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot)
{
    return __builtin_popcountl(to_lanes(ballot) & lanes_through(lane_id()));
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot)
{
    return __builtin_popcountl(to_lanes(ballot) & lanes_below());
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot)
{
    return __builtin_ctzg(in_sub_group(to_lanes(ballot)), -1);
}

BUILTIN uint sub_group_ballot_find_msb(uint4 ballot)
{
    return 63 - __builtin_clzg(in_sub_group(to_lanes(ballot)), 64);
}

#define MASK(relation, lanes) \
    BUILTIN uint4 get_sub_group_##relation##_mask(void) { return to_ballot((lanes) & lanes_through(lane_count() - 1)); }

MASK(eq, 1UL << lane_id())
MASK(lt, lanes_below())
MASK(le, lanes_through(lane_id()))
MASK(gt, ~lanes_through(lane_id()))
MASK(ge, ~lanes_below())
