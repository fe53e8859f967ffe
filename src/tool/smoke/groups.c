/* Checks of barriers, local memory and collectives. */
#include "tool/smoke/check.h"

static uint32_t input_sum(const struct launch *launch, uint32_t start, uint32_t end)
{
    uint32_t sum = 0;
    for (uint32_t i = start; i < end; i++)
        sum += launch->in[i];
    return sum;
}

/* A bitonic sort of two tiles in turn, which puts barriers in three nested loops. */
static const char nested_barriers[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    local uint keys[64];
    uint self = get_local_id(0), size = get_local_size(0);
    for (uint tile = 0; tile < 2 + (in[0] == in[1]); tile++) {
        keys[self] = in[tile * ITEMS + ID];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint length = 2; length <= size; length *= 2) {
            for (uint distance = length / 2; distance > 0; distance /= 2) {
                uint own = keys[self], other = keys[self ^ distance];
                bool takes_smaller = !(self & distance) == !(self & length);
                barrier(CLK_LOCAL_MEM_FENCE);
                keys[self] = takes_smaller ? min(own, other) : max(own, other);
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        }
        out[tile * ITEMS + ID] = keys[self];
    }
});

static void expect_nested_barriers(const struct launch *launch, uint32_t id, union output *out)
{
    for (uint32_t at = id; at < 2 * ITEMS; at += ITEMS) {
        uint32_t start = at - id % launch->group_size, rank = 0;
        for (uint32_t i = start; i < start + launch->group_size; i++)
            rank += launch->in[i] < launch->in[at];
        out->words[start + rank] = launch->in[at];
    }
}

static const char reduction[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    local uint sums[64], odd;
    uint self = get_local_id(0);
    sums[self] = in[ID];
    if (self == 0)
        odd = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (in[ID] & 1)
        atomic_inc(&odd);
    for (uint half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        if (self < half_size)
            sums[self] += sums[self + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (self == 0)
        out[get_group_id(0)] += sums[0] + odd;
});

static void expect_reduction(const struct launch *launch, uint32_t id, union output *out)
{
    out->words[id / launch->group_size] += launch->in[id] + (launch->in[id] & 1);
}

static const char work_groups[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    out[ID] = work_group_scan_inclusive_add(in[ID]) ^ work_group_reduce_add(in[ID]) ^ work_group_broadcast(in[ID], 3);
});

/* What the collectives of both kernels give to a work-item of the group or sub-group from `start` to `end`. */
static uint32_t collectives(const struct launch *launch, uint32_t id, uint32_t start, uint32_t end)
{
    return input_sum(launch, start, id + 1) ^ input_sum(launch, start, end) ^ launch->in[start + 3];
}

static void expect_work_groups(const struct launch *launch, uint32_t id, union output *out)
{
    uint32_t start = id - id % launch->group_size;
    out->words[id] = collectives(launch, id, start, start + launch->group_size);
}

static const char sub_groups[] = OPENCL_C(kernel void check(global const uint *in, global uint *out) {
    out[ID] = sub_group_scan_inclusive_add(in[ID]) ^ sub_group_reduce_add(in[ID]) ^ sub_group_broadcast(in[ID], 3);
    out[ID + ITEMS] = sub_group_shuffle_xor(in[ID], 1);
    if (in[ID] & 1)
        out[ID + 2 * ITEMS] = sub_group_ballot(1).x;
});

static void expect_sub_groups(const struct launch *launch, uint32_t id, union output *out)
{
    uint32_t group_end = id - id % launch->group_size + launch->group_size;
    uint32_t start = id - id % launch->group_size % launch->sub_group_size;
    uint32_t end = start + launch->sub_group_size < group_end ? start + launch->sub_group_size : group_end;
    out->words[id] = collectives(launch, id, start, end);
    out->words[id + ITEMS] = launch->in[id ^ 1];
    uint32_t ballot = 0;
    for (uint32_t i = start; i < end && i < start + 32; i++)
        ballot |= (launch->in[i] & 1) << (i - start);
    if (launch->in[id] & 1)
        out->words[id + 2 * ITEMS] = ballot;
}

const struct check group_checks[] = {
    {"nested_barriers", nested_barriers, expect_nested_barriers, SHAPE_POWER_OF_TWO_GROUPS, COMPARE_BITS},
    {"reduction", reduction, expect_reduction, SHAPE_POWER_OF_TWO_GROUPS, COMPARE_BITS},
    {"work_groups", work_groups, expect_work_groups, SHAPE_LINE, COMPARE_BITS},
    {"sub_groups", sub_groups, expect_sub_groups, SHAPE_LINE, COMPARE_BITS},
    {0},
};
