/* The FPGA emulator: kernels that take turns, with floats in their registers whenever they wait. */
#include "tool/smoke/check.h"

enum { STAGES = 4 };

static const char channels[] = OPENCL_C(
    channel float4 stages[5];

    __attribute__((autorun, max_global_work_dim(0), num_compute_units(4))) kernel void stage(void) {
        int own = get_compute_id(0);
        write_channel_intel(stages[own + 1], read_channel_intel(stages[own]) * 2 + own);
    }

    kernel void check(global const uint *in, global float4 *out) {
        float first = unit(in[ID]);
        write_channel_intel(stages[0], (float4)(first, 1, 2, ID));
        bool is_valid = false;
        while (!is_valid)
            out[ID] = read_channel_nb_intel(stages[4], &is_valid) + first;
    });

static void expect_channels(const struct launch *launch, uint32_t id, union output *out)
{
    float first = unit(launch->in[id]), values[] = {first, 1, 2, (float)id};
    for (int lane = 0; lane < 4; lane++) {
        for (int stage = 0; stage < STAGES; stage++)
            values[lane] = values[lane] * 2 + (float)stage;
        out->floats[4 * id + lane] = values[lane] + first;
    }
}

const struct check fpga_checks[] = {
    {"channels", channels, expect_channels, SHAPE_LINE, COMPARE_FLOATS, .is_for_fpga = true},
    {0},
};
