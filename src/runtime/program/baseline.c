#include "runtime/program/baseline.h"

#include "runtime/program/background.h"
#include "runtime/settings.h"

enum {
    /* Launches of further geometries share general variants. */
    MAX_FITTED_VARIANTS = 3,
    /* Of a larger program most kernels are never launched. */
    FEW_KERNELS = 2,
    MAX_SAVED_KERNELS = 8,
    /* A launch may wait this long for fitted code, where the general variant would suit it badly. */
    QUICK_COMPILE_NS = 100 * 1000 * 1000,
};

/* False for a kernel whose code depends on the arguments as well. */
static bool guess_variant(const struct compiled_kernel *kernel, struct kernel_variant *variant)
{
    const struct kernel_description *description = kernel->description;
    for (uint32_t i = 0; i < description->argument_count; i++)
        if (description->arguments[i].kind == ARGUMENT_IMAGE)
            return false;
    struct plan_request plan = kernel->plan;
    plan.argument_flags = VARIANT_SMALL_OBJECTS;
    struct kernel_launch launch = {0};
    for (int d = 0; d < 3; d++)
        launch.global_size[d] = launch.local_size[d] = plan.has_required_size ? description->required_size[d] : 1;
    *variant = plan_variant(&plan, &launch, PLAN_GENERAL);
    return !(description->flags & KERNEL_HIDDEN);
}

void baseline_anticipate(struct compiled_kernel *kernel)
{
    const struct module *module = kernel->module;
    struct errand errand = {kernel};
    /*
     * If the program came from the cache, the code that it needs is most likely there too. An errand also keeps its
     * module a little longer, which would delay destructors.
     */
    if (settings.specialize == SPECIALIZE_HOT && module->response.is_compiled && !kernel->baseline_count &&
        !module->description->variable_count && guess_variant(kernel, &errand.variant) &&
        !atomic_exchange(&kernel->is_anticipated, true))
        background_compile(errand);
}

void baseline_anticipate_program(struct module *module)
{
    uint32_t count = module->description->kernel_count;
    for (uint32_t i = 0; i < count && count <= FEW_KERNELS; i++)
        baseline_anticipate(&module->kernels[i]);
}

static void settle_anticipation(struct compiled_kernel *kernel)
{
    if (kernel->is_anticipated)
        background_settle(kernel);
}

void baseline_prepare_for_saving(struct module *module)
{
    uint32_t count = module->description->kernel_count;
    /* The cache keeps code for later runs, so only without it is the wait for unused kernels worth while. */
    if (count > (settings.cache_folder ? FEW_KERNELS : MAX_SAVED_KERNELS) || settings.specialize == SPECIALIZE_ALWAYS)
        return;
    for (uint32_t i = 0; i < count; i++) {
        struct compiled_kernel *kernel = &module->kernels[i];
        struct kernel_variant variant;
        settle_anticipation(kernel);
        os_lock(&kernel->compiling);
        if (!kernel->baseline_count && guess_variant(kernel, &variant))
            variant_compile(kernel, &variant, NULL);
        os_unlock(&kernel->compiling);
    }
}

/* A general variant follows rows with whole vectors, and keeps the groups as they are. */
static bool suits_badly(const struct variant_code *general, const struct kernel_variant *fitted,
                        const struct kernel_launch *launch)
{
    return launch->local_size[0] * 2 < general->needs.width || fitted->tile_multiple[1] || fitted->tile_multiple[2];
}

static bool can_do_without_fitted(const struct compiled_kernel *kernel, const struct variant_code *general,
                                  const struct kernel_variant *fitted, const struct kernel_launch *launch)
{
    return general && (kernel->baseline_count > MAX_FITTED_VARIANTS || !suits_badly(general, fitted, launch) ||
                       variant_recompile_ns(general) > QUICK_COMPILE_NS);
}

/* A large kernel that meets a second geometry is probably being tuned, and will meet more. */
static bool deserves_fitted(const struct compiled_kernel *kernel)
{
    const struct variant_code *earlier = kernel->variants[BASELINE_VARIANTS];
    return !earlier ||
           (kernel->baseline_count < MAX_FITTED_VARIANTS && variant_recompile_ns(earlier) <= QUICK_COMPILE_NS);
}

static const struct variant_code *make_baseline(struct compiled_kernel *kernel, const struct kernel_variant *fitted,
                                                const struct kernel_variant *general,
                                                const struct kernel_launch *launch)
{
    const struct variant_code *code = variant_from_cache(kernel, fitted);
    if (code)
        return code;
    code = variant_from_cache(kernel, general);
    if (can_do_without_fitted(kernel, code, fitted, launch))
        return code;
    return variant_compile(kernel, code || deserves_fitted(kernel) ? fitted : general, NULL);
}

const struct variant_code *baseline_for_launch(struct compiled_kernel *kernel, const struct plan_request *plan,
                                               const struct kernel_launch *launch)
{
    struct kernel_variant fitted = plan_variant(plan, launch, PLAN_FITTED);
    const struct variant_code *code = variant_find(kernel, &fitted);
    if (code)
        return code;
    struct kernel_variant general = plan_variant(plan, launch, PLAN_GENERAL);
    code = variant_find(kernel, &general);
    if (can_do_without_fitted(kernel, code, &fitted, launch))
        return code;

    settle_anticipation(kernel);
    os_lock(&kernel->compiling);
    code = make_baseline(kernel, &fitted, &general, launch);
    os_unlock(&kernel->compiling);
    return code;
}
