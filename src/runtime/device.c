#include "runtime/device.h"

#include <stdlib.h>
#include <string.h>

#include "os/machine.h"
#include "runtime/settings.h"

enum { DEFAULT_LOCAL_MEMORY_BYTES = 256 << 10, DEFAULT_MAX_WORK_GROUP_SIZE = 8192, GPU_SUB_GROUP_SIZE = 32 };

struct device_limits device_limits;

static struct _cl_device_id root;

static uint64_t setting_or(uint64_t setting, uint64_t otherwise)
{
    return setting ? setting : otherwise;
}

void device_init_root(cl_device_id device, const struct device_class *class, cl_device_type type)
{
    object_init(device, OBJECT_DEVICE, NULL, NULL);
    device->class = class;
    device->type = type;
    device->compute_units = (cl_uint)setting_or(settings.threads, os_cpu_count());
}

void device_start(const struct device_class *cpu)
{
    uint64_t memory = setting_or(settings.global_memory_bytes, os_memory_bytes());
    uint64_t allocation = setting_or(settings.max_allocation_bytes, memory / 2);
    device_limits = (struct device_limits){
        .global_memory_bytes = memory,
        .max_allocation_bytes = allocation < memory ? allocation : memory,
        .local_memory_bytes = setting_or(settings.local_memory_bytes, DEFAULT_LOCAL_MEMORY_BYTES),
        .last_cache_bytes = os_cache_bytes(OS_CACHE_LAST),
        .max_work_group_size = setting_or(settings.max_work_group_size, DEFAULT_MAX_WORK_GROUP_SIZE),
        .sub_group_size =
            settings.width >= DEVICE_MIN_SUB_GROUP_SIZE ? settings.width : target_float_lanes(&settings.target),
    };
    if (settings.stands_in_for_gpu) {
        device_limits.sub_group_size = GPU_SUB_GROUP_SIZE;
        device_limits.has_one_sub_group_size = true;
    }
    device_init_root(&root, cpu, settings.stands_in_for_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
}

cl_device_id device_root(void)
{
    return settings.target_refusal ? NULL : &root;
}

bool device_has_extension(cl_device_id device, const char *name)
{
    const struct feature_list *extensions = device->class->extensions;
    for (size_t i = 0; i < extensions->count; i++)
        if (strcmp(extensions->items[i].name, name) == 0)
            return true;
    return false;
}

static void destroy_part(void *handle)
{
    cl_device_id device = handle;
    object_drop(device->parent);
    free(device);
}

cl_device_id device_create_part(cl_device_id parent, cl_uint compute_units,
                                const cl_device_partition_property *partition, size_t partition_length)
{
    cl_device_id device = malloc(sizeof *device + partition_length * sizeof *partition);
    if (!device)
        return NULL;
    object_init(device, OBJECT_DEVICE, NULL, destroy_part);
    object_hold(parent);
    device->class = parent->class;
    device->type = parent->type;
    device->parent = parent;
    device->compute_units = compute_units;
    device->partition = memcpy(device + 1, partition, partition_length * sizeof *partition);
    device->partition_length = partition_length;
    return device;
}
