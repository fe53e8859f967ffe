#include "runtime/fpga/commands.h"

#include <stdlib.h>

#include "abi/program/options.h"
#include "os/thread.h"
#include "runtime/error.h"
#include "runtime/fpga/fabric.h"
#include "runtime/launch/run.h"
#include "runtime/pool.h"
#include "runtime/program/module.h"
#include "runtime/scheduler.h"

enum { THREAD_STACK_BYTES = 8 << 20 };

struct entry_call {
    const struct kernel_launch *launch;
    void *local_arguments;
    void *scratch;
    uint64_t first_group;
    uint64_t end_group;
};

static void call_entry(void *state)
{
    const struct entry_call *call = state;
    const struct kernel_fiber *self = (const struct kernel_fiber *)fiber_running;
    kernel_entry *entry = launch_code(self->launch)->entry;
    for (;;) {
        entry(call->launch, call->local_arguments, call->scratch, call->first_group, call->end_group);
        if (!self->fiber.is_autorun)
            return;
        if (turn.has_acted)
            fabric_step();
        else
            fiber_suspend(FIBER_POLLING);
    }
}

static KERNEL_CALL void enter_kernel(const struct kernel_launch *launch, void *local_arguments, void *scratch,
                                     uint64_t first_group, uint64_t end_group)
{
    struct kernel_fiber *self = (struct kernel_fiber *)fiber_running;
    self->fiber.memory =
        (struct span){(uintptr_t)scratch, kernel_scratch_bytes(&launch_code(self->launch)->needs, launch)};
    fiber_call(call_entry, &(struct entry_call){launch, local_arguments, scratch, first_group, end_group});
}

static cl_int run_kernel(struct fiber *fiber)
{
    return launch_run_through(((struct kernel_fiber *)fiber)->launch, enter_kernel);
}

void kernel_fiber_init(struct kernel_fiber *fiber, const struct command *launch)
{
    *fiber = (struct kernel_fiber){
        .fiber = {.run = run_kernel,
                  .kernel = launch->label,
                  .flushes_denormals = launch_kernel(launch)->module->option_flags & OPTION_DENORMS_ARE_ZERO},
        .launch = launch,
    };
}

/* It belongs to no command buffer, so it runs once, and holds the state of that run. */
struct fpga_command {
    struct command command;
    struct kernel_fiber runner;
    cl_event event;
    struct error_scope scope;

    struct command *launch;

    struct module *module;
    struct channel *channel;
    enum pipe_end end;
    void *packet;
};

static struct fpga_command *command_of(struct fiber *fiber)
{
    return (struct fpga_command *)((char *)fiber - offsetof(struct fpga_command, runner));
}

static void finish(struct fiber *fiber, cl_int status)
{
    scheduler_resume(command_of(fiber)->event, status);
}

static void refuse(struct fpga_command *self, const char *lack)
{
    struct error_scope *outer = error_scope;
    error_scope = &self->scope;
    cl_int error = fail(CL_OUT_OF_RESOURCES, "cannot get %s to run it on", lack);
    error_scope = outer;
    scheduler_resume(self->event, error);
}

static struct fpga_command *begin(struct command *command, cl_event event)
{
    struct fpga_command *self = (struct fpga_command *)command;
    self->event = event;
    self->scope = (struct error_scope){command->label, event->queue};
    return self;
}

static void start_fiber(struct command *command, cl_event event)
{
    struct fpga_command *self = begin(command, event);
    self->runner.fiber.finish = finish;
    self->runner.fiber.error_scope = &self->scope;
    if (!fabric_add(&self->runner.fiber))
        refuse(self, "a stack");
}

static void run_thread(void *state)
{
    const struct fpga_command *self = state;
    pool_thread.is_helper = true;
    scheduler_resume(self->event, command_run(self->launch, self->event->queue));
}

static void start_thread(struct command *command, cl_event event)
{
    struct fpga_command *self = begin(command, event);
    if (!os_thread_start(run_thread, self, "weftcl-kernel", THREAD_STACK_BYTES))
        refuse(self, "a thread");
}

static void finalize(struct command *command)
{
    struct fpga_command *self = (struct fpga_command *)command;
    command_release(self->launch);
    module_release(self->module);
}

static bool may_touch(const struct command *command, struct span span)
{
    const struct fpga_command *self = (const struct fpga_command *)command;
    if (self->launch)
        return command_may_touch(self->launch, span);
    return spans_overlap((struct span){(uintptr_t)self->packet, self->channel->description->packet_bytes}, span);
}

static const struct command_class on_fabric = {.finalize = finalize, .may_touch = may_touch, .start = start_fiber};
static const struct command_class on_thread = {.finalize = finalize, .may_touch = may_touch, .start = start_thread};

static struct fpga_command *create(const struct command_class *class, cl_command_type type, const char *label)
{
    struct fpga_command *self = command_create(sizeof *self, class, type);
    if (self) {
        *self = (struct fpga_command){self->command};
        self->command.label = label;
    }
    return self;
}

/* NULL for a kernel that ends without the help of others. */
static const struct command_class *class_for(uint32_t traits)
{
    if (traits & KERNEL_USES_CHANNELS)
        return &on_fabric;
    return (traits & KERNEL_SYNCHRONIZES) && (traits & KERNEL_LOOPS) ? &on_thread : NULL;
}

cl_int fpga_launch_create(struct compiled_kernel *kernel, struct arguments arguments, const struct range *range,
                          cl_device_id device, struct command **command)
{
    const struct kernel_description *description = kernel->description;
    const struct command_class *class = class_for(description->traits);
    if (description->traits & KERNEL_AUTORUN)
        return fail(CL_INVALID_KERNEL, "kernel %s is an autorun kernel, which runs by itself", description->name);
    if (class == &on_fabric && arguments.is_concurrent)
        return fail(CL_INVALID_OPERATION, "kernel %s uses channels or pipes, so its work-groups run in turn",
                    description->name);
    struct command *launch;
    cl_int error = launch_create(kernel, arguments, range, device, &launch);
    if (error)
        return error;
    if (!class || !launch_kernel(launch)) {
        *command = launch;
        return CL_SUCCESS;
    }

    struct fpga_command *self = create(class, launch->type, launch->label);
    if (!self) {
        command_release(launch);
        return fail_out_of_memory();
    }
    self->launch = launch;
    kernel_fiber_init(&self->runner, launch);
    *command = &self->command;
    return CL_SUCCESS;
}

static void transfer(void *state)
{
    const struct fpga_command *self = state;
    (self->end == PIPE_READ ? channel_read : channel_write)(channel_handle(self->channel), self->packet,
                                                            self->channel->description->packet_bytes, true, "");
}

static cl_int run_transfer(struct fiber *fiber)
{
    fiber_call(transfer, command_of(fiber));
    return CL_SUCCESS;
}

struct command *fpga_transfer_create(struct module *module, struct channel *channel, enum pipe_end end, void *packet)
{
    cl_command_type type = end == PIPE_READ ? CL_COMMAND_READ_HOST_PIPE_INTEL : CL_COMMAND_WRITE_HOST_PIPE_INTEL;
    struct fpga_command *self = create(&on_fabric, type, channel->description->name);
    if (!self)
        return NULL;
    module_retain(module);
    self->module = module;
    self->channel = channel;
    self->end = end;
    self->packet = packet;
    self->runner.fiber.run = run_transfer;
    return &self->command;
}
