#include "runtime/tiering/tier_up.h"

#include <stdlib.h>

#include "runtime/program/background.h"
#include "runtime/tiering/autotuning.h"

enum {
    HOT_NS = 10 * 1000 * 1000,
    /* A compile takes a core from the kernel, so one that promises little has to wait longer. */
    HOT_NEAR_PEAK_NS = 500 * 1000 * 1000,
    /* It takes a few launches to tell which arguments stay the same. Two must do if they are long. */
    HOT_LAUNCHES = 5,
    LONG_LAUNCHES = 2,
    LONG_LAUNCHES_NS = 60 * 1000 * 1000,
    /* Each further variant waits until the kernel has run this many times as long as the earlier ones took to make. */
    RUN_TIME_PER_COMPILE_TIME = 4,
    MAX_HOT_COMPILES = 16,
    TRACKED_GEOMETRIES = 4,
    MAX_RECALLS = 16,
};

/* The share of the time that a hot variant is expected to save. */
static const double usual_gain = 0.33;
static const double near_peak_gain = 0.05;
static const double general_gain = 0.4;

struct hotness {
    struct os_lock lock;
    bool has_values;
    unsigned compile_count;
    unsigned recall_count;
    struct geometry_counter {
        struct kernel_variant geometry;
        uint64_t work_ns;
        uint64_t launches;
        bool is_recalled;
    } geometries[TRACKED_GEOMETRIES];

    /* While `compiling` is set, `compile_ns` belongs to the background thread. */
    atomic_bool compiling;
    uint64_t compile_ns;

    struct history {
        uint64_t value;
        bool varies;
    } sizes[3], arguments[];
};

static uint64_t pinnable_size(const struct kernel_launch *launch, int dimension)
{
    return launch->global_offset[dimension] ? 0 : launch->global_size[dimension];
}

static uint64_t integer_value(const struct argument_description *argument, const uint8_t *arguments)
{
    uint64_t value = 0;
    memcpy(&value, arguments + argument->offset, argument->size);
    return value;
}

static bool same_geometry(const struct kernel_variant *a, const struct kernel_variant *b)
{
    return memcmp(a, b, offsetof(struct kernel_variant, pinned_count)) == 0;
}

static bool pins_hold(const struct kernel_description *description, const struct kernel_variant *variant,
                      const struct kernel_launch *launch)
{
    for (uint32_t i = 0; i < variant->pinned_count; i++) {
        const struct pinned_argument *pin = &variant->pinned[i];
        if (pin->index >= description->argument_count || description->arguments[pin->index].kind != ARGUMENT_INTEGER ||
            integer_value(&description->arguments[pin->index], launch->arguments) != pin->value)
            return false;
    }
    for (int d = 0; d < 3; d++)
        if (variant->global_size[d] && variant->global_size[d] != pinnable_size(launch, d))
            return false;
    return true;
}

const struct variant_code *tier_find_hot(const struct compiled_kernel *kernel, const struct kernel_variant *geometry,
                                         const struct kernel_launch *launch)
{
    const struct variant_code *code = kernel->variants[HOT_VARIANTS];
    while (code && !(same_geometry(&code->variant, geometry) && pins_hold(kernel->description, &code->variant, launch)))
        code = code->next;
    return code;
}

static void note_value(const struct hotness *hotness, struct history *history, uint64_t value)
{
    history->varies |= hotness->has_values && value != history->value;
    history->value = value;
}

/* Returns with the lock taken, or NULL. */
static struct hotness *lock_hotness(struct compiled_kernel *kernel)
{
    struct hotness *hotness = kernel->hotness;
    if (!hotness) {
        struct hotness *fresh =
            calloc(1, sizeof *hotness + kernel->description->argument_count * sizeof *hotness->arguments);
        if (!fresh)
            return NULL;
        if (!atomic_compare_exchange_strong(&kernel->hotness, &hotness, fresh))
            free(fresh);
        hotness = kernel->hotness;
    }
    os_lock(&hotness->lock);
    return hotness;
}

/* The same, with the arguments noted. */
static struct hotness *observe(struct compiled_kernel *kernel, const struct kernel_launch *launch)
{
    const struct kernel_description *description = kernel->description;
    struct hotness *hotness = lock_hotness(kernel);
    if (!hotness)
        return NULL;
    for (uint32_t i = 0; i < description->argument_count; i++) {
        if (description->arguments[i].kind == ARGUMENT_INTEGER)
            note_value(hotness, &hotness->arguments[i], integer_value(&description->arguments[i], launch->arguments));
        else
            hotness->arguments[i].varies = true;
    }
    for (int d = 0; d < 3; d++)
        note_value(hotness, &hotness->sizes[d], pinnable_size(launch, d));
    hotness->has_values = true;
    return hotness;
}

