/* A self-checking kernel: its OpenCL C, and beside it the same computation in C. */
#ifndef WEFTCL_TOOL_SMOKE_CHECK_H
#define WEFTCL_TOOL_SMOKE_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every launch has ITEMS work-items, in a line or as COLUMNS by ROWS. */
#define COLUMNS 40
#define ROWS 24
#define ITEMS 960
#define INPUT_WORDS 4096

#define OPENCL_C(...) #__VA_ARGS__

enum shape { SHAPE_LINE, SHAPE_POWER_OF_TWO_GROUPS, SHAPE_PLANE };
enum comparison { COMPARE_BITS, COMPARE_FLOATS, COMPARE_DOUBLES };

struct launch {
    const uint32_t *in;
    uint32_t group_size;
    uint32_t sub_group_size;
};

union output {
    uint8_t bytes[ITEMS * 32];
    uint16_t shorts[ITEMS * 16];
    uint32_t words[ITEMS * 8];
    uint64_t longs[ITEMS * 4];
    float floats[ITEMS * 8];
    double doubles[ITEMS * 4];
};

struct check {
    const char *name;
    /*
     * The kernel `check(global const T *in, global T *out)`. A third argument gets the input as an RGBA8 image of
     * COLUMNS by ROWS. The sizes above are defined, and so are `ID` and `unit()`.
     */
    const char *source;
    /* Does what the work-item with the linear id `id` does. All of the output is compared, written or not. */
    void (*expect)(const struct launch *launch, uint32_t id, union output *out);
    enum shape shape;
    enum comparison comparison;
    bool is_for_fpga;
};

/* Each ends with a NULL name. */
extern const struct check arithmetic_checks[], memory_checks[], group_checks[], fpga_checks[];

/* An exact float from 0 to 1. */
static inline float unit(uint32_t word)
{
    return (float)(word >> 8) * 0x1p-24f;
}

#endif
