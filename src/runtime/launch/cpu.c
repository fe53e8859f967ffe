#include "runtime/launch/cpu.h"

#include "abi/program/options.h"
#include "runtime/launch/launch.h"
#include "runtime/program/module.h"

static bool load(struct module *module)
{
    if (module->option_flags & OPTION_FPGA)
        module_log(module, "error: the program was compiled for the FPGA emulator; set CL_CONFIG_DEVICES=fpga-emu\n");
    return !(module->option_flags & OPTION_FPGA);
}

const struct device_class cpu_device_class = {
    .extensions = &device_extensions,
    .spirv = &spirv_support,
    .build_options = "",
    .load = load,
    .create_launch = launch_create,
};
