/* Decides how a launch is cut into groups and which variant of the kernel runs it. Pure functions. */
#ifndef WEFTCL_RUNTIME_PLAN_PLAN_H
#define WEFTCL_RUNTIME_PLAN_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#include "abi/kernel.h"
#include "abi/variant.h"

struct plan_request {
    uint32_t traits;         /* enum kernel_trait */
    uint32_t sub_group_size; /* counts only with KERNEL_SEES_SUB_GROUPS */
    uint32_t forced_width;   /* the user's setting, or 0 */
    uint32_t thread_count;
    uint16_t checks; /* enum variant_check */
    bool has_required_size;
    uint64_t max_group_size;
    /* VARIANT_SMALL_OBJECTS and VARIANT_DISJOINT_ARGUMENTS, as far as the arguments bear them out. */
    uint32_t argument_flags;
    /* These three count only for PLAN_HOT. */
    uint64_t last_cache_bytes; /* of the machine, or 0 */
    uint64_t argument_bytes;
    uint64_t longest_ns;
    uint32_t image_flags; /* the VARIANT_IMAGE_LAYOUT flags of the arguments */
};

enum plan_tier {
    PLAN_GENERAL, /* one variant for all sizes, for a kernel that is launched with many or has not been yet */
    PLAN_FITTED,  /* fitted to the size of the groups */
    PLAN_HOT,     /* the caller may pin arguments as well */
};

/* The local size for a launch that gives none. It divides the global size. */
void plan_local_size(const struct plan_request *request, const uint64_t global_size[3], uint64_t local_size[3]);

/*
 * Fills in the group counts of a launch with a valid range; a local size of zeros is chosen here. A kernel that
 * cannot see its groups gets the tiles that run fastest, whatever size was asked for.
 */
void plan_groups(const struct plan_request *request, struct kernel_launch *launch);

/* Cuts the launch anew for a variant that asked for tiles, with their dimension in the place of the first. */
void plan_tiles(const struct plan_request *request, struct kernel_launch *launch, const struct kernel_needs *needs);

struct kernel_variant plan_variant(const struct plan_request *request, const struct kernel_launch *launch,
                                   enum plan_tier tier);
/* Whether a baseline variant can run the launches that another was planned for. */
bool plan_can_stand_in(const struct kernel_variant *variant, const struct kernel_variant *wanted);

#endif
