#include "runtime/program/baseline.h"

#include "runtime/program/background.h"
#include "runtime/settings.h"

enum {
    /* Launches of further geometries share general variants. */
    MAX_FITTED_VARIANTS = 3,
    MAX_SAVED_KERNELS = 8,
    /* So much IR takes as long to build as those kernels to compile, if they are small. */
    SLOWLY_BUILT_BYTES = 256 << 10,
    /* A kernel that takes longer to compile is large. No launch waits for its code if there is any that can run. */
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
    /* Of several kernels most are never launched. */
    if (module->description->kernel_count == 1)
        baseline_anticipate(&module->kernels[0]);
}

static void settle_anticipation(struct compiled_kernel *kernel, bool awaits)
{
    if (kernel->is_anticipated)
        background_settle(kernel, awaits);
}

static bool is_large(const struct compiled_kernel *kernel)
{
    const struct variant_code *largest = kernel->variants[BASELINE_VARIANTS];
    for (const struct variant_code *code = largest; code; code = code->next)
        largest = code->code_bytes > largest->code_bytes ? code : largest;
    return variant_compile_ns(kernel, largest) > QUICK_COMPILE_NS;
}

static void make_first_code(struct compiled_kernel *kernel)
{
    struct kernel_variant variant;
    settle_anticipation(kernel, true);
    os_lock(&kernel->compiling);
    if (!kernel->baseline_count && guess_variant(kernel, &variant))
        variant_compile(kernel, &variant, NULL);
    os_unlock(&kernel->compiling);
}

void baseline_prepare_for_saving(struct module *module)
{
    uint32_t count = module->description->kernel_count;
    if (count > MAX_SAVED_KERNELS || settings.specialize == SPECIALIZE_ALWAYS)
        return;
    /* A small kernel's launch gets better code at little cost, and the cache keeps that for later runs. */
    bool is_worth_while = !settings.cache_folder || module->ir.content.size > SLOWLY_BUILT_BYTES;
    for (uint32_t i = 0; i < count; i++)
        is_worth_while |= is_large(&module->kernels[i]);
    if (!is_worth_while)
        return;
    /* An idle core works towards us from the other end. */
    for (uint32_t i = 1; i < count; i++)
        baseline_anticipate(&module->kernels[i]);
    for (uint32_t i = 0; i < count; i++)
        make_first_code(&module->kernels[i]);
}

static bool has_tiles(const struct kernel_variant *fitted)
{
    return fitted->tile_multiple[1] || fitted->tile_multiple[2];
}

/* A general variant follows rows at its own width, and keeps the groups as they are. */
static bool suits_well(const struct variant_code *code, const struct kernel_variant *fitted,
                       const struct kernel_launch *launch)
{
    return (code->variant.flags & VARIANT_GENERAL) && launch->local_size[0] * 2 >= code->needs.width &&
           !has_tiles(fitted);
}

static bool may_fit_more(const struct compiled_kernel *kernel)
{
    return kernel->baseline_count <= MAX_FITTED_VARIANTS;
}

/* Code for one work-item at a time takes no longer to make because the code for vectors is large. */
static bool is_slow_to_fit(const struct compiled_kernel *kernel, const struct kernel_variant *fitted)
{
    return fitted->width == 1 ? variant_compile_ns(kernel, NULL) > QUICK_COMPILE_NS : is_large(kernel);
}

/* The latest code that suits the launch, or else that can run it, unless the launch had better wait for its own. */
static const struct variant_code *find_stand_in(const struct compiled_kernel *kernel,
                                                const struct kernel_variant *fitted, const struct kernel_launch *launch)
{
    const struct variant_code *makeshift = NULL;
    for (const struct variant_code *code = kernel->variants[BASELINE_VARIANTS]; code; code = code->next) {
        if (!plan_can_stand_in(&code->variant, fitted))
            continue;
        if (suits_well(code, fitted, launch))
            return code;
        if (!makeshift &&
            (is_slow_to_fit(kernel, fitted) || ((code->variant.flags & VARIANT_GENERAL) && !may_fit_more(kernel))))
            makeshift = code;
    }
    return makeshift;
}

static void end_fitting(void *kernel, const struct variant_code *code, uint64_t compile_ns)
{
    (void)compile_ns;
    /* After a failure no other is begun. */
    ((struct compiled_kernel *)kernel)->is_being_fitted = !code;
}

static const struct variant_code *use_stand_in(struct compiled_kernel *kernel, const struct variant_code *code,
                                               const struct kernel_variant *fitted, const struct kernel_launch *launch)
{
    if (suits_well(code, fitted, launch) || !may_fit_more(kernel) || settings.specialize != SPECIALIZE_HOT ||
        kernel->work_ns < kernel->patience_ns || atomic_exchange(&kernel->is_being_fitted, true))
        return code;
    if (!background_compile((struct errand){kernel, *fitted, code, BACKGROUND_URGENT_GAIN, end_fitting, kernel}))
        kernel->is_being_fitted = false;
    const struct variant_code *from_cache = variant_find(kernel, fitted);
    return from_cache ? from_cache : code;
}

static const struct variant_code *make_baseline(struct compiled_kernel *kernel, const struct kernel_variant *fitted,
                                                const struct kernel_variant *general,
                                                const struct kernel_launch *launch)
{
    const struct variant_code *code = variant_from_cache(kernel, fitted);
    if (code)
        return code;
    bool has_general = variant_from_cache(kernel, general);
    code = find_stand_in(kernel, fitted, launch);
    if (code)
        return code;
    /* A large kernel that meets a second geometry is probably being tuned, and will meet more. */
    bool is_fitted =
        has_general || !kernel->baseline_count || (kernel->baseline_count < MAX_FITTED_VARIANTS && !is_large(kernel));
    return variant_compile(kernel, is_fitted ? fitted : general, NULL);
}

const struct variant_code *baseline_for_launch(struct compiled_kernel *kernel, const struct plan_request *plan,
                                               const struct kernel_launch *launch)
{
    struct kernel_variant fitted = plan_variant(plan, launch, PLAN_FITTED);
    const struct variant_code *code = variant_find(kernel, &fitted);
    if (code)
        return code;
    code = find_stand_in(kernel, &fitted, launch);
    if (code)
        return use_stand_in(kernel, code, &fitted, launch);

    struct kernel_variant general = plan_variant(plan, launch, PLAN_GENERAL);
    settle_anticipation(kernel, !has_tiles(&fitted) || is_slow_to_fit(kernel, &fitted));
    os_lock(&kernel->compiling);
    code = make_baseline(kernel, &fitted, &general, launch);
    os_unlock(&kernel->compiling);
    return code;
}
