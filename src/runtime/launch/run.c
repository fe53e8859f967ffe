#include "runtime/launch/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi/program/options.h"
#include "os/arch/arch.h"
#include "os/stack.h"
#include "runtime/check/check.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/launch/cost.h"
#include "runtime/launch/range.h"
#include "runtime/parallel.h"
#include "runtime/program/module.h"
#include "runtime/settings.h"
#include "runtime/team.h"
#include "runtime/tiering/autotuning.h"
#include "runtime/tiering/tier_up.h"
#include "runtime/trace.h"

enum {
    /* Smaller kernels have frames of a few kilobytes. */
    MAX_SMALL_CODE_BYTES = 32 << 10,
    /* Stack for printf and the checker. */
    HOST_CALL_BYTES = 256 << 10,
};

/* One run of a launch. */
struct run {
    struct kernel_launch range;
    const struct variant_code *code;
    kernel_entry *entry;
    size_t stack_bytes;
    size_t scratch_offset;
    uint64_t first_group;
    struct task *task; /* NULL unless the kernel enqueues or was enqueued by one */
    atomic_bool assertion_failed;
    atomic_bool barrier_refused;
    _Atomic(const char *) call_refusal;
    struct check_run check;
};

static uint64_t align_for_kernel(uint64_t value)
{
    return (value + KERNEL_MEMORY_ALIGNMENT - 1) & -(uint64_t)KERNEL_MEMORY_ALIGNMENT;
}

/*
 * A huge kernel can have a frame of megabytes, and may run on an application's thread, whose stack has any size. So it
 * gets a stack of its own. 0 if any thread's will do.
 */
static size_t stack_bytes_for(size_t code_bytes)
{
    return code_bytes > MAX_SMALL_CODE_BYTES ? code_bytes * ARCH_STACK_PER_CODE_BYTE + HOST_CALL_BYTES : 0;
}

struct kernel_variant launch_hot_geometry(const struct launch *launch)
{
    struct plan_request plan = launch->plan;
    if (arguments_are_disjoint(launch->kernel->description, launch->bindings))
        plan.argument_flags |= VARIANT_DISJOINT_ARGUMENTS;
    plan.argument_bytes = arguments_total_bytes(launch->kernel->description, launch->bindings);
    plan.longest_ns = settings.specialize == SPECIALIZE_ALWAYS ? UINT64_MAX : launch->kernel->longest_ns;
    return plan_variant(&plan, &launch->range, PLAN_HOT);
}

void host_assert_fail(const struct kernel_launch *launch, const char *expression, const char *file, int32_t line,
                      const char *function, const uint64_t ids[6])
{
    struct run *run = launch->host;
    run->assertion_failed = true;
    fprintf(stderr,
            "%s:%" PRId32 ": %s: global id: [%" PRIu64 ",%" PRIu64 ",%" PRIu64 "], local id: [%" PRIu64 ",%" PRIu64
            ",%" PRIu64 "] Assertion `%s` failed.\n",
            file, line, function, ids[0], ids[1], ids[2], ids[3], ids[4], ids[5], expression);
}

/* A program that waits with clFinish() never looks at the event, so standard error is told too. */
void host_refuse_call(const struct kernel_launch *launch, const char *cause, uint64_t x, uint64_t y, uint64_t z)
{
    struct run *run = launch->host;
    if (!atomic_exchange(&run->call_refusal, cause))
        fprintf(stderr, "weftcl: work-item [%" PRIu64 ",%" PRIu64 ",%" PRIu64 "] cannot call through a pointer: %s\n",
                x, y, z, cause);
}

void launch_refuse_barrier(const struct kernel_launch *launch)
{
    ((struct run *)launch->host)->barrier_refused = true;
}

/* A thread's memory holds a stack if need be, padding, the `local` arguments, the scratch area, and padding again. */
struct piece {
    struct run *run;
    uint64_t first;
    uint64_t end;
    char *memory; /* after the stack */
};

static void run_piece(void *state)
{
    const struct piece *piece = state;
    struct run *run = piece->run;
    void *local_arguments = piece->memory + KERNEL_LOCAL_PADDING;
    void *scratch = piece->memory + run->scratch_offset;
    if (settings.checks)
        check_run_groups(
            &run->check, run->entry, &run->range,
            (struct check_areas){local_arguments, scratch, kernel_scratch_bytes(&run->code->needs, &run->range)},
            piece->first, piece->end);
    else
        run->entry(&run->range, local_arguments, scratch, piece->first, piece->end);
}

static void run_groups(void *state, uint64_t first, uint64_t end, void *memory)
{
    struct run *run = state;
    struct piece piece = {run, run->first_group + first, run->first_group + end, (char *)memory + run->stack_bytes};
    arch_accept_new_code();
    if (run->stack_bytes)
        os_call_on_stack(&piece, run_piece, memory, piece.memory);
    else
        run_piece(&piece);
}

static struct run begin_run(const struct launch *launch, const struct variant_code *code, struct task *task)
{
    struct run run = {
        .range = launch->range,
        .scratch_offset = KERNEL_LOCAL_PADDING + align_for_kernel(launch->range.local_argument_bytes),
        .task = task,
        .check = {.kernel = launch->kernel->description, .bindings = launch->bindings},
    };
    if (code->needs.tile_dimension)
        plan_tiles(&launch->plan, &run.range, &code->needs);
    return run;
}

