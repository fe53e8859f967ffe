#include "api/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/call.h"
#include "api/dispatch.h"
#include "os/module.h"
#include "os/process.h"
#include "runtime/check/check.h"
#include "runtime/device.h"
#include "runtime/fpga/emulator.h"
#include "runtime/launch/cpu.h"
#include "runtime/launch/launch.h"
#include "runtime/launch/symbols.h"
#include "runtime/program/module.h"
#include "runtime/scheduler.h"

static struct _cl_platform_id cpu_platform, fpga_platform;

/* A loader may know both ICD entries, and is to list the emulator once. It goes to the entry that is asked first. */
enum entry { ENTRY_NONE, ENTRY_MAIN, ENTRY_FPGA };
static atomic_int fpga_entry;

static const char *name_cpu_platform(void)
{
    static char name[256];
    const char *suffix = settings.platform_suffix ? settings.platform_suffix : "";
    snprintf(name, sizeof name, "weftcl%s%s", suffix[0] ? " " : "", suffix);
    return name;
}

static void start_runtime(void)
{
    os_lock_watch_forks();
    os_process_keep_environment();
    object_dispatch = dispatch_table;
    char *library_folder = os_module_folder();
    settings_load(library_folder);
    free(library_folder);
    trace_open();
    device_start(&cpu_device_class);
    cpu_platform = (struct _cl_platform_id){.name = name_cpu_platform(), .device = device_root()};
    object_init(&cpu_platform, OBJECT_PLATFORM, NULL, NULL);
    if (settings.checks)
        check_start();
    module_start((struct module_host){host_symbol_address, launch_alone});
    if (device_root())
        scheduler_start(device_root()->compute_units);
    queue_watch_forks();
}

static void start_emulator(void)
{
    fpga_platform = (struct _cl_platform_id){.name = settings.fpga_platform_name, .device = emulator_start()};
    object_init(&fpga_platform, OBJECT_PLATFORM, NULL, NULL);
}

static bool lists_emulator(enum entry entry)
{
    static struct os_once once;
    if (entry == ENTRY_MAIN && !(settings.listed_devices & LISTED_FPGA))
        return false;
    os_once(&once, start_emulator);
    int owner = ENTRY_NONE;
    return atomic_compare_exchange_strong(&fpga_entry, &owner, (int)entry) || owner == (int)entry;
}

/* Every handle descends from this call. */
static cl_int list_platforms(enum entry entry, cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    static struct os_once once;
    os_once(&once, start_runtime);

    if (platforms ? num_entries == 0 : !num_platforms)
        return fail(CL_INVALID_VALUE, "num_entries is 0, or both platforms and num_platforms are NULL");
    cl_platform_id listed[2];
    cl_uint count = 0;
    if (entry == ENTRY_MAIN && (settings.listed_devices & LISTED_CPU))
        listed[count++] = &cpu_platform;
    if (lists_emulator(entry))
        listed[count++] = &fpga_platform;
    for (cl_uint i = 0; platforms && i < count && i < num_entries; i++)
        platforms[i] = listed[i];
    if (num_platforms)
        *num_platforms = count;
    return count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int CL_API_CALL platform_list_fpga(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return list_platforms(ENTRY_FPGA, num_entries, platforms, num_platforms);
}

cl_platform_id platform_of(cl_device_id device)
{
    return device->class == &cpu_device_class ? &cpu_platform : &fpga_platform;
}

cl_platform_id platform_with_handle(cl_context_properties handle)
{
    if (handle == (cl_context_properties)&cpu_platform)
        return &cpu_platform;
    return handle == (cl_context_properties)&fpga_platform ? &fpga_platform : NULL;
}

cl_platform_id platform_default(void)
{
    return settings.listed_devices & LISTED_CPU ? &cpu_platform : &fpga_platform;
}

ICD_EXPORT cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                                     cl_uint *num_platforms)
{
    return list_platforms(ENTRY_MAIN, num_entries, platforms, num_platforms);
}

