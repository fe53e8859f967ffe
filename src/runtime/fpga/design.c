#include "runtime/fpga/design.h"

#include <stdlib.h>
#include <string.h>

#include "abi/program/options.h"
#include "os/process.h"
#include "os/thread.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/fpga/commands.h"
#include "runtime/fpga/fabric.h"
#include "runtime/settings.h"

struct autorun_unit {
    struct kernel_fiber runner;
    struct design *design;
    struct autorun_unit *next;
};

struct design {
    struct design *next;
    uint64_t process; /* a forked child has none of its kernels */
    uint32_t channel_count;
    struct channel *channels;
    struct command **launches; /* for each kernel: of an autorun one, or NULL */
    struct autorun_unit *units;
    atomic_uint running_count;
    bool has_output; /* to a file, or by printf in an autorun kernel */
};

static struct {
    struct os_lock lock;
    struct design *first;
} designs;

static void report_fills(const struct design *design)
{
    for (uint32_t i = 0; i < design->channel_count && design->process == os_process_id(); i++) {
        const struct channel *channel = &design->channels[i];
        if (channel->greatest_count)
            log_report("%s: greatest fill %u, declared depth %u, emulated depth %u", channel->description->name,
                       channel->greatest_count, channel->description->depth, channel->capacity);
    }
}

static void report_all_fills(void)
{
    os_lock(&designs.lock);
    for (const struct design *design = designs.first; design; design = design->next)
        report_fills(design);
    designs.first = NULL;
    os_unlock(&designs.lock);
}

static void lock_designs(void)
{
    os_lock(&designs.lock);
}

static void unlock_designs(void)
{
    os_unlock(&designs.lock);
}

/* Those that wait are the parent's, and must not be woken here. */
static void forget_blocked_fibers(void)
{
    for (const struct design *design = designs.first; design; design = design->next)
        for (uint32_t i = 0; i < design->channel_count; i++)
            memset(design->channels[i].blocked, 0, sizeof design->channels[i].blocked);
    unlock_designs();
}

void design_start(void)
{
    os_on_fork(lock_designs, unlock_designs, forget_blocked_fibers);
    if (settings.reports_fills)
        atexit(report_all_fills);
}

static bool create_channels(struct module *module, struct design *design)
{
    const struct program_description *program = module->description;
    for (; design->channel_count < program->channel_count; design->channel_count++) {
        const struct channel_description *description = &program->channels[design->channel_count];
        struct channel *channel = &design->channels[design->channel_count];
        const struct variable *handles = module_variable_with_symbol(module, description->symbol);
        if (!handles || description->index >= handles->description->size / sizeof(void *) ||
            !channel_init(channel, description)) {
            module_log(module, "error: there is no memory for %s\n", description->name);
            return false;
        }
        ((void **)handles->address)[description->index] = channel_handle(channel);
        design->has_output |= *description->file != 0;
    }
    return true;
}

static void finish_unit(struct fiber *fiber, cl_int status)
{
    (void)status;
    atomic_uint *running_count = &((struct autorun_unit *)fiber)->design->running_count;
    if (atomic_fetch_sub(running_count, 1) == 1)
        os_wake_all(running_count);
}

static bool start_unit(struct design *design, const struct command *launch, const uint32_t counts[3], uint32_t index)
{
    struct autorun_unit *unit = malloc(sizeof *unit);
    if (!unit)
        return false;
    *unit = (struct autorun_unit){.design = design, .next = design->units};
    design->units = unit;
    kernel_fiber_init(&unit->runner, launch);
    struct fiber *fiber = &unit->runner.fiber;
    fiber->finish = finish_unit;
    fiber->is_autorun = true;
    fiber->is_unobserved = !design->has_output;
    fiber->flushes_output = design->has_output;
    for (int d = 0; d < 3; d++) {
        fiber->compute_id[d] = index % counts[d];
        index /= counts[d];
    }
    design->running_count++;
    if (fabric_add(fiber))
        return true;
    design->running_count--;
    return false;
}

