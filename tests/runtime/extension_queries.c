/* The extensions that consist of queries, or of another name for a call. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "client.h"

static cl_uint number(cl_device_info name)
{
    cl_uint value = 0;
    SUCCEEDS(clGetDeviceInfo(device, name, sizeof value, &value, NULL));
    return value;
}

static void attributes(void)
{
    CHECK(number(CL_DEVICE_NUM_SLICES_INTEL) * number(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL) *
              number(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL) * number(CL_DEVICE_NUM_THREADS_PER_EU_INTEL) ==
          number(CL_DEVICE_MAX_COMPUTE_UNITS));
    CHECK(number(CL_DEVICE_IP_VERSION_INTEL) == 0 && number(CL_DEVICE_ID_INTEL) == 0);
}

static void versions(void)
{
    CHECK(number(CL_DEVICE_NUMERIC_VERSION_KHR) == CL_MAKE_VERSION(3, 1, 0));
    CHECK(number(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT) == CL_MAKE_VERSION(1, 0, 0));
    char text[4096];
    cl_name_version listed[100];
    size_t size;
    SUCCEEDS(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof text, text, NULL));
    SUCCEEDS(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR, sizeof listed, listed, &size));
    size_t count = 0;
    for (char *rest, *name = strtok_r(text, " ", &rest); name; name = strtok_r(NULL, " ", &rest), count++)
        CHECK(strcmp(name, listed[count].name) == 0 && listed[count].version);
    CHECK(count == size / sizeof *listed);
}

static void identities(void)
{
    cl_uchar of_device[2][CL_UUID_SIZE_KHR];
    cl_uchar of_driver[CL_UUID_SIZE_KHR];
    cl_device_id part;
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    SUCCEEDS(clCreateSubDevices(device, counts, 1, &part, NULL));
    SUCCEEDS(clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, CL_UUID_SIZE_KHR, of_device[0], NULL));
    SUCCEEDS(clGetDeviceInfo(part, CL_DEVICE_UUID_KHR, CL_UUID_SIZE_KHR, of_device[1], NULL));
    SUCCEEDS(clGetDeviceInfo(device, CL_DRIVER_UUID_KHR, CL_UUID_SIZE_KHR, of_driver, NULL));
    CHECK(memcmp(of_device[0], of_device[1], CL_UUID_SIZE_KHR) == 0);
    CHECK(memcmp(of_device[0], of_driver, CL_UUID_SIZE_KHR) != 0);
    CHECK(number(CL_DEVICE_LUID_VALID_KHR) == CL_FALSE);
}

static bool lists_name(cl_device_info query, const char *name)
{
    const char *names[100];
    size_t size;
    SUCCEEDS(clGetDeviceInfo(device, query, sizeof names, (void *)names, &size));
    for (size_t i = 0; i < size / sizeof *names; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static void spirv(void)
{
    CHECK(lists_name(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR, "OpenCL.std"));
    CHECK(lists_name(CL_DEVICE_SPIRV_EXTENSIONS_KHR, "SPV_KHR_linkonce_odr"));
    cl_uint capabilities[200];
    size_t size;
    SUCCEEDS(clGetDeviceInfo(device, CL_DEVICE_SPIRV_CAPABILITIES_KHR, sizeof capabilities, capabilities, &size));
    unsigned found = 0;
    for (size_t i = 0; i < size / sizeof *capabilities; i++) {
        CHECK(capabilities[i] != SpvCapabilityShader);
        found += capabilities[i] == SpvCapabilityKernel || capabilities[i] == SpvCapabilityGroupNonUniformArithmetic;
    }
    CHECK(found == 2);
}

static void required_sub_group_size(void)
{
    cl_kernel kernel = kernel_from("__attribute__((intel_reqd_sub_group_size(32))) kernel void k(void) {}");
    size_t size;
    cl_ulong spilled;
    SUCCEEDS(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, NULL, sizeof size,
                                     &size, NULL));
    SUCCEEDS(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_SPILL_MEM_SIZE_INTEL, sizeof spilled, &spilled, NULL));
    CHECK(size == 32 && spilled == 0);
}

static void queue_with_properties(void)
{
    cl_queue_properties_khr wanted[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue made = EXTENSION(clCreateCommandQueueWithPropertiesKHR)(context, device, wanted, &error);
    cl_command_queue_properties flags;
    SUCCEEDS(clGetCommandQueueInfo(made, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    CHECK(flags == CL_QUEUE_PROFILING_ENABLE);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"attributes", attributes},
        {"versions", versions},
        {"identities", identities},
        {"spirv", spirv},
        {"required_sub_group_size", required_sub_group_size},
        {"queue_with_properties", queue_with_properties},
        {0},
    };
    return run_case(argc, argv, cases);
}
