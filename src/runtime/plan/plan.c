#include "runtime/plan/plan.h"

#include <string.h>

enum {
    PREFERRED_GROUP_ITEMS = 256,
    SHORT_ROW = 16,
    MAX_CHOSEN_ROW = 8192,
    MAX_TILE_ROW = 4096,
    MAX_TILE_ITEMS = 32768,
    /* Enough pieces for threads to even out work-items of unequal cost. */
    TILES_PER_THREAD = 16,
    /* A smaller launch is not worth a variant that may ask for tiles, until it is hot. */
    MIN_RETILED_ITEMS = 16384,
    MIN_RETILED_ROW = 8,
    /*
     * A virtual machine reports the whole cache of its host, which other tenants fill too. So a launch counts on no
     * more than this for each of its threads: two threads of a server kept 24 MiB.
     */
    MAX_CACHE_BYTES_PER_THREAD = 12 << 20,
    /* A launch that would be faster than this uses only a part of its buffers. */
    MAX_BYTES_PER_NS = 100,
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    /* Most dimensions have one group, and a division is a large part of a tiny launch. */
    return a <= b ? a != 0 : a / b + (a % b != 0);
}

static uint64_t vector_factor(uint64_t size)
{
    return least(size & -size, KERNEL_MAX_WIDTH);
}

/* `step` divides `size` and the result. */
static uint64_t largest_divisor(uint64_t size, uint64_t limit, uint64_t step)
{
    uint64_t divisor = least(size, limit) / step * step;
    while (size % divisor)
        divisor -= step;
    return divisor;
}

/* The largest divisor up to `limit`, among those that fill vectors as well as `size` allows. */
static uint64_t best_divisor(uint64_t size, uint64_t limit)
{
    uint64_t step = vector_factor(size);
    while (step > limit)
        step /= 2;
    return largest_divisor(size, limit, step);
}

void plan_local_size(const struct plan_request *request, const uint64_t global_size[3], uint64_t local_size[3])
{
    uint64_t room = least(request->max_group_size, PREFERRED_GROUP_ITEMS);
    for (int d = 0; d < 3; d++) {
        local_size[d] = global_size[d] ? best_divisor(global_size[d], room) : 1;
        /* A large group beats rows that are too short for a vector. */
        if (d == 0 && local_size[d] < SHORT_ROW && global_size[d] > room)
            local_size[d] = largest_divisor(global_size[d], least(request->max_group_size, MAX_CHOSEN_ROW), 1);
        room = room > local_size[d] ? room / local_size[d] : 1;
    }
}

/* Long rows, so that memory is walked in order, and several of them, so that neighbours share the cache. */
static void choose_tile(const struct plan_request *request, const uint64_t size[3], unsigned row_step, uint64_t tile[3])
{
    double per_thread = (double)size[0] * (double)size[1] * (double)size[2] / request->thread_count;
    double share = per_thread / TILES_PER_THREAD;
    uint64_t items = share < MAX_TILE_ITEMS ? (uint64_t)share + 1 : MAX_TILE_ITEMS;
    /* A launch of a few items still spreads: each may be a long computation. */
    uint64_t step = KERNEL_MAX_WIDTH;
    while (step > 1 && (double)step > per_thread)
        step /= 2;
    items = divide_up(items, step * row_step) * step;
    tile[0] = size[0] ? least(size[0], least(items, MAX_TILE_ROW)) : 1;
    tile[1] = size[1] > 1 ? least(size[1], items / tile[0] * row_step) : 1;
    tile[2] = 1;
}

static void count_groups(struct kernel_launch *launch)
{
    for (int d = 0; d < 3; d++)
        launch->group_count[d] = divide_up(launch->global_size[d], launch->local_size[d]);
}

void plan_groups(const struct plan_request *request, struct kernel_launch *launch)
{
    if (!(request->traits & KERNEL_SEES_GROUPS))
        choose_tile(request, launch->global_size, 1, launch->local_size);
    else if (!launch->local_size[0])
        plan_local_size(request, launch->global_size, launch->local_size);
    count_groups(launch);
}

static void bring_to_front(uint64_t values[3], int dimension)
{
    uint64_t first = values[0];
    values[0] = values[dimension];
    values[dimension] = first;
}

void plan_tiles(const struct plan_request *request, struct kernel_launch *launch, const struct kernel_needs *needs)
{
    bring_to_front(launch->global_size, needs->tile_dimension - 1);
    bring_to_front(launch->global_offset, needs->tile_dimension - 1);
    choose_tile(request, launch->global_size, needs->row_step, launch->local_size);
    count_groups(launch);
}

static bool has_narrow_ids(const struct kernel_launch *launch)
{
    const uint64_t limit = VARIANT_NARROW_ID_LIMIT;
    for (int d = 0; d < 3; d++)
        if (launch->global_size[d] >= limit || launch->global_offset[d] >= limit - launch->global_size[d])
            return false;
    return true;
}

static bool has_equal_groups(const struct kernel_launch *launch)
{
    for (int d = 0; d < 3; d++)
        if (launch->global_size[d] % launch->local_size[d])
            return false;
    return true;
}

/* A quarter is left for code, the host's data and conflict misses. */
static uint64_t usable_cache_bytes(const struct plan_request *request)
{
    uint64_t limit = (uint64_t)request->thread_count * MAX_CACHE_BYTES_PER_THREAD;
    return request->last_cache_bytes ? least(request->last_cache_bytes / 4 * 3, limit) : limit;
}

