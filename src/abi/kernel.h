/* How the library calls a compiled kernel. */
#ifndef WEFTCL_ABI_KERNEL_H
#define WEFTCL_ABI_KERNEL_H

#include <stdint.h>

#include "os/kernel_calls.h"

/* The two symbols that a kernel's object file defines. */
#define KERNEL_ENTRY_PREFIX "weft_kernel." /* followed by the kernel's name */
#define KERNEL_NEEDS_SYMBOL "weft_needs"

enum {
    /* Of the argument block, the scratch area and each `local` argument: the size of a long16. */
    KERNEL_MEMORY_ALIGNMENT = 128,
    /* The most work-items that run in the lanes of one vector. */
    KERNEL_MAX_WIDTH = 64,
    /* The thread also owns this much on each side of `local_arguments`, so that vectors need no masks there. */
    KERNEL_LOCAL_PADDING = 512,
    /* A row that is shorter cannot fill a vector. */
    MIN_VECTOR_ROW = 4,
    KERNEL_MAX_CANDIDATES = 4,
    KERNEL_CLOSE_CANDIDATES = 2,
};

/* What a kernel, or anything it calls, can observe or do. */
enum kernel_trait {
    /* Local or group ids or sizes, local memory, barriers, or a work-group or sub-group function. */
    KERNEL_SEES_GROUPS = 1 << 0,
    KERNEL_SEES_SUB_GROUPS = 1 << 1,
    /* Loads a global or generic pointer from memory or makes one from an integer. */
    KERNEL_FOLLOWS_POINTERS = 1 << 2,
    KERNEL_PRINTS = 1 << 3,
    KERNEL_ENQUEUES = 1 << 4,
    /* Has an atomic, a fence or a volatile access, by which it may exchange data with other threads while it runs. */
    KERNEL_SYNCHRONIZES = 1 << 5,
    /* Sees more of its groups than their ids and sizes. */
    KERNEL_COOPERATES = 1 << 6,
    /* It is an autorun kernel, or uses a channel or pipe of the FPGA emulator. Such kernels take turns on one thread.
     */
    KERNEL_USES_CHANNELS = 1 << 7,
    /* It takes no arguments, and the FPGA emulator runs it over and over for as long as the program exists. */
    KERNEL_AUTORUN = 1 << 8,
    /* Has a loop, so one launch says little about the time of the next, unless its arguments and sizes are the same. */
    KERNEL_LOOPS = 1 << 16,
    /* What it reads from memory may decide how long a loop runs. */
    KERNEL_STEERED_BY_MEMORY = 1 << 17,
    /* With any of these, it is not offered tiles. */
    KERNEL_KEEPS_GROUPS = KERNEL_COOPERATES | KERNEL_PRINTS | KERNEL_ENQUEUES,
};

/*
 * Constant during a launch. Unused dimensions have size 1 and offset 0. The last group of a dimension is short when
 * the local size does not divide the global size.
 */
struct kernel_launch {
    /*
     * Each argument at the offset that lay_out_arguments() gives it. Buffers, images and pipes are pointers, a
     * sampler is its bits in 8 bytes, and a `local` pointer is an 8-byte offset into the entry's `local_arguments`.
     */
    const void *arguments;
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3];
    uint64_t group_count[3];
    uint64_t work_dim;
    uint64_t local_argument_bytes;
    /* The library's own state, for the `__weft_host_*` functions that a kernel calls. */
    void *host;
};

/* Runs the groups [first_group, end_group), numbered with dimension 0 fastest. Both areas belong to one thread. */
typedef KERNEL_CALL void kernel_entry(const struct kernel_launch *launch, void *local_arguments, void *scratch,
                                      uint64_t first_group, uint64_t end_group);

/* What further compiles could bring. */
struct kernel_prospects {
    /* Other widths that are worth a try, or 0. The first KERNEL_CLOSE_CANDIDATES were close calls. */
    uint8_t candidate_widths[KERNEL_MAX_CANDIDATES];
    /* A hot variant would hardly be faster. */
    uint8_t is_near_peak;
    /* Much speed was given up for a short compile, so a hot variant will be far faster. */
    uint8_t is_hasty;
    /* So many times as much code would fill whole registers, as a hot variant may; 0 or 1 if this does. */
    uint8_t growth;
};

/* The scratch area holds `local` variables, private arrays and the values that live across barriers. */
struct kernel_needs {
    uint64_t scratch_fixed;
    uint64_t scratch_per_item;
    uint16_t width;
    /* So many rows run at once, which must divide the rows of a tile. */
    uint16_t row_step;
    /* 0, or the kernel runs in tiles whose rows lie along the dimension with this number, from 1. */
    uint8_t tile_dimension;
    struct kernel_prospects prospects;
};

static inline uint64_t kernel_scratch_bytes(const struct kernel_needs *needs, const struct kernel_launch *launch)
{
    /* Each row is padded to whole vectors. */
    uint64_t row = (launch->local_size[0] + needs->width - 1) / needs->width * needs->width;
    return needs->scratch_fixed + needs->scratch_per_item * row * launch->local_size[1] * launch->local_size[2];
}

#endif
