#include "runtime/check/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/check/batch.h"
#include "runtime/error.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/shared.h"
#include "runtime/settings.h"

enum { NULL_PAGE_BYTES = 4096 };

static host_check_find_function host_check_find;
static host_check_refuse_function host_check_refuse;

struct found_allocation {
    struct check_extent extent;
    struct found_allocation *next;
};

static const struct check_extent unbounded = {{"memory", ""}, 0, CHECK_UNBOUNDED, CHECK_UNBOUNDED, CHECK_NOT_LOCAL};
static const struct check_extent null_extent = {{"a null pointer", ""}, 0, 0, 0, CHECK_NOT_LOCAL};

/* A pointer just past the end of an allocation belongs to it, unless another starts there. */
static struct check_extent extent_around(uint64_t address)
{
    struct shared_allocation at;
    struct shared_allocation before;
    bool is_in = shared_find((const void *)(uintptr_t)address, &at);
    bool follows = shared_find((const void *)(uintptr_t)(address - 1), &before);
    if (is_in ? follows && at.base != before.base : !follows)
        return unbounded;
    const struct shared_allocation *found = is_in ? &at : &before;
    return (struct check_extent){
        {"a shared allocation", ""}, (uintptr_t)found->base, found->size, found->size, CHECK_NOT_LOCAL};
}

static struct check_extent argument_extent(const struct check_batch *batch, uint32_t index, const void *local_arguments)
{
    const struct argument_description *argument = &batch->run->kernel->arguments[index];
    const struct binding *binding = &batch->run->bindings[index];
    struct check_extent extent = {
        {"argument", argument->name}, binding->start, binding->size, binding->size, CHECK_NOT_LOCAL};
    if (argument->kind == ARGUMENT_LOCAL) {
        memcpy(&extent.local_start, (const char *)batch->shared.launch.arguments + argument->offset,
               sizeof extent.local_start);
        extent.start = (uintptr_t)local_arguments + extent.local_start;
        return extent;
    }
    if ((argument->kind != ARGUMENT_GLOBAL && argument->kind != ARGUMENT_CONSTANT) ||
        binding->size == BINDING_SIZE_UNKNOWN)
        return unbounded;
    cl_mem buffer = binding->object;
    if (argument->kind == ARGUMENT_CONSTANT || (buffer && (buffer->flags & CL_MEM_READ_ONLY)))
        extent.writable_size = 0;
    return extent;
}

void check_run_groups(struct check_run *run, kernel_entry *entry, const struct kernel_launch *launch,
                      void *local_arguments, void *scratch, uint64_t first_group, uint64_t end_group)
{
    struct check_extent *arguments = malloc((run->kernel->argument_count + 1) * sizeof *arguments);
    if (!arguments) {
        run->lacks_memory = true;
        return;
    }
    struct check_batch batch = {.shared = {*launch, arguments}, .run = run};
    for (uint32_t i = 0; i < run->kernel->argument_count; i++)
        arguments[i] = argument_extent(&batch, i, local_arguments);

    entry(&batch.shared.launch, local_arguments, scratch, first_group, end_group);

    while (batch.allocations) {
        struct found_allocation *next = batch.allocations->next;
        free(batch.allocations);
        batch.allocations = next;
    }
    free(batch.cells);
    free(arguments);
}

cl_int check_conclude(const struct check_run *run)
{
    if (!run->has_findings)
        return run->lacks_memory ? fail_out_of_memory() : CL_SUCCESS;
    if (settings.check_fails_event)
        return fail(CL_OUT_OF_RESOURCES, "WEFTCL_CHECK found a fault in kernel %s", run->kernel->name);
    /* Not exit(): the host's handlers may wait for this very launch. */
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

/* NULL if no argument holds the address. Arguments that overlap leave open which is meant. */
static const struct check_extent *find_argument(const struct check_batch *batch, uint64_t address)
{
    const struct check_extent *found = NULL;
    for (uint32_t i = 0; i < batch->run->kernel->argument_count; i++) {
        const struct check_extent *extent = &batch->shared.arguments[i];
        if (extent->size == CHECK_UNBOUNDED || address - extent->start > extent->size)
            continue;
        if (found && (found->start != extent->start || found->size != extent->size ||
                      found->writable_size != extent->writable_size))
            return &unbounded;
        found = found ? found : extent;
    }
    return found;
}

static const struct check_extent *host_check_find(struct checked_launch *launch, uint64_t address)
{
    struct check_batch *batch = (struct check_batch *)launch;
    if (address < NULL_PAGE_BYTES)
        return &null_extent;
    const struct check_extent *argument = find_argument(batch, address);
    if (argument)
        return argument;

    struct check_extent extent = extent_around(address);
    if (extent.size == CHECK_UNBOUNDED)
        return &unbounded;
    struct found_allocation *found = batch->allocations;
    while (found && found->extent.start != extent.start)
        found = found->next;
    if (found)
        return &found->extent;
    found = malloc(sizeof *found);
    if (!found) {
        batch->run->lacks_memory = true;
        return &unbounded;
    }
    *found = (struct found_allocation){extent, batch->allocations};
    batch->allocations = found;
    return &found->extent;
}

static void host_check_refuse(struct checked_launch *launch, const struct check_site *site,
                              const struct check_object *object, int64_t offset, uint64_t bytes, uint64_t object_size,
                              uint64_t x, uint64_t y, uint64_t z)
{
    struct check_batch *batch = (struct check_batch *)launch;
    if (!finding_is_new(batch, site, object))
        return;
    bool is_inside = (uint64_t)offset <= object_size && bytes <= object_size - (uint64_t)offset;
    finding_print(batch, site, object, (struct work_item){{x, y, z}},
                  is_inside ? "write to read-only" : "out of bounds of",
                  "%s of %" PRIu64 " bytes at offset %" PRId64 ", size %" PRIu64, finding_action(site), bytes, offset,
                  object_size);
}

const struct host_symbol check_host_symbols[] = {
    {HOST_CHECK_FIND_SYMBOL, (void *)host_check_find},
    {HOST_CHECK_REFUSE_SYMBOL, (void *)host_check_refuse},
    {HOST_CHECK_ARRIVE_SYMBOL, (void *)host_check_arrive},
    {HOST_CHECK_LOCAL_SYMBOL, (void *)host_check_local},
    {NULL, NULL},
};
