/* Devices. All run on the host's cores and memory, and a sub-device differs from its parent only in compute units. */
#ifndef WEFTCL_RUNTIME_DEVICE_H
#define WEFTCL_RUNTIME_DEVICE_H

#include "abi/extensions.h"
#include "abi/spirv/support.h"
#include "runtime/object.h"

enum {
    DEVICE_BASE_ALIGNMENT = 128, /* bytes */
    DEVICE_MAX_PARAMETER_BYTES = 4096,
    DEVICE_MAX_ARGUMENTS_OF_A_KIND = 480, /* constant pointers, samplers, and images of each access */
    DEVICE_PRINTF_BUFFER_BYTES = 16 << 20,
    DEVICE_MAX_IMAGE2D_SIZE = 16384,
    DEVICE_MAX_IMAGE3D_SIZE = 2048,
    DEVICE_MAX_IMAGE_ARRAY_SIZE = 2048,
    DEVICE_MAX_IMAGE_BUFFER_SIZE = 1 << 30,
    DEVICE_IMAGE_PITCH_ALIGNMENT = 1, /* pixels, as is the next */
    DEVICE_IMAGE_BASE_ALIGNMENT = 1,
    DEVICE_MAX_PIPE_ARGUMENTS = 16,
    DEVICE_MAX_PIPE_RESERVATIONS = 1024,
    DEVICE_MAX_PIPE_PACKET_BYTES = 1024,
    DEVICE_QUEUE_BYTES = 16 << 20, /* the default size of an on-device queue, which limits nothing */
    DEVICE_MIN_SUB_GROUP_SIZE = 4,
    DEVICE_MAX_SUB_GROUP_SIZE = 64,
    /* Even with fewer cores: programs for Intel's runtime can count on as many. */
    DEVICE_MIN_CONCURRENT_GROUPS = 32,
    DEVICE_MUTABLE_FIELDS = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
                            CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
                            CL_MUTABLE_DISPATCH_EXEC_INFO_KHR,
};

/* The limits that depend on the machine or the settings. They hold for every device. */
struct device_limits {
    cl_ulong global_memory_bytes;
    cl_ulong max_allocation_bytes;
    cl_ulong local_memory_bytes;
    cl_ulong last_cache_bytes; /* 0 if it is not known */
    size_t max_work_group_size;
    /* For kernels that require none: a forced width of 4 or more, or else target_float_lanes(). */
    cl_uint sub_group_size;
    /* As on a GPU, no kernel may require another. */
    bool has_one_sub_group_size;
};

struct arguments;
struct command;
struct compiled_kernel;
struct host_symbol;
struct module;
struct range;

/* What sets one kind of device apart. Each kind has a platform of its own, so a context has only one. */
struct device_class {
    const char *name; /* NULL for that of the CPU */
    const struct feature_list *extensions;
    const struct spirv_support *spirv;
    /* Goes before the options of every build, and ends with a space unless it is empty. */
    const char *build_options;
    cl_mem_flags ignored_buffer_flags;
    /* What its kernels may use besides launch/symbols.h. May be NULL. */
    const struct host_symbol *symbols;

    /* The last step of a build. After a failure the module's log says why. */
    bool (*load)(struct module *module);
    /* Undoes as much of that as was done, when the module is no longer used. May be NULL. */
    void (*unload)(struct module *module);
    /* Makes the command for a kernel; see launch/launch.h. */
    cl_int (*create_launch)(struct compiled_kernel *kernel, struct arguments arguments, const struct range *range,
                            cl_device_id device, struct command **command);
    /* An application's thread sleeps in this until a command has retired. NULL if there is no more to it. */
    void (*await)(cl_event event);
};

struct _cl_device_id {
    struct object object;
    const struct device_class *class;
    cl_device_type type;
    cl_device_id parent; /* held; NULL in the root device */
    cl_uint compute_units;
    /* The properties that made a sub-device, with their terminator. */
    cl_device_partition_property *partition;
    size_t partition_length;
};

/* Set by the time that a device handle exists. */
extern struct device_limits device_limits;

/* Call once, after settings_load(). */
void device_start(const struct device_class *cpu);
void device_init_root(cl_device_id device, const struct device_class *class, cl_device_type type);

/* The CPU device, whether or not the application sees it. NULL if the CPU cannot run the target. */
cl_device_id device_root(void);
bool device_has_extension(cl_device_id device, const char *name);
cl_device_id device_create_part(cl_device_id parent, cl_uint compute_units,
                                const cl_device_partition_property *partition, size_t partition_length);

static inline cl_uint device_max_concurrent_groups(cl_device_id device)
{
    return device->compute_units > DEVICE_MIN_CONCURRENT_GROUPS ? device->compute_units : DEVICE_MIN_CONCURRENT_GROUPS;
}

#endif
