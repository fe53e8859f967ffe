/* clGetDeviceInfo. */
#include <stdio.h>
#include <string.h>

#include "abi/program/digest.h"
#include "abi/spirv/support.h"
#include "api/call.h"
#include "api/host_pipe.h"
#include "api/platform.h"
#include "os/machine.h"
#include "runtime/device.h"
#include "runtime/named_units.h"

enum {
    FULL_FP_CONFIG =
        CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA,
    BASIC_FP_CONFIG = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST,
    ATOMICS = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
              CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
    FLOAT_ATOMICS = CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |
                    CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |
                    CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT,
    SHARED_MEMORY = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
    CACHE_LINE_BYTES = 64,
    /* Constants and program-scope variables are ordinary memory; these only have to be more than anyone needs. */
    MAX_CONSTANT_BYTES = 16 << 20,
    MAX_VARIABLE_BYTES = 16 << 20,
};

struct number {
    cl_device_info name;
    cl_uint size;
    cl_ulong value;
};

#define UINT(name, value) {name, sizeof(cl_uint), value}
#define ULONG(name, value) {name, sizeof(cl_ulong), value}
#define SIZE(name, value) {name, sizeof(size_t), value}

static const struct number fixed_numbers[] = {
    UINT(CL_DEVICE_NUMERIC_VERSION, PLATFORM_VERSION),
    UINT(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, PLATFORM_VERSION),
    UINT(CL_DEVICE_AVAILABLE, CL_TRUE),
    UINT(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE),
    UINT(CL_DEVICE_LINKER_AVAILABLE, CL_TRUE),
    UINT(CL_DEVICE_ADDRESS_BITS, 64),
    UINT(CL_DEVICE_ENDIAN_LITTLE, CL_TRUE),
    UINT(CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE),
    UINT(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE),
    UINT(CL_DEVICE_LUID_VALID_KHR, CL_FALSE),
    ULONG(CL_DEVICE_LUID_KHR, 0),
    UINT(CL_DEVICE_NODE_MASK_KHR, 0),
    ULONG(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0),

    UINT(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
    ULONG(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
    SIZE(CL_DEVICE_MAX_PARAMETER_SIZE, DEVICE_MAX_PARAMETER_BYTES),
    SIZE(CL_DEVICE_PRINTF_BUFFER_SIZE, DEVICE_PRINTF_BUFFER_BYTES),
    UINT(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE),
    UINT(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE),
    UINT(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE),
    UINT(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_FALSE),
    ULONG(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR |
                                                       CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
                                                       CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR),

    /* Work-items fill the lanes, so scalar code is best. */
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 1),
    ULONG(CL_DEVICE_HALF_FP_CONFIG, BASIC_FP_CONFIG),
    ULONG(CL_DEVICE_SINGLE_FP_CONFIG, BASIC_FP_CONFIG | CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
    ULONG(CL_DEVICE_DOUBLE_FP_CONFIG, FULL_FP_CONFIG),
    ULONG(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
          CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),

    ULONG(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ATOMICS),
    ULONG(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
    ULONG(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, FLOAT_ATOMICS),
    ULONG(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, FLOAT_ATOMICS),
    ULONG(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, FLOAT_ATOMICS),
    UINT(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, CACHE_LINE_BYTES),
    UINT(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, CACHE_LINE_BYTES),
    UINT(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),

    UINT(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE),
    UINT(CL_DEVICE_MEM_BASE_ADDR_ALIGN, (cl_ulong)DEVICE_BASE_ALIGNMENT * 8),
    UINT(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, DEVICE_BASE_ALIGNMENT),
    UINT(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE),
    UINT(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, CACHE_LINE_BYTES),
    ULONG(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, MAX_CONSTANT_BYTES),
    UINT(CL_DEVICE_MAX_CONSTANT_ARGS, DEVICE_MAX_ARGUMENTS_OF_A_KIND),
    SIZE(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, MAX_VARIABLE_BYTES),
    SIZE(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, MAX_VARIABLE_BYTES),
    ULONG(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                          CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS),
    ULONG(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, SHARED_MEMORY),
    ULONG(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, SHARED_MEMORY),
    ULONG(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, SHARED_MEMORY),
    ULONG(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, SHARED_MEMORY),
    ULONG(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, SHARED_MEMORY),

    UINT(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE),
    UINT(CL_DEVICE_MAX_SAMPLERS, DEVICE_MAX_ARGUMENTS_OF_A_KIND),
    UINT(CL_DEVICE_MAX_READ_IMAGE_ARGS, DEVICE_MAX_ARGUMENTS_OF_A_KIND),
    UINT(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, DEVICE_MAX_ARGUMENTS_OF_A_KIND),
    UINT(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, DEVICE_MAX_ARGUMENTS_OF_A_KIND),
    SIZE(CL_DEVICE_IMAGE2D_MAX_WIDTH, DEVICE_MAX_IMAGE2D_SIZE),
    SIZE(CL_DEVICE_IMAGE2D_MAX_HEIGHT, DEVICE_MAX_IMAGE2D_SIZE),
    SIZE(CL_DEVICE_IMAGE3D_MAX_WIDTH, DEVICE_MAX_IMAGE3D_SIZE),
    SIZE(CL_DEVICE_IMAGE3D_MAX_HEIGHT, DEVICE_MAX_IMAGE3D_SIZE),
    SIZE(CL_DEVICE_IMAGE3D_MAX_DEPTH, DEVICE_MAX_IMAGE3D_SIZE),
    SIZE(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, DEVICE_MAX_IMAGE_ARRAY_SIZE),
    UINT(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, DEVICE_IMAGE_PITCH_ALIGNMENT),
    UINT(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, DEVICE_IMAGE_BASE_ALIGNMENT),

    UINT(CL_DEVICE_PIPE_SUPPORT, CL_TRUE),
    UINT(CL_DEVICE_MAX_PIPE_ARGS, DEVICE_MAX_PIPE_ARGUMENTS),
    UINT(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, DEVICE_MAX_PIPE_RESERVATIONS),
    UINT(CL_DEVICE_PIPE_MAX_PACKET_SIZE, DEVICE_MAX_PIPE_PACKET_BYTES),

    SIZE(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1),
    ULONG(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, QUEUE_HOST_FLAGS),
    ULONG(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, QUEUE_COMMON_FLAGS),
    ULONG(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT),
    UINT(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, DEVICE_QUEUE_BYTES),
    UINT(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CL_UINT_MAX),
    UINT(CL_DEVICE_MAX_ON_DEVICE_QUEUES, 1024),
    UINT(CL_DEVICE_MAX_ON_DEVICE_EVENTS, 1 << 16),

    ULONG(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                                                         CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR |
                                                         CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR),
    ULONG(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, QUEUE_HOST_FLAGS),
    ULONG(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, 0),
    ULONG(CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR, DEVICE_MUTABLE_FIELDS),

    /* cl_intel_device_attribute_query describes Intel's GPUs. A CPU is one slice with one thread to a unit. */
    UINT(CL_DEVICE_IP_VERSION_INTEL, 0),
    UINT(CL_DEVICE_ID_INTEL, 0),
    UINT(CL_DEVICE_NUM_SLICES_INTEL, 1),
    UINT(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL, 1),
    UINT(CL_DEVICE_NUM_THREADS_PER_EU_INTEL, 1),
    ULONG(CL_DEVICE_FEATURE_CAPABILITIES_INTEL, 0),
};

static const struct number *find_number(const struct number *numbers, size_t count, cl_device_info name)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i].name == name)
            return &numbers[i];
    }
    return NULL;
}

