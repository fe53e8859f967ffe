/* The ICD loader, opened at run time: the tool must start on a machine that has none, to say so. */
#ifndef WEFTCL_TOOL_LOADER_H
#define WEFTCL_TOOL_LOADER_H

#include <stdbool.h>

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>

#define LOADER_FUNCTIONS(X)               \
    X(clBuildProgram)                     \
    X(clCreateBuffer)                     \
    X(clCreateCommandQueueWithProperties) \
    X(clCreateContext)                    \
    X(clCreateImage)                      \
    X(clCreateKernel)                     \
    X(clCreateProgramWithSource)          \
    X(clEnqueueNDRangeKernel)             \
    X(clEnqueueReadBuffer)                \
    X(clEnqueueWriteBuffer)               \
    X(clGetDeviceIDs)                     \
    X(clGetDeviceInfo)                    \
    X(clGetExtensionFunctionAddress)      \
    X(clGetKernelInfo)                    \
    X(clGetKernelSubGroupInfo)            \
    X(clGetPlatformIDs)                   \
    X(clGetProgramBuildInfo)              \
    X(clSetKernelArg)

struct loader {
    const char *path;
    /* The machine has no loader, so this is the one that the install brings along. */
    bool bundled;
#define DECLARE_FUNCTION(name) __typeof__(name) *(name);
    LOADER_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
};

extern struct loader loader;

/* The variables that make ocl-icd and the Khronos loader load a library without any .icd file. Ends with NULL. */
extern const char *const loader_selectors[];

/* Opens WEFTCL_LOADER, or else the prefix's, the system's or the bundled loader. Returns the cause of a failure. */
const char *loader_open(void);

/*
 * Finds the `preferred` library's CPU or FPGA platform, or else any other of weftcl. Returns its library's real path,
 * or NULL.
 */
const char *loader_weftcl(const char *preferred, bool wants_fpga, cl_platform_id *platform);

#endif