cl_int CL_API_CALL clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return list_platforms(ENTRY_MAIN, num_entries, platforms, num_platforms);
}

cl_int info_feature_names(struct info_out out, struct feature_list list)
{
    size_t size = 0;
    for (size_t i = 0; i < list.count; i++)
        size += strlen(list.items[i].name) + 1;
    cl_int error = info_reserve(out, size);
    if (error != CL_SUCCESS || !out.value)
        return error;

    size_t length = 0;
    for (size_t i = 0; i < list.count; i++)
        length += (size_t)snprintf((char *)out.value + length, size - length, i ? " %s" : "%s", list.items[i].name);
    return CL_SUCCESS;
}

cl_int info_feature_versions(struct info_out out, struct feature_list list)
{
    cl_int error = info_reserve(out, list.count * sizeof(cl_name_version));
    for (size_t i = 0; error == CL_SUCCESS && out.value && i < list.count; i++) {
        cl_name_version entry = {.version = list.items[i].version};
        snprintf(entry.name, sizeof entry.name, "%s", list.items[i].name);
        memcpy((char *)out.value + i * sizeof entry, &entry, sizeof entry);
    }
    return error;
}

ICD_EXPORT cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                                size_t param_value_size, void *param_value,
                                                size_t *param_value_size_ret)
{
    API_CALL(platform);
    if (!object_is(platform, OBJECT_PLATFORM))
        return api_invalid(OBJECT_PLATFORM, "platform");

    struct feature_list extensions = platform->device ? *platform->device->class->extensions : device_extensions;
    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PLATFORM_PROFILE: return info_string(out, PLATFORM_PROFILE);
    case CL_PLATFORM_VERSION: return info_string(out, PLATFORM_VERSION_TEXT);
    case CL_PLATFORM_NUMERIC_VERSION: return INFO_VALUE(out, cl_version, PLATFORM_VERSION);
    case CL_PLATFORM_NAME: return info_string(out, platform->name);
    case CL_PLATFORM_VENDOR: return info_string(out, PLATFORM_VENDOR);
    case CL_PLATFORM_EXTENSIONS: return info_feature_names(out, extensions);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return info_feature_versions(out, extensions);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return INFO_VALUE(out, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return info_string(out, "WEFT");
    default: return info_unknown(param_name);
    }
}

static const char *type_name(cl_device_type type)
{
    if (type == CL_DEVICE_TYPE_ACCELERATOR)
        return "ACCELERATOR";
    return type == CL_DEVICE_TYPE_GPU ? "GPU" : "CPU";
}

cl_int platform_find_device(cl_platform_id platform, cl_device_type type, cl_device_id *device)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (!(type & known))
        return fail(CL_INVALID_DEVICE_TYPE, "device_type 0x%llx is not a type of device", (unsigned long long)type);
    if (!platform->device)
        return fail(CL_DEVICE_NOT_FOUND, "%s", settings.target_refusal);
    if (!(type & (platform->device->type | CL_DEVICE_TYPE_DEFAULT)))
        return fail(CL_DEVICE_NOT_FOUND, "device_type does not include CL_DEVICE_TYPE_%s",
                    type_name(platform->device->type));
    *device = platform->device;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                                  cl_device_id *devices, cl_uint *num_devices)
{
    API_CALL(platform);
    if (!object_is(platform, OBJECT_PLATFORM))
        return api_invalid(OBJECT_PLATFORM, "platform");
    if (devices ? num_entries == 0 : !num_devices)
        return fail(CL_INVALID_VALUE, "num_entries is 0, or both devices and num_devices are NULL");

    cl_device_id device = NULL;
    cl_int error = platform_find_device(platform, device_type, &device);
    if (devices && device)
        devices[0] = device;
    if (num_devices)
        *num_devices = device != NULL;
    return error;
}