/* No more than the largest buffer holds at a byte each. */
static cl_ulong max_buffer_pixels(void)
{
    cl_ulong bytes = device_limits.max_allocation_bytes;
    return bytes < DEVICE_MAX_IMAGE_BUFFER_SIZE ? bytes : DEVICE_MAX_IMAGE_BUFFER_SIZE;
}

static cl_int query_number(cl_device_id device, cl_device_info name, struct info_out out)
{
    cl_ulong lanes = target_float_lanes(&settings.target);
    cl_ulong integer_lanes = target_integer_lanes(&settings.target);
    cl_uint least_sub_group =
        device_limits.has_one_sub_group_size ? device_limits.sub_group_size : DEVICE_MIN_SUB_GROUP_SIZE;
    const struct number numbers[] = {
        ULONG(CL_DEVICE_TYPE, device->type),
        UINT(CL_DEVICE_LOCAL_MEM_TYPE, device->type == CL_DEVICE_TYPE_GPU ? CL_LOCAL : CL_GLOBAL),
        UINT(CL_DEVICE_REFERENCE_COUNT, object_reference_count(device)),
        UINT(CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units),
        UINT(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, device->compute_units),
        UINT(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, device_is_named(device) ? 0 : device->compute_units),
        ULONG(CL_DEVICE_GLOBAL_MEM_SIZE, device_limits.global_memory_bytes),
        ULONG(CL_DEVICE_MAX_MEM_ALLOC_SIZE, device_limits.max_allocation_bytes),
        SIZE(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, max_buffer_pixels()),
        ULONG(CL_DEVICE_LOCAL_MEM_SIZE, device_limits.local_memory_bytes),
        SIZE(CL_DEVICE_MAX_WORK_GROUP_SIZE, device_limits.max_work_group_size),
        SIZE(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, device_limits.sub_group_size),
        UINT(CL_DEVICE_MAX_NUM_SUB_GROUPS, (device_limits.max_work_group_size - 1) / least_sub_group + 1),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, integer_lanes * 4),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, integer_lanes * 2),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, integer_lanes),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, integer_lanes / 2),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, lanes),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, lanes),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, lanes / 2),
    };
    const struct number *number = find_number(numbers, ARRAY_LEN(numbers), name);
    if (!number)
        number = find_number(fixed_numbers, ARRAY_LEN(fixed_numbers), name);
    /* The low bytes come first. */
    return number ? info_bytes(out, &number->value, number->size) : info_unknown(name);
}

