/* What the library promises about a launch, so that the compiler can make better code for it. */
#ifndef WEFTCL_ABI_VARIANT_H
#define WEFTCL_ABI_VARIANT_H

#include <stdbool.h>
#include <stdint.h>

enum variant_flag {
    /* Every global id and size is below VARIANT_NARROW_ID_LIMIT. */
    VARIANT_NARROW_IDS = 1 << 0,
    /* Every object that the kernel can reach is smaller than VARIANT_SMALL_OBJECT_BYTES. */
    VARIANT_SMALL_OBJECTS = 1 << 1,
    /* No two pointer arguments overlap, and the kernel reaches their memory in no other way. */
    VARIANT_DISJOINT_ARGUMENTS = 1 << 2,
    /* The kernel has run long enough to repay a slower compile. */
    VARIANT_HOT = 1 << 3,
    /* The range has size 1 and offset 0 in dimension 1, or in dimension 2. */
    VARIANT_FLAT_1 = 1 << 4,
    VARIANT_FLAT_2 = 1 << 5,
    /* A hot variant again, at a width that may turn out faster. */
    VARIANT_CANDIDATE = 1 << 6,
    /* The launch seems to go once through more memory than the cache holds. */
    VARIANT_EXCEEDS_CACHE = 1 << 7,
    /* No promise, but a request: verify the IR after each pass. */
    VARIANT_VERIFIED = 1 << 8,
    /* No promise either: it stands in for the variants that would be fitted to each size of launch. */
    VARIANT_GENERAL = 1 << 9,
    /* Shifted left by an `enum image_layout`: an image argument has it. With any of these, none has another layout. */
    VARIANT_IMAGE_LAYOUT = 1 << 16,
};

enum variant_check {
    VARIANT_CHECK_BOUNDS = 1 << 0,
    VARIANT_CHECK_RACES = 1 << 1,
    VARIANT_CHECK_BARRIERS = 1 << 2,
    /* Includes the check of bounds. */
    VARIANT_CHECK_UNINITIALIZED = 1 << 3,
};

enum {
    /* Both stay clear of 2^31, so that small offsets and the lanes past the end of a row overflow no `int`. */
    VARIANT_NARROW_ID_LIMIT = 0x7e000000,
    VARIANT_SMALL_OBJECT_BYTES = 0x7e000000,
    /* With small objects, so many bytes can be read from where an SVM or USM argument points. */
    VARIANT_READABLE_BYTES = 128,
    VARIANT_MAX_PINNED = 8,
};

/* Has no padding, so it can be hashed and compared as bytes. All zeros promise nothing and suit every launch. */
struct kernel_variant {
    uint32_t flags;
    uint16_t checks;
    /* Work-items per vector, or 0 to let the compiler choose. It is the sub-group size where that can be seen. */
    uint16_t width;
    /* The size of every group, or 0 in a dimension where it is not known. */
    uint32_t local_size[3];
    /* Without a local size there: a power of two that divides dimension 0 of every group, or 0. */
    uint16_t row_multiple;
    /* For each dimension along which the kernel may ask for tiles: a power of two that divides their rows. Else 0. */
    uint16_t tile_multiple[3];
    /* Integer arguments whose values are fixed. */
    uint32_t pinned_count;
    struct pinned_argument {
        uint64_t index;
        uint64_t value;
    } pinned[VARIANT_MAX_PINNED];
    /* With VARIANT_NARROW_IDS: the size of each dimension where that is fixed and the offset is 0. Else 0. */
    uint64_t global_size[3];
};

static inline bool variant_is_flat(const struct kernel_variant *variant, int dimension)
{
    return dimension && (variant->flags & (dimension == 1 ? VARIANT_FLAT_1 : VARIANT_FLAT_2));
}

/* A number that divides the length of every row. */
static inline uint32_t variant_row_multiple(const struct kernel_variant *variant)
{
    return variant->local_size[0] ? variant->local_size[0] : variant->row_multiple ? variant->row_multiple : 1;
}

/* The number of work-items in every group, or 0. */
static inline uint64_t variant_group_items(const struct kernel_variant *variant)
{
    return (uint64_t)variant->local_size[0] * variant->local_size[1] * variant->local_size[2];
}

#endif
