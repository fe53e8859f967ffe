#include "runtime/program/heat.h"

#include <stdlib.h>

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
    TRACKED_SHAPES = 4,
};

struct heat {
    struct os_lock lock;
    bool has_values;
    unsigned compile_count;
    struct shape_heat {
        struct kernel_variant shape;
        uint64_t work_ns;
        uint64_t launches;
    } shapes[TRACKED_SHAPES];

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

static bool same_shape(const struct kernel_variant *a, const struct kernel_variant *b)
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

const struct variant_code *heat_find(const struct compiled_kernel *kernel, const struct kernel_variant *shape,
                                     const struct kernel_launch *launch)
{
    const struct variant_code *code = kernel->variants[HOT_VARIANTS];
    while (code && !(same_shape(&code->variant, shape) && pins_hold(kernel->description, &code->variant, launch)))
        code = code->next;
    return code;
}

static void note_value(const struct heat *heat, struct history *history, uint64_t value)
{
    history->varies |= heat->has_values && value != history->value;
    history->value = value;
}

/* Returns with the lock taken and the arguments noted, or NULL. */
static struct heat *observe(struct compiled_kernel *kernel, const struct kernel_launch *launch)
{
    const struct kernel_description *description = kernel->description;
    struct heat *heat = kernel->heat;
    if (!heat) {
        struct heat *fresh = calloc(1, sizeof *heat + description->argument_count * sizeof *heat->arguments);
        if (!fresh)
            return NULL;
        if (!atomic_compare_exchange_strong(&kernel->heat, &heat, fresh))
            free(fresh);
        heat = kernel->heat;
    }
    os_lock(&heat->lock);
    for (uint32_t i = 0; i < description->argument_count; i++) {
        if (description->arguments[i].kind == ARGUMENT_INTEGER)
            note_value(heat, &heat->arguments[i], integer_value(&description->arguments[i], launch->arguments));
        else
            heat->arguments[i].varies = true;
    }
    for (int d = 0; d < 3; d++)
        note_value(heat, &heat->sizes[d], pinnable_size(launch, d));
    heat->has_values = true;
    return heat;
}

static struct kernel_variant pin_arguments(const struct compiled_kernel *kernel, const struct heat *heat,
                                           const struct kernel_variant *shape)
{
    struct kernel_variant variant = *shape;
    for (uint32_t i = 0; i < kernel->description->argument_count && variant.pinned_count < VARIANT_MAX_PINNED; i++)
        if (!heat->arguments[i].varies)
            variant.pinned[variant.pinned_count++] = (struct pinned_argument){i, heat->arguments[i].value};
    for (int d = 0; d < 3 && (shape->flags & VARIANT_NARROW_IDS); d++)
        variant.global_size[d] = heat->sizes[d].varies ? 0 : heat->sizes[d].value;
    return variant;
}

/* A new shape takes the place of the coolest. */
static struct shape_heat *track(struct heat *heat, const struct kernel_variant *shape)
{
    struct shape_heat *coolest = &heat->shapes[0];
    for (size_t i = 0; i < TRACKED_SHAPES; i++) {
        if (same_shape(&heat->shapes[i].shape, shape))
            return &heat->shapes[i];
        if (heat->shapes[i].work_ns < coolest->work_ns)
            coolest = &heat->shapes[i];
    }
    *coolest = (struct shape_heat){.shape = *shape};
    return coolest;
}

static void end_compile(void *state, const struct variant_code *code, uint64_t compile_ns)
{
    (void)code;
    struct heat *heat = state;
    heat->compile_ns += compile_ns;
    heat->compiling = false;
}

void heat_record(struct compiled_kernel *kernel, const struct variant_code *ordinary,
                 const struct kernel_variant *shape, const struct kernel_launch *launch, uint64_t work_ns)
{
    struct heat *heat = observe(kernel, launch);
    if (!heat)
        return;
    struct shape_heat *tracked = track(heat, shape);
    tracked->work_ns += work_ns;
    tracked->launches++;
    bool is_known = tracked->launches >= (tracked->work_ns >= LONG_LAUNCHES_NS ? LONG_LAUNCHES : HOT_LAUNCHES);
    uint64_t hot_ns = ordinary->needs.prospects.is_near_peak ? HOT_NEAR_PEAK_NS : HOT_NS;
    /* The variant may have arrived while this launch ran. */
    bool is_hot = !heat->compiling && heat->compile_count < MAX_HOT_COMPILES && is_known &&
                  tracked->work_ns >= hot_ns + RUN_TIME_PER_COMPILE_TIME * heat->compile_ns &&
                  !heat_find(kernel, shape, launch);
    struct kernel_variant wanted;
    if (is_hot) {
        wanted = pin_arguments(kernel, heat, shape);
        heat->compile_count++;
        heat->compiling = true;
        *tracked = (struct shape_heat){0};
    }
    os_unlock(&heat->lock);
    if (is_hot)
        variant_compile_in_background(kernel, &wanted, end_compile, heat);
}

const struct variant_code *heat_force(struct compiled_kernel *kernel, const struct kernel_variant *shape,
                                      const struct kernel_launch *launch)
{
    const struct variant_code *code = heat_find(kernel, shape, launch);
    struct heat *heat = code ? NULL : observe(kernel, launch);
    if (!heat)
        return code;
    struct kernel_variant variant = pin_arguments(kernel, heat, shape);
    os_unlock(&heat->lock);
    return variant_compile(kernel, &variant);
}
