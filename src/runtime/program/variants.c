#include "runtime/program/variants.h"

#include <stdlib.h>

#include "abi/program/options.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/program/compile.h"
#include "runtime/program/module.h"
#include "runtime/settings.h"

/* Fitted to the hot compiles of the benchmark's kernels on a Zen 3. */
enum { COMPILE_START_NS = 20 * 1000 * 1000, COMPILE_NS_PER_CODE_BYTE = 8000, COMPILE_NS_PER_INSTRUCTION = 30000 };
/* Beyond this, functions stay calls. */
enum { MAX_COUNTED_INSTRUCTIONS = 50000 };

/* Bounds the scratch area of a group whose private memory lives across barriers. */
#define GROUP_PRIVATE_BYTES (UINT64_C(1) << 30)

struct binder {
    const struct compiled_kernel *kernel;
    struct variant_code *code;
};

static uint64_t max_group_size(const struct kernel_description *description)
{
    uint64_t size = device_limits.max_work_group_size;
    while (size > 1 && description->private_bytes > GROUP_PRIVATE_BYTES / size)
        size /= 2;
    return size;
}

void compiled_kernel_init(struct compiled_kernel *kernel, struct module *module,
                          const struct kernel_description *description)
{
    uint32_t width = settings.width ? settings.width : kernel_width_hint(description);
    uint32_t sub_group_size = description->required_sub_group_size;
    if (!sub_group_size)
        sub_group_size = width >= DEVICE_MIN_SUB_GROUP_SIZE ? width : device_limits.sub_group_size;
    *kernel = (struct compiled_kernel){
        .module = module,
        .description = description,
        .plan = {.traits = description->traits,
                 .sub_group_size = sub_group_size,
                 .forced_width = width,
                 .checks = (uint16_t)settings.checks,
                 .has_required_size = description->required_size[0],
                 .max_group_size = max_group_size(description)},
    };
}

static void free_code(struct variant_code *code)
{
    debugger_remove(&code->debugger_entry);
    loader_unload(&code->object);
    free(code);
}

void compiled_kernel_free(struct compiled_kernel *kernel)
{
    for (int list = 0; list < VARIANT_LIST_COUNT; list++) {
        for (struct variant_code *code = kernel->variants[list], *next; code; code = next) {
            next = code->next;
            free_code(code);
        }
    }
    free(kernel->hotness);
}

static void *resolve(void *state, const char *name)
{
    const struct binder *binder = state;
    return module_resolve(binder->kernel->module, name);
}

static void define(void *state, const struct loaded_symbol *symbol)
{
    const struct binder *binder = state;
    const size_t prefix = strlen(KERNEL_ENTRY_PREFIX);
    if (symbol->is_function) {
        profiler_add(symbol);
        binder->code->code_bytes += symbol->size;
    }
    if (symbol->is_function && strncmp(symbol->name, KERNEL_ENTRY_PREFIX, prefix) == 0 &&
        strcmp(symbol->name + prefix, binder->kernel->description->name) == 0)
        binder->code->entry = (kernel_entry *)symbol->address;
    if (strcmp(symbol->name, KERNEL_NEEDS_SYMBOL) == 0 && symbol->size == sizeof binder->code->needs)
        memcpy(&binder->code->needs, symbol->address, symbol->size);
}

static int list_of(const struct kernel_variant *variant)
{
    return variant->flags & VARIANT_CANDIDATE ? CANDIDATE_VARIANTS
           : variant->flags & VARIANT_HOT     ? HOT_VARIANTS
                                              : BASELINE_VARIANTS;
}

const struct variant_code *variant_load(struct compiled_kernel *kernel, const struct kernel_variant *variant,
                                        struct bytes file)
{
    struct variant_code *code = calloc(1, sizeof *code + sizeof *code->autotuning);
    if (!code)
        return NULL;
    code->autotuning = (struct autotuning *)(code + 1);
    code->variant = *variant;
    char error[LOADER_ERROR_BYTES] = "it lacks the kernel's symbols";
    struct linker linker = {resolve, define, &(struct binder){kernel, code}};
    if (!loader_load(&code->object, file, &linker, error) || !code->entry || !code->needs.width ||
        !code->needs.row_step) {
        module_log(kernel->module, "error: cannot load the code of kernel %s: %s\n", kernel->description->name, error);
        free_code(code);
        return NULL;
    }
    debugger_add(&code->debugger_entry, &code->object);

