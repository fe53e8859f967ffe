#include "runtime/check/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/mapping.h"
#include "runtime/check/batch.h"
#include "runtime/error.h"
#include "runtime/memory/quarantine.h"
#include "runtime/memory/shadow.h"
#include "runtime/settings.h"

static host_check_refuse_function host_check_refuse;

static atomic_uint launch_count;
static atomic_uint running_batches;

void check_start(void)
{
    report_start();
    quarantine_start();
    history_start();
    shadow_start();
}

void check_count_launch(int change)
{
    launch_count += (unsigned)change;
}

void check_activity(unsigned *launches, unsigned *running)
{
    *launches = launch_count;
    *running = running_batches;
}

void check_run_groups(struct check_run *run, kernel_entry *entry, const struct kernel_launch *launch,
                      struct check_areas areas, uint64_t first_group, uint64_t end_group)
{
    struct check_extent *arguments = malloc((run->kernel->argument_count + 1) * sizeof *arguments);
    if (!arguments) {
        run->lacks_memory = true;
        return;
    }
    running_batches++;
    struct check_batch batch = {
        .checked = {*launch, arguments},
        .run = run,
        .own_start = (uintptr_t)areas.local_arguments,
        .own_bytes = (uintptr_t)areas.scratch + areas.scratch_bytes - (uintptr_t)areas.local_arguments,
    };
    extents_of_arguments(&batch, arguments);

    entry(&batch.checked.launch, areas.local_arguments, areas.scratch, first_group, end_group);

    extents_forget(&batch);
    free(batch.cells);
    os_aligned_free(batch.local_shadow);
    free(arguments);
    running_batches--;
}

void check_forget(struct check_run *run)
{
    free(run->host_memory.regions);
    history_forget(run);
}

cl_int check_conclude(struct check_run *run)
{
    check_forget(run);
    if (run->has_findings && settings.check_response == CHECK_RESPONSE_EVENT)
        return fail(CL_OUT_OF_RESOURCES, "WEFTCL_CHECK found a fault in kernel %s", run->kernel->name);
    if (run->has_findings && settings.check_response == CHECK_RESPONSE_EXIT) {
        /* Not exit(): the host's handlers may wait for this very launch. */
        fflush(NULL);
        _Exit(EXIT_FAILURE);
    }
    return run->lacks_memory ? fail_out_of_memory() : CL_SUCCESS;
}

static void host_check_refuse(struct checked_launch *launch, const struct check_site *site,
                              const struct check_object *object, int64_t offset, uint64_t bytes, uint64_t object_size,
                              uint64_t x, uint64_t y, uint64_t z)
{
    struct check_batch *batch = (struct check_batch *)launch;
    if (!finding_is_new(batch, site, object))
        return;
    struct work_item item = {{x, y, z}};
    const char *action = finding_action(site);
    bool is_inside = (uint64_t)offset <= object_size && bytes <= object_size - (uint64_t)offset;
    if (object->state == CHECK_FREED) {
        finding_print(batch, FINDING_FREED, site, object, item, "use after free of",
                      "%s of %" PRIu64 " bytes at offset %" PRId64, action, bytes, offset);
    } else if (object->state == CHECK_UNKNOWN) {
        /* Only the library makes such objects, each as the start of an extent. */
        uint64_t address = ((const struct check_extent *)object)->start + (uint64_t)offset;
        bool is_argument = object->argument != CHECK_NO_ARGUMENT;
        finding_print(batch, FINDING_WILD, site, is_argument ? object : NULL, item,
                      is_argument ? "wild pointer from" : "wild pointer",
                      "%s of %" PRIu64 " bytes at address 0x%" PRIx64 ", %s", action, bytes, address,
                      is_inside ? "which is read-only" : "which is in no object");
    } else {
        finding_print(batch, FINDING_BOUNDS, site, object, item, is_inside ? "write to read-only" : "out of bounds of",
                      "%s of %" PRIu64 " bytes at offset %" PRId64 ", size %" PRIu64, action, bytes, offset,
                      object_size);
    }
}

const struct host_symbol check_host_symbols[] = {
    HOST_SYMBOL(HOST_CHECK_FIND_SYMBOL, host_check_find),
    HOST_SYMBOL(HOST_CHECK_REFUSE_SYMBOL, host_check_refuse),
    HOST_SYMBOL(HOST_CHECK_ARRIVE_SYMBOL, host_check_arrive),
    HOST_SYMBOL(HOST_CHECK_LOCAL_SYMBOL, host_check_local),
    HOST_SYMBOL(HOST_CHECK_FINGERPRINT_SYMBOL, host_check_fingerprint),
    HOST_SYMBOL(HOST_CHECK_GLOBAL_SYMBOL, host_check_global),
    HOST_SYMBOL(HOST_CHECK_UNSET_READ_SYMBOL, host_check_unset_read),
    HOST_SYMBOL(HOST_CHECK_UNSET_SYMBOL, host_check_unset),
    HOST_SYMBOL(HOST_CHECK_LOCAL_SHADOW_SYMBOL, host_check_local_shadow),
    HOST_SYMBOL(HOST_CHECK_CLEAR_LOCAL_SYMBOL, host_check_clear_local),
    {NULL, NULL},
};
