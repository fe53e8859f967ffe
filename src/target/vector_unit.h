/* What the compiler needs to know about a target, whatever its instruction set. */
#ifndef WEFTCL_TARGET_VECTOR_UNIT_H
#define WEFTCL_TARGET_VECTOR_UNIT_H

#include "target/target.h"
#include "target/tuning.h"

/* An LLVM intrinsic that works on so many 32-bit lanes. `name` is NULL if the target has none. */
struct intrinsic {
    const char *name;
    unsigned lanes;
};

struct vector_unit {
    unsigned register_bytes;
    unsigned register_count;
    /* Of a whole register. The compiler lowers it to as few as `min_float_lanes` for a kernel that cannot fill that. */
    unsigned float_lanes;
    /* Of the smallest register that still has all of the unit's instructions and repays a transposition. */
    unsigned min_float_lanes;
    /* Shuffles that stay within so many bytes are the cheap ones. */
    unsigned block_bytes;
    /* The smallest element that a masked load or store can move, or 0 if there are none. */
    unsigned min_masked_bytes;
    /* Otherwise a mask is a vector whose lanes have all bits set or none. */
    bool has_mask_registers;
    bool has_fma;
    /* Other cores may see plain accesses in any order, so acquiring and releasing take instructions. */
    bool orders_weakly;
    /* A conversion to an integer that is out of range gives the nearest one. Otherwise it gives the lowest. */
    bool conversions_saturate;
    /* Its minimum and maximum ignore a quiet NaN, but give NaN for a signalling one. */
    bool extrema_pass_on_signalling_nans;
    uint32_t properties; /* enum target_property */
    unsigned cache_line_bytes;
    /* No page of the target is smaller. */
    unsigned min_page_bytes;

    /* Picks each lane of a register by the low bits of an index: (data, indices). */
    struct intrinsic permute;
    /* A rough reciprocal square root, in its narrowest and widest form. Both give the same bits. */
    struct intrinsic narrow_rsqrt;
    struct intrinsic wide_rsqrt;
    unsigned rsqrt_bits; /* that are right */
    /* Orders stores that went past the cache before later ones. NULL if none should go past it. */
    const char *store_fence;

    const struct tuning *tuning;
};

struct vector_unit target_vector_unit(const struct target *target);

static inline bool unit_has(const struct vector_unit *unit, enum target_property property)
{
    return unit->properties & property;
}

#endif