static cl_int query_brand(struct info_out out)
{
    char brand[TARGET_BRAND_BYTES];
    target_host_brand(brand);
    return info_string(out, brand);
}

/* Tools read the target from the last word. */
static cl_int query_version(struct info_out out)
{
    char text[sizeof PLATFORM_VERSION_TEXT + TARGET_NAME_BYTES];
    snprintf(text, sizeof text, PLATFORM_VERSION_TEXT " %s", settings.target.name);
    return info_string(out, text);
}

static cl_int query_uuid(struct info_out out, const void *identity, size_t size)
{
    struct digest digest = digest_of((struct bytes){identity, size});
    return info_bytes(out, &digest, CL_UUID_SIZE_KHR);
}

static cl_int query_device_uuid(cl_device_id device, struct info_out out)
{
    if (device->class->name)
        return query_uuid(out, device->class->name, strlen(device->class->name));
    char brand[TARGET_BRAND_BYTES];
    target_host_brand(brand);
    return query_uuid(out, brand, strlen(brand));
}

static cl_int query_spirv_versions(struct info_out out, bool as_text)
{
    char names[SPIRV_LAST_MINOR_VERSION + 1][sizeof "SPIR-V_1.0"];
    struct feature versions[ARRAY_LEN(names)];
    for (unsigned minor = 0; minor < ARRAY_LEN(names); minor++) {
        snprintf(names[minor], sizeof names[minor], "SPIR-V_1.%u", minor);
        versions[minor] = (struct feature){as_text ? names[minor] : "SPIR-V", CL_MAKE_VERSION(1, minor, 0)};
    }
    struct feature_list list = {versions, ARRAY_LEN(versions)};
    return as_text ? info_feature_names(out, list) : info_feature_versions(out, list);
}

static cl_int query_partitions(cl_device_id device, struct info_out out)
{
    static const cl_device_partition_property ways[] = {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                                        CL_DEVICE_PARTITION_BY_NAMES_INTEL};
    if (device_is_named(device))
        return INFO_VALUE(out, cl_device_partition_property, 0);
    /* Only the root device's compute units have names. */
    return info_bytes(out, ways, device->parent ? sizeof ways - sizeof *ways : sizeof ways);
}