static bool exceeds_cache(const struct plan_request *request)
{
    return request->argument_bytes > usable_cache_bytes(request) &&
           request->argument_bytes / MAX_BYTES_PER_NS <= request->longest_ns;
}

/* Before a kernel is hot, few classes of size keep the number of compiles down. */
static uint16_t promised_factor(uint64_t size, enum plan_tier tier)
{
    uint64_t factor = vector_factor(size);
    return tier == PLAN_HOT ? (uint16_t)factor : factor >= KERNEL_MAX_WIDTH / 2 ? KERNEL_MAX_WIDTH / 2 : 1;
}

/* Returns whether it did. With enough work for each thread, a tile's row is a whole one or a multiple of any width. */
static bool offer_tiles(const struct plan_request *request, const struct kernel_launch *launch, enum plan_tier tier,
                        struct kernel_variant *variant)
{
    const uint64_t *size = launch->global_size;
    uint64_t items = size[0] * size[1] * size[2];
    bool sees_groups = request->traits & KERNEL_SEES_GROUPS;
    /* The checker reports work-items by group, and width 1 is what all else is compared with. */
    bool keeps_groups = request->checks || request->forced_width == 1;
    bool may_gain = size[1] >= MIN_RETILED_ROW || size[2] >= MIN_RETILED_ROW ||
                    (sees_groups && size[0] >= MIN_RETILED_ROW && launch->local_size[0] % KERNEL_MAX_WIDTH);
    if (!may_gain || keeps_groups || (request->traits & KERNEL_KEEPS_GROUPS) ||
        (sees_groups && !has_equal_groups(launch)) || items / request->thread_count < KERNEL_MAX_WIDTH ||
        (tier != PLAN_HOT && items < MIN_RETILED_ITEMS))
        return false;
    for (int d = 0; d < 3; d++)
        if (size[d] >= MIN_RETILED_ROW)
            variant->tile_multiple[d] = d && tier != PLAN_HOT ? 1 : promised_factor(size[d], tier);
    return true;
}

/* Often a self-test. Its code gains nothing from the size of the groups, and without it can stand in for later ones. */
static bool is_tiny(const struct kernel_launch *launch)
{
    return launch->global_size[0] * launch->global_size[1] * launch->global_size[2] < MIN_VECTOR_ROW;
}

struct kernel_variant plan_variant(const struct plan_request *request, const struct kernel_launch *launch,
                                   enum plan_tier tier)
{
    struct kernel_variant variant;
    memset(&variant, 0, sizeof variant);
    variant.width =
        (uint16_t)(request->traits & KERNEL_SEES_SUB_GROUPS ? request->sub_group_size : request->forced_width);
    variant.flags = request->image_flags;
    variant.checks = request->checks;
    if (has_narrow_ids(launch))
        variant.flags |= VARIANT_NARROW_IDS;
    if (!(request->traits & KERNEL_FOLLOWS_POINTERS))
        variant.flags |= request->argument_flags & (tier == PLAN_HOT ? ~0U : VARIANT_SMALL_OBJECTS);
    if (tier == PLAN_HOT)
        variant.flags |= VARIANT_HOT | (exceeds_cache(request) ? VARIANT_EXCEEDS_CACHE : 0);
    if (!(request->traits & KERNEL_SEES_GROUPS))
        variant.local_size[2] = 1;
    if (tier == PLAN_GENERAL) {
        variant.flags |= VARIANT_GENERAL;
        if (request->has_required_size && (request->traits & KERNEL_SEES_GROUPS) && has_equal_groups(launch))
            for (int d = 0; d < 3; d++)
                variant.local_size[d] = (uint32_t)launch->local_size[d];
        return variant;
    }

    for (int d = 1; d < 3; d++) {
        if (launch->global_size[d] == 1 && !launch->global_offset[d]) {
            variant.flags |= d == 1 ? VARIANT_FLAT_1 : VARIANT_FLAT_2;
            variant.local_size[d] = 1;
        }
    }
    bool offers_tiles = offer_tiles(request, launch, tier, &variant);
    if (tier == PLAN_FITTED && !variant.width && !request->has_required_size && is_tiny(launch)) {
        variant.width = 1;
    } else if ((request->traits & KERNEL_SEES_GROUPS) && has_equal_groups(launch)) {
        for (int d = 0; d < 3; d++)
            variant.local_size[d] = (uint32_t)launch->local_size[d];
    } else if (!variant.width && launch->local_size[0] < MIN_VECTOR_ROW && !offers_tiles) {
        variant.width = 1;
    } else {
        variant.row_multiple = promised_factor(launch->local_size[0] | launch->global_size[0], tier);
    }
    return variant;
}

static bool divides(uint32_t promised, uint32_t multiple)
{
    return !promised || (multiple && multiple % promised == 0);
}

bool plan_can_stand_in(const struct kernel_variant *variant, const struct kernel_variant *wanted)
{
    const uint32_t images = -(uint32_t)VARIANT_IMAGE_LAYOUT;
    if ((variant->flags & ~wanted->flags & ~(uint32_t)VARIANT_GENERAL) || ((variant->flags ^ wanted->flags) & images) ||
        variant->checks != wanted->checks || (wanted->width > 1 && variant->width != wanted->width) ||
        !divides(variant->row_multiple, variant_row_multiple(wanted)))
        return false;
    for (int d = 0; d < 3; d++)
        if ((variant->local_size[d] && variant->local_size[d] != wanted->local_size[d]) ||
            !divides(variant->tile_multiple[d], wanted->tile_multiple[d]))
            return false;
    return true;
}