    int list = list_of(variant);
    code->next = kernel->variants[list];
    while (!atomic_compare_exchange_weak(&kernel->variants[list], &code->next, code)) {
    }
    kernel->baseline_count += list == BASELINE_VARIANTS;
    return code;
}

/* Where the width is the size of a sub-group it cannot change, and a hot variant can simply be done without. */
static bool may_fall_back(const struct compiled_kernel *kernel, const struct kernel_variant *variant)
{
    return variant->width != 1 && !(kernel->description->traits & KERNEL_SEES_SUB_GROUPS) &&
           !(variant->flags & VARIANT_HOT) && !settings.verifies;
}

static struct request request_for(const struct compiled_kernel *kernel, const struct kernel_variant *variant)
{
    struct request request = {.kind = REQUEST_KERNEL,
                              .option_flags = kernel->module->option_flags,
                              .kernel = kernel->description->name,
                              .variant = *variant};
    if (settings.verifies)
        request.variant.flags |= VARIANT_VERIFIED;
    return request;
}

const struct variant_code *variant_compile(struct compiled_kernel *kernel, const struct kernel_variant *variant,
                                           const struct pacer *pacer)
{
    struct module *module = kernel->module;
    const char *name = kernel->description->name;
    struct request request = request_for(kernel, variant);
    struct response response;
    compile_to_object(request, &module->ir, pacer, &response);
    if (!response.reply.succeeded && !response.is_abandoned && may_fall_back(kernel, variant)) {
        module_log(module, "%swarning: kernel %s could not be vectorized; retrying at width 1\n", response.reply.log,
                   name);
        log_note("kernel %s could not be vectorized; retrying at width 1: %.*s", name,
                 (int)strcspn(response.reply.log, "\n"), response.reply.log);
        response_free(&response);
        request.variant.width = 1;
        compile_to_object(request, &module->ir, pacer, &response);
    }

    const struct variant_code *code = NULL;
    if (response.reply.succeeded)
        code = variant_load(kernel, variant, response.reply.content);
    else if (!response.is_abandoned)
        module_log(module, "%s%s kernel %s\n", response.reply.log,
                   variant->flags & VARIANT_HOT ? "warning: cannot specialize" : "error: cannot compile", name);
    response_free(&response);
    return code;
}

const struct variant_code *variant_find(const struct compiled_kernel *kernel, const struct kernel_variant *variant)
{
    /* Only hot variants pin anything, and this is on the path of every enqueue. */
    size_t size = variant->flags & VARIANT_HOT ? sizeof *variant : offsetof(struct kernel_variant, pinned);
    const struct variant_code *code = atomic_load_explicit(&kernel->variants[list_of(variant)], memory_order_acquire);
    while (code && memcmp(&code->variant, variant, size) != 0)
        code = code->next;
    return code;
}

const struct variant_code *variant_from_cache(struct compiled_kernel *kernel, const struct kernel_variant *variant)
{
    const struct variant_code *code = variant_find(kernel, variant);
    struct response response = {0};
    if (!code && compile_find_object(request_for(kernel, variant), &kernel->module->ir, &response))
        code = variant_load(kernel, variant, response.reply.content);
    response_free(&response);
    return code;
}

uint64_t variant_compile_ns(const struct compiled_kernel *kernel, const struct variant_code *like)
{
    uint64_t count = kernel->description->instruction_count;
    uint64_t by_source =
        (count < MAX_COUNTED_INSTRUCTIONS ? count : MAX_COUNTED_INSTRUCTIONS) * COMPILE_NS_PER_INSTRUCTION;
    uint64_t by_code = like ? like->code_bytes * COMPILE_NS_PER_CODE_BYTE : 0;
    return COMPILE_START_NS + (by_source > by_code ? by_source : by_code);
}

bool variant_read_note(const struct compiled_kernel *kernel, const struct kernel_variant *variant, const char *topic,
                       void *note, size_t size)
{
    return compile_read_note(request_for(kernel, variant), &kernel->module->ir, topic, note, size);
}

void variant_write_note(const struct compiled_kernel *kernel, const struct kernel_variant *variant, const char *topic,
                        const void *note, size_t size)
{
    compile_write_note(request_for(kernel, variant), &kernel->module->ir, topic, (struct bytes){note, size});
}
