/* Another vendor's driver: a platform with no device. */
#include <string.h>

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *needed)
{
    const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 other";
    if (needed)
        *needed = strlen(text) + 1;
    if (value)
        strncpy(value, text, size);
    return platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                         cl_uint *count)
{
    if (count)
        *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

static cl_int platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    static cl_icd_dispatch dispatch = {.clGetPlatformInfo = platform_info, .clGetDeviceIDs = device_ids};
    static cl_icd_dispatch *platform = &dispatch;
    if (room)
        *platforms = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (!strcmp(name, "clIcdGetPlatformIDsKHR"))
        return (void *)platform_ids;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)platform_info : NULL;
}
