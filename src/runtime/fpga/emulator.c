#include "runtime/fpga/emulator.h"

#include <assert.h>
#include <string.h>

#include "abi/fpga.h"
#include "runtime/event.h"
#include "runtime/fpga/commands.h"
#include "runtime/fpga/design.h"
#include "runtime/fpga/fabric.h"
#include "runtime/latch.h"
#include "runtime/settings.h"

enum {
    /* From some microseconds, in a loop that awaits memory, to a millisecond of transfers. */
    STEPS_PER_TURN = 1024,
    /* CL_CHANNEL_1_INTELFPGA to CL_CHANNEL_7_INTELFPGA, and CL_MEM_HETEROGENEOUS_INTELFPGA. */
    MEMORY_BANK_FLAGS = 7 << 16 | 1 << 19,
    MAX_EXTENSIONS = 128,
};

static KERNEL_CALL void step(void)
{
    fabric_step();
}

static KERNEL_CALL uint64_t compute_id(uint32_t dimension)
{
    return dimension < 3 ? fiber_running->compute_id[dimension] : 0;
}

static const struct host_symbol symbols[] = {
    HOST_SYMBOL("__weft_host_channel_read", channel_read),
    HOST_SYMBOL("__weft_host_channel_write", channel_write),
    HOST_SYMBOL("__weft_host_channel_compute_id", compute_id),
    HOST_SYMBOL(FPGA_STEP_SYMBOL, step),
    {FPGA_HAS_ACTED_SYMBOL, &turn.has_acted},
    {NULL, NULL},
};

static void await(cl_event event)
{
    if (latch_is_open(&event->retired))
        return;
    fabric_count_waiter(1);
    latch_sleep(&event->retired);
    fabric_count_waiter(-1);
}

/* A command buffer runs its commands one after another on one thread, where they could not wait for each other. */
static struct feature_list list_extensions(void)
{
    static struct feature items[MAX_EXTENSIONS];
    assert(device_extensions.count + fpga_extensions.count <= MAX_EXTENSIONS);
    size_t count = 0;
    for (size_t i = 0; i < fpga_extensions.count; i++)
        items[count++] = fpga_extensions.items[i];
    for (size_t i = 0; i < device_extensions.count; i++)
        if (!strstr(device_extensions.items[i].name, "cl_khr_command_buffer"))
            items[count++] = device_extensions.items[i];
    return (struct feature_list){items, count};
}

cl_device_id emulator_start(void)
{
    static struct feature_list extensions;
    static const struct device_class class = {
        .name = "weftcl FPGA Emulation Device",
        .extensions = &extensions,
        .spirv = &spirv_fpga_support,
        .build_options = FPGA_OPTION " ",
        .ignored_buffer_flags = MEMORY_BANK_FLAGS,
        .symbols = symbols,
        .load = design_load,
        .unload = design_unload,
        .create_launch = fpga_launch_create,
        .await = await,
    };
    static struct _cl_device_id device;
    if (!device_root())
        return NULL;
    extensions = list_extensions();
    device_init_root(&device, &class, CL_DEVICE_TYPE_ACCELERATOR);
    /* In hardware all kernels run at once. One step each comes closest, where a long turn would fill every channel. */
    fabric_start(settings.reports_fills ? 1 : STEPS_PER_TURN);
    design_start();
    return &device;
}