static bool start_autorun(struct compiled_kernel *kernel, struct design *design, struct command **launch)
{
    const struct kernel_description *description = kernel->description;
    size_t size[3];
    for (int d = 0; d < 3; d++)
        size[d] = description->required_size[d] ? description->required_size[d] : 1;
    struct range one_group = {.work_dim = 3, .global_size = size, .local_size = size};
    bool is_started = launch_create(kernel, (struct arguments){0}, &one_group, device_root(), launch) == CL_SUCCESS;
    if (is_started)
        launch_disown_module(*launch);
    const uint32_t *counts = description->compute_units;
    for (uint32_t i = 0; is_started && i < counts[0] * counts[1] * counts[2]; i++)
        is_started = start_unit(design, *launch, counts, i);
    if (!is_started)
        module_log(kernel->module, "error: cannot start the autorun kernel %s\n", description->name);
    return is_started;
}

bool design_load(struct module *module)
{
    if (!(module->option_flags & OPTION_FPGA)) {
        module_log(module, "error: the program was compiled for the CPU device; use `weftcl compile --fpga`\n");
        return false;
    }
    const struct program_description *program = module->description;
    struct design *design = module->device_state = calloc(1, sizeof *design);
    if (design) {
        design->process = os_process_id();
        design->channels = calloc(program->channel_count + 1, sizeof *design->channels);
        design->launches = (struct command **)calloc(program->kernel_count + 1, sizeof *design->launches);
    }
    if (!design || !design->channels || !design->launches) {
        module_log(module, "error: out of memory\n");
        return false;
    }
    if (!create_channels(module, design))
        return false;
    os_lock(&designs.lock);
    design->next = designs.first;
    designs.first = design;
    os_unlock(&designs.lock);

    for (uint32_t i = 0; i < program->kernel_count; i++) {
        uint32_t traits = program->kernels[i].traits;
        design->has_output |= (traits & KERNEL_AUTORUN) && (traits & KERNEL_PRINTS);
    }
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        /* Each work-item ends before the next starts, which gives their packets a fixed order. */
        if (program->kernels[i].traits & KERNEL_USES_CHANNELS)
            module->kernels[i].plan.forced_width = 1;
        if ((program->kernels[i].traits & KERNEL_AUTORUN) &&
            !start_autorun(&module->kernels[i], design, &design->launches[i]))
            return false;
    }
    return true;
}

static void stop_autoruns(struct design *design)
{
    if (!design->units || design->process != os_process_id())
        return;
    for (struct autorun_unit *unit = design->units; unit; unit = unit->next)
        atomic_store(&unit->runner.fiber.is_dismissed, true);
    fabric_dismiss();
    for (unsigned count; (count = atomic_load(&design->running_count));)
        os_wait(&design->running_count, count);
}

/* False if it was not listed, as after the report at exit. */
static bool unlist(const struct design *design)
{
    os_lock(&designs.lock);
    struct design **link = &designs.first;
    while (*link && *link != design)
        link = &(*link)->next;
    bool is_listed = *link;
    if (is_listed)
        *link = design->next;
    os_unlock(&designs.lock);
    return is_listed;
}

void design_unload(struct module *module)
{
    struct design *design = module->device_state;
    if (!design)
        return;
    stop_autoruns(design);
    if (unlist(design) && settings.reports_fills)
        report_fills(design);
    for (struct autorun_unit *unit = design->units, *next; unit; unit = next) {
        next = unit->next;
        free(unit);
    }
    for (uint32_t i = 0; design->launches && i < module->description->kernel_count; i++)
        command_release(design->launches[i]);
    for (uint32_t i = 0; i < design->channel_count; i++)
        channel_free(&design->channels[i]);
    free((void *)design->launches);
    free(design->channels);
    free(design);
}

struct channel *design_find_host_pipe(const struct module *module, const char *name)
{
    for (uint32_t i = 0; *name && i < module->description->channel_count; i++)
        if (strcmp(module->description->channels[i].host_name, name) == 0)
            return &((struct design *)module->device_state)->channels[i];
    return NULL;
}