/*
 * Runs all groups, with the launch's own code or, if `hot` is not NULL, with what autotuning chooses. A long launch is
 * run in slices during a trial, so that slow code costs little.
 */
static cl_int run_code(const struct launch *launch, const struct variant_code *hot, kernel_entry *outer,
                       cl_device_id device, struct task *task, uint64_t *work_ns)
{
    struct tuned_launch tuned = {launch->kernel, launch->code, hot};
    bool may_slice = false;
    const struct variant_code *code = hot ? autotuning_choose(&tuned, &may_slice) : launch->code;
    struct run run = begin_run(launch, code, task);
    const struct kernel_launch *range = &run.range;
    run.range.host = &run;
    uint64_t groups = range_group_count(range);
    uint64_t cost_ns = cost_expected_ns(launch);
    while (run.first_group < groups) {
        if (run.first_group) {
            const struct variant_code *next = autotuning_choose(&tuned, &may_slice);
            code = have_same_tiles(next, code) ? next : code;
        }
        uint64_t count = groups - run.first_group;
        if (may_slice && !launch->is_concurrent) {
            uint64_t slice = autotuning_slice(groups, cost_ns, device->compute_units);
            count = slice < count ? slice : count;
        }
        run.code = code;
        run.entry = outer ? outer : code->entry;
        run.stack_bytes = align_for_kernel(stack_bytes_for(run.code->code_bytes));
        struct parallel_loop loop = {
            .run = run_groups,
            .state = &run,
            .count = count,
            .scratch_bytes = run.stack_bytes + run.scratch_offset + kernel_scratch_bytes(&run.code->needs, range) +
                             KERNEL_LOCAL_PADDING,
            .cost_ns = cost_ns,
            .trusts_cost = !hot && cost_is_trusted(launch, cost_ns),
            .flush_denormals = launch->kernel->module->option_flags & OPTION_DENORMS_ARE_ZERO,
        };
        uint64_t slice_ns;
        uint64_t start_ns = trace_begin();
        cl_int error = launch->is_concurrent ? team_run_together(device, &loop, &slice_ns)
                                             : parallel_for(device, &loop, &slice_ns);
        trace_end_variant("kernel", launch->kernel->description->name, start_ns, &code->variant, code->needs.width);
        if (error) {
            check_forget(&run.check);
            return error;
        }
        if (hot)
            autotuning_record(&tuned, code, slice_ns, (double)range_item_count(range) * (double)count / (double)groups);
        *work_ns += slice_ns;
        run.first_group += count;
    }
    cost_learn(launch, cost_ns, *work_ns);
    if (launch->plan.traits & KERNEL_PRINTS)
        fflush(stdout);
    if (run.assertion_failed)
        abort();
    cl_int verdict = settings.checks ? check_conclude(&run.check) : CL_SUCCESS;
    if (run.barrier_refused)
        return fail(CL_INVALID_OPERATION,
                    "kernel %s has a device barrier, which needs one work-group or a concurrent dispatch",
                    launch->kernel->description->name);
    if (run.call_refusal)
        return fail(CL_OUT_OF_RESOURCES, "kernel %s cannot call through a pointer: %s",
                    launch->kernel->description->name, run.call_refusal);
    return verdict;
}

/* The hot variant is chosen here and not at the enqueue, so that it also reaches launches that are already queued. */
cl_int launch_run_task(const struct command *command, cl_device_id device, struct task *task)
{
    const struct launch *launch = (const struct launch *)command;
    struct compiled_kernel *kernel = launch->kernel;
    bool has_tiers = settings.specialize == SPECIALIZE_HOT && !(kernel->module->option_flags & OPTION_NO_OPTIMIZE);
    bool may_be_long = cost_expected_ns(launch) >= TIER_MIN_LAUNCH_NS;
    const struct variant_code *hot = NULL;
    if (has_tiers && (kernel->variants[HOT_VARIANTS] || may_be_long)) {
        struct kernel_variant geometry = launch_hot_geometry(launch);
        hot = tier_find_hot(kernel, &geometry, &launch->range);
        if (!hot && may_be_long)
            hot = tier_recall_hot(kernel, &geometry, &launch->range);
    }
    uint64_t work_ns = 0;
    cl_int error = run_code(launch, hot, NULL, device, task, &work_ns);
    if (!has_tiers || work_ns < TIER_MIN_LAUNCH_NS)
        return error;
    atomic_fetch_add_explicit(&kernel->work_ns, work_ns, memory_order_relaxed);
    if (!hot) {
        struct kernel_variant geometry = launch_hot_geometry(launch);
        tier_record(kernel, launch->code, &geometry, &launch->range, work_ns);
    }
    return error;
}

struct task *launch_task(const struct kernel_launch *launch)
{
    return ((const struct run *)launch->host)->task;
}

cl_int launch_run_untiered(const struct launch *launch, cl_device_id device)
{
    return run_code(launch, NULL, NULL, device, NULL, &(uint64_t){0});
}

const struct variant_code *launch_code(const struct command *command)
{
    return ((const struct launch *)command)->code;
}

cl_int launch_run_through(const struct command *command, kernel_entry *outer)
{
    struct _cl_device_id this_thread = {.compute_units = 1};
    return run_code((const struct launch *)command, NULL, outer, &this_thread, NULL, &(uint64_t){0});
}
