/* Sub-devices and timers. */
#include "runtime/device.h"

#include "api/call.h"
#include "runtime/named_units.h"

struct partition {
    cl_uint part_count;
    size_t length; /* of the properties, with their terminators */
    cl_uint units; /* of every part, or 0 if the properties give each its own */
};

static cl_int parse_equal_parts(cl_device_id device, const cl_device_partition_property *properties,
                                struct partition *partition)
{
    if (properties[1] <= 0 || properties[2] != 0)
        return fail(CL_INVALID_VALUE, "CL_DEVICE_PARTITION_EQUALLY takes one positive number");
    if (properties[1] > device->compute_units)
        return fail(CL_INVALID_DEVICE_PARTITION_COUNT, "in_device has only %u compute units", device->compute_units);
    if (properties[1] == device->compute_units)
        return fail(CL_DEVICE_PARTITION_FAILED, "one sub-device would take all compute units of in_device");
    *partition = (struct partition){device->compute_units / (cl_uint)properties[1], 3, (cl_uint)properties[1]};
    return CL_SUCCESS;
}

static cl_int parse_counts(cl_device_id device, const cl_device_partition_property *properties,
                           struct partition *partition)
{
    const cl_device_partition_property *counts = properties + 1;
    cl_device_partition_property units_left = device->compute_units;
    cl_uint part_count = 0;
    for (; counts[part_count] != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; part_count++) {
        if (counts[part_count] < 0 || counts[part_count] > units_left)
            return fail(CL_INVALID_DEVICE_PARTITION_COUNT, "the counts must be positive and add up to at most %u",
                        device->compute_units);
        units_left -= counts[part_count];
    }
    if (part_count == 0)
        return fail(CL_INVALID_DEVICE_PARTITION_COUNT, "properties has no counts");
    *partition = (struct partition){part_count, (size_t)part_count + 3, 0};
    return CL_SUCCESS;
}

static cl_int parse_names(cl_device_id device, const cl_device_partition_property *properties,
                          struct partition *partition)
{
    if (device->parent)
        return fail(CL_DEVICE_PARTITION_FAILED, "only the root device can be divided by names");
    const cl_device_partition_property *names = properties + 1;
    cl_uint count = 0;
    for (; names[count] != CL_PARTITION_BY_NAMES_LIST_END_INTEL; count++) {
        if (names[count] < 0 || names[count] >= device->compute_units)
            return fail(CL_DEVICE_PARTITION_FAILED, "the names of compute units go from 0 to %u",
                        device->compute_units - 1);
        for (cl_uint i = 0; i < count; i++)
            if (names[i] == names[count])
                return fail(CL_DEVICE_PARTITION_FAILED, "properties names compute unit %u twice", (cl_uint)names[i]);
    }
    if (count == 0 || names[count + 1] != 0)
        return fail(CL_INVALID_VALUE, "CL_DEVICE_PARTITION_BY_NAMES_INTEL takes one list with at least one name");
    *partition = (struct partition){1, (size_t)count + 3, count};
    return CL_SUCCESS;
}

static cl_int parse_partition(cl_device_id device, const cl_device_partition_property *properties,
                              struct partition *partition)
{
    if (device_is_named(device))
        return fail(CL_DEVICE_PARTITION_FAILED, "a sub-device that was made by names cannot be divided");
    if (properties && properties[0] == CL_DEVICE_PARTITION_BY_NAMES_INTEL)
        return parse_names(device, properties, partition);
    if (properties && properties[0] == CL_DEVICE_PARTITION_EQUALLY)
        return parse_equal_parts(device, properties, partition);
    if (properties && properties[0] == CL_DEVICE_PARTITION_BY_COUNTS)
        return parse_counts(device, properties, partition);
    return fail(CL_INVALID_VALUE,
                "properties must start with CL_DEVICE_PARTITION_EQUALLY, _BY_COUNTS or _BY_NAMES_INTEL");
}

cl_int CL_API_CALL clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                                      cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    API_CALL(in_device);
    if (!object_is(in_device, OBJECT_DEVICE))
        return api_invalid(OBJECT_DEVICE, "in_device");
    struct partition partition;
    cl_int error = parse_partition(in_device, properties, &partition);
    if (error != CL_SUCCESS)
        return error;
    if (out_devices && num_devices < partition.part_count)
        return fail(CL_INVALID_VALUE, "num_devices is %u, but there are %u sub-devices", num_devices,
                    partition.part_count);

    for (cl_uint i = 0; out_devices && i < partition.part_count; i++) {
        cl_uint units = partition.units ? partition.units : (cl_uint)properties[1 + i];
        out_devices[i] = device_create_part(in_device, units, properties, partition.length);
        if (!out_devices[i]) {
            while (i)
                object_release(out_devices[--i]);
            return fail_out_of_memory();
        }
    }
    if (num_devices_ret)
        *num_devices_ret = partition.part_count;
    return CL_SUCCESS;
}

static bool is_root(cl_device_id device)
{
    return object_is(device, OBJECT_DEVICE) && !device->parent;
}

cl_int CL_API_CALL clRetainDevice(cl_device_id device)
{
    API_CALL(device);
    return is_root(device) ? CL_SUCCESS : api_retain(device, OBJECT_DEVICE);
}

cl_int CL_API_CALL clReleaseDevice(cl_device_id device)
{
    API_CALL(device);
    return is_root(device) ? CL_SUCCESS : api_release(device, OBJECT_DEVICE);
}

/* The device's clock is the host's. */
static cl_int read_clock(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
    if (!object_is(device, OBJECT_DEVICE))
        return api_invalid(OBJECT_DEVICE, "device");
    if (!device_timestamp || !host_timestamp)
        return fail(CL_INVALID_VALUE, "%s is NULL", host_timestamp ? "device_timestamp" : "host_timestamp");
    cl_ulong now_ns = os_now_ns();
    *device_timestamp = now_ns;
    *host_timestamp = now_ns;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
    API_CALL(device);
    return read_clock(device, device_timestamp, host_timestamp);
}

cl_int CL_API_CALL clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    API_CALL(device);
    return read_clock(device, host_timestamp, host_timestamp);
}