static cl_int query_device(cl_device_id device, cl_device_info name, struct info_out out)
{
    static const struct feature language_versions[] = {
        {"OpenCL C", CL_MAKE_VERSION(1, 0, 0)}, {"OpenCL C", CL_MAKE_VERSION(1, 1, 0)},
        {"OpenCL C", CL_MAKE_VERSION(1, 2, 0)}, {"OpenCL C", CL_MAKE_VERSION(2, 0, 0)},
        {"OpenCL C", CL_MAKE_VERSION(3, 0, 0)}, {"OpenCL C", CL_MAKE_VERSION(3, 1, 0)},
    };
    static const size_t sub_group_sizes[] = {4, 8, 16, 32, 64};
    static const cl_device_integer_dot_product_acceleration_properties_khr unaccelerated = {0};
    const struct spirv_support *spirv = device->class->spirv;
    size_t group_size = device_limits.max_work_group_size;

    switch (name) {
    case CL_DEVICE_PLATFORM: return INFO_VALUE(out, cl_platform_id, platform_of(device));
    case CL_DEVICE_PARENT_DEVICE: return INFO_VALUE(out, cl_device_id, device->parent);
    case CL_DEVICE_NAME: return device->class->name ? info_string(out, device->class->name) : query_brand(out);
    case CL_DEVICE_VENDOR: return info_string(out, PLATFORM_VENDOR);
    case CL_DEVICE_VENDOR_ID: return INFO_VALUE(out, cl_uint, target_host_vendor_id());
    case CL_DEVICE_PROFILE: return info_string(out, PLATFORM_PROFILE);
    case CL_DEVICE_VERSION: return query_version(out);
    /* Clients key their caches on this, and a binary from an unchecked run lacks what findings quote. */
    case CL_DRIVER_VERSION: return info_string(out, settings.checks ? WEFTCL_VERSION "+check" : WEFTCL_VERSION);
    case CL_DEVICE_UUID_KHR: return query_device_uuid(device, out);
    case CL_DRIVER_UUID_KHR: return query_uuid(out, PLATFORM_VERSION_TEXT, sizeof PLATFORM_VERSION_TEXT);
    /* The format is prescribed; this date says that no results were submitted to Khronos. */
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return info_string(out, "v0000-01-01-00");
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return INFO_VALUE(out, cl_uint, os_cpu_megahertz());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return INFO_VALUE(out, cl_ulong, os_cache_bytes(OS_CACHE_SECOND));

    case CL_DEVICE_EXTENSIONS: return info_feature_names(out, *device->class->extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return info_feature_versions(out, *device->class->extensions);
    case CL_DEVICE_OPENCL_C_VERSION: return info_string(out, "OpenCL C 3.1 ");
    case CL_DEVICE_OPENCL_C_FEATURES: return info_feature_versions(out, language_features);
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return info_feature_versions(out, (struct feature_list){language_versions, ARRAY_LEN(language_versions)});
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: return INFO_VALUE(out, cl_version, CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_BUILT_IN_KERNELS: return info_string(out, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return info_reserve(out, 0);

    case CL_DEVICE_IL_VERSION: return query_spirv_versions(out, true);
    case CL_DEVICE_ILS_WITH_VERSION: return query_spirv_versions(out, false);
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
        return info_bytes(out, (const void *)spirv_instruction_sets, spirv_instruction_set_count * sizeof(char *));
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
        return info_bytes(out, (const void *)spirv->extensions, spirv->extension_count * sizeof(char *));
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:
        return info_bytes(out, spirv->capabilities, spirv->capability_count * sizeof(cl_uint));

    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return info_bytes(out, (size_t[]){group_size, group_size, group_size}, sizeof(size_t[3]));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        if (device_limits.has_one_sub_group_size)
            return INFO_VALUE(out, size_t, device_limits.sub_group_size);
        return info_bytes(out, sub_group_sizes, sizeof sub_group_sizes);
    case CL_DEVICE_PARTITION_PROPERTIES: return query_partitions(device, out);
    case CL_DEVICE_PARTITION_TYPE:
        if (!device->parent)
            return INFO_VALUE(out, cl_device_partition_property, 0);
        return info_bytes(out, device->partition, device->partition_length * sizeof *device->partition);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        return info_bytes(out, &unaccelerated, sizeof unaccelerated);
    case CL_DEVICE_MAX_HOST_READ_PIPES_INTEL:
    case CL_DEVICE_MAX_HOST_WRITE_PIPES_INTEL:
        return device_has_extension(device, HOST_PIPE_EXTENSION) ? INFO_VALUE(out, cl_uint, CL_UINT_MAX)
                                                                 : info_unknown(name);
    default: return query_number(device, name, out);
    }
}

cl_int CL_API_CALL clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                                   void *param_value, size_t *param_value_size_ret)
{
    API_CALL(device);
    if (!object_is(device, OBJECT_DEVICE))
        return api_invalid(OBJECT_DEVICE, "device");
    return query_device(device, param_name, (struct info_out){param_value_size, param_value, param_value_size_ret});
}
