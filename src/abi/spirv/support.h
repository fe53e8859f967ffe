/* What the SPIR-V reader accepts, which is also what the device reports through cl_khr_spirv_queries. */
#ifndef WEFTCL_ABI_SPIRV_SUPPORT_H
#define WEFTCL_ABI_SPIRV_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

/* Versions 1.0 to 1.SPIRV_LAST_MINOR_VERSION are read. */
enum { SPIRV_LAST_MINOR_VERSION = 6 };

/* Two values of SPV_INTEL_global_variable_decorations, which DPC++ emits and the Khronos grammar lacks. */
enum { SPIRV_CAPABILITY_GLOBAL_VARIABLE_DECORATIONS = 6146, SPIRV_DECORATION_HOST_ACCESS = 6147 };
/* The same for SPV_INTEL_device_barrier, which is newer than the grammar. */
enum { SPIRV_CAPABILITY_DEVICE_BARRIER = 6185, SPIRV_BUILT_IN_DEVICE_BARRIER_VALID = 6186 };
/* The same for SPV_INTEL_function_pointers. It repeats at a call what the parameters of the callee say. */
enum { SPIRV_DECORATION_ARGUMENT_ATTRIBUTE = 6409 };

struct spirv_support {
    const uint32_t *capabilities;
    size_t capability_count;
    const char *const *extensions;
    size_t extension_count;
};

/* Of the CPU device and of the FPGA emulator. */
extern const struct spirv_support spirv_support, spirv_fpga_support;

extern const char *const spirv_instruction_sets[];
extern const size_t spirv_instruction_set_count;

#endif