static struct kernel_variant pin_arguments(const struct compiled_kernel *kernel, const struct hotness *hotness,
                                           const struct kernel_variant *geometry)
{
    struct kernel_variant variant = *geometry;
    for (uint32_t i = 0; i < kernel->description->argument_count && variant.pinned_count < VARIANT_MAX_PINNED; i++)
        if (!hotness->arguments[i].varies)
            variant.pinned[variant.pinned_count++] = (struct pinned_argument){i, hotness->arguments[i].value};
    for (int d = 0; d < 3 && (geometry->flags & VARIANT_NARROW_IDS); d++)
        variant.global_size[d] = hotness->sizes[d].varies ? 0 : hotness->sizes[d].value;
    return variant;
}

/* A new geometry takes the place of the one that has run least. */
static struct geometry_counter *track(struct hotness *hotness, const struct kernel_variant *geometry)
{
    struct geometry_counter *least_run = &hotness->geometries[0];
    for (size_t i = 0; i < TRACKED_GEOMETRIES; i++) {
        if (same_geometry(&hotness->geometries[i].geometry, geometry))
            return &hotness->geometries[i];
        if (hotness->geometries[i].work_ns < least_run->work_ns)
            least_run = &hotness->geometries[i];
    }
    *least_run = (struct geometry_counter){.geometry = *geometry};
    return least_run;
}

static void end_compile(void *state, const struct variant_code *code, uint64_t compile_ns)
{
    struct hotness *hotness = state;
    if (code && compile_ns)
        code->autotuning->own_compile_ns = compile_ns;
    hotness->compile_ns += compile_ns;
    hotness->compiling = false;
}

const struct variant_code *tier_recall_hot(struct compiled_kernel *kernel, const struct kernel_variant *geometry,
                                           const struct kernel_launch *launch)
{
    struct hotness *hotness = lock_hotness(kernel);
    if (!hotness)
        return NULL;
    struct geometry_counter *tracked = track(hotness, geometry);
    bool recalls = !tracked->is_recalled && hotness->recall_count < MAX_RECALLS;
    tracked->is_recalled = true;
    hotness->recall_count += recalls ? 1 : 0;
    os_unlock(&hotness->lock);
    if (!recalls)
        return NULL;
    autotuning_recall(kernel, geometry);
    return tier_find_hot(kernel, geometry, launch);
}

static double gain_over(const struct variant_code *baseline)
{
    if (baseline->needs.prospects.is_hasty)
        return BACKGROUND_URGENT_GAIN;
    if (baseline->variant.flags & VARIANT_GENERAL)
        return general_gain;
    return baseline->needs.prospects.is_near_peak ? near_peak_gain : usual_gain;
}

void tier_record(struct compiled_kernel *kernel, const struct variant_code *baseline,
                 const struct kernel_variant *geometry, const struct kernel_launch *launch, uint64_t work_ns)
{
    struct hotness *hotness = observe(kernel, launch);
    if (!hotness)
        return;
    struct geometry_counter *tracked = track(hotness, geometry);
    tracked->work_ns += work_ns;
    tracked->launches++;
    bool is_known = tracked->launches >= (tracked->work_ns >= LONG_LAUNCHES_NS ? LONG_LAUNCHES : HOT_LAUNCHES);
    uint64_t hot_ns = baseline->needs.prospects.is_near_peak ? HOT_NEAR_PEAK_NS : HOT_NS;
    /* The variant may have arrived while this launch ran. */
    bool is_hot = !hotness->compiling && hotness->compile_count < MAX_HOT_COMPILES && is_known &&
                  tracked->work_ns >= hot_ns + RUN_TIME_PER_COMPILE_TIME * hotness->compile_ns &&
                  kernel->work_ns >= kernel->patience_ns && !tier_find_hot(kernel, geometry, launch);
    struct kernel_variant wanted;
    if (is_hot) {
        wanted = pin_arguments(kernel, hotness, geometry);
        hotness->compile_count++;
        hotness->compiling = true;
        *tracked = (struct geometry_counter){.geometry = *geometry, .is_recalled = true};
    }
    os_unlock(&hotness->lock);
    if (is_hot &&
        !background_compile((struct errand){kernel, wanted, baseline, gain_over(baseline), end_compile, hotness}))
        hotness->compiling = false;
}

const struct variant_code *tier_force_hot(struct compiled_kernel *kernel, const struct kernel_variant *geometry,
                                          const struct kernel_launch *launch)
{
    const struct variant_code *code = tier_find_hot(kernel, geometry, launch);
    struct hotness *hotness = code ? NULL : observe(kernel, launch);
    if (!hotness)
        return code;
    struct kernel_variant variant = pin_arguments(kernel, hotness, geometry);
    os_unlock(&hotness->lock);
    return variant_compile(kernel, &variant, NULL);
}
