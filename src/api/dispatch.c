/* The two ways in which an application reaches an entry point: the ICD loader's table, and by name. */
#include "api/dispatch.h"

#include <string.h>

#include "api/call.h"
#include "api/fpga_entry.h"
#include "api/host_pipe.h"
#include "api/platform.h"
#include "api/repeats.h"
#include "runtime/check/check.h"
#include "runtime/check/report.h"

#include <CL/cl_icd.h>

#define SLOT(name) .name = name

static const struct {
    cl_icd_dispatch up_to_3_0;
    __typeof__(clGetKernelSuggestedLocalWorkSize) *suggested_local_work_size;
} table = {
    {
        SLOT(clGetPlatformIDs),
        SLOT(clGetPlatformInfo),
        SLOT(clGetDeviceIDs),
        SLOT(clGetDeviceInfo),
        SLOT(clCreateContext),
        SLOT(clCreateContextFromType),
        SLOT(clRetainContext),
        SLOT(clReleaseContext),
        SLOT(clGetContextInfo),
        SLOT(clCreateCommandQueue),
        SLOT(clRetainCommandQueue),
        SLOT(clReleaseCommandQueue),
        SLOT(clGetCommandQueueInfo),
        SLOT(clSetCommandQueueProperty),
        SLOT(clCreateBuffer),
        SLOT(clCreateImage2D),
        SLOT(clCreateImage3D),
        SLOT(clRetainMemObject),
        SLOT(clReleaseMemObject),
        SLOT(clGetSupportedImageFormats),
        SLOT(clGetMemObjectInfo),
        SLOT(clGetImageInfo),
        SLOT(clCreateSampler),
        SLOT(clRetainSampler),
        SLOT(clReleaseSampler),
        SLOT(clGetSamplerInfo),
        SLOT(clCreateProgramWithSource),
        SLOT(clCreateProgramWithBinary),
        SLOT(clRetainProgram),
        SLOT(clReleaseProgram),
        SLOT(clBuildProgram),
        SLOT(clUnloadCompiler),
        SLOT(clGetProgramInfo),
        SLOT(clGetProgramBuildInfo),
        SLOT(clCreateKernel),
        SLOT(clCreateKernelsInProgram),
        SLOT(clRetainKernel),
        SLOT(clReleaseKernel),
        SLOT(clSetKernelArg),
        SLOT(clGetKernelInfo),
        SLOT(clGetKernelWorkGroupInfo),
        SLOT(clWaitForEvents),
        SLOT(clGetEventInfo),
        SLOT(clRetainEvent),
        SLOT(clReleaseEvent),
        SLOT(clGetEventProfilingInfo),
        SLOT(clFlush),
        SLOT(clFinish),
        SLOT(clEnqueueReadBuffer),
        SLOT(clEnqueueWriteBuffer),
        SLOT(clEnqueueCopyBuffer),
        SLOT(clEnqueueReadImage),
        SLOT(clEnqueueWriteImage),
        SLOT(clEnqueueCopyImage),
        SLOT(clEnqueueCopyImageToBuffer),
        SLOT(clEnqueueCopyBufferToImage),
        SLOT(clEnqueueMapBuffer),
        SLOT(clEnqueueMapImage),
        SLOT(clEnqueueUnmapMemObject),
        SLOT(clEnqueueNDRangeKernel),
        SLOT(clEnqueueTask),
        SLOT(clEnqueueNativeKernel),
        SLOT(clEnqueueMarker),
        SLOT(clEnqueueWaitForEvents),
        SLOT(clEnqueueBarrier),
        SLOT(clGetExtensionFunctionAddress),
        SLOT(clSetEventCallback),
        SLOT(clCreateSubBuffer),
        SLOT(clSetMemObjectDestructorCallback),
        SLOT(clCreateUserEvent),
        SLOT(clSetUserEventStatus),
        SLOT(clEnqueueReadBufferRect),
        SLOT(clEnqueueWriteBufferRect),
        SLOT(clEnqueueCopyBufferRect),
        SLOT(clCreateSubDevices),
        SLOT(clRetainDevice),
        SLOT(clReleaseDevice),
        SLOT(clCreateImage),
        SLOT(clCreateProgramWithBuiltInKernels),
        SLOT(clCompileProgram),
        SLOT(clLinkProgram),
        SLOT(clUnloadPlatformCompiler),
        SLOT(clGetKernelArgInfo),
        SLOT(clEnqueueFillBuffer),
        SLOT(clEnqueueFillImage),
        SLOT(clEnqueueMigrateMemObjects),
        SLOT(clEnqueueMarkerWithWaitList),
        SLOT(clEnqueueBarrierWithWaitList),
        SLOT(clGetExtensionFunctionAddressForPlatform),
        SLOT(clCreateCommandQueueWithProperties),
        SLOT(clCreatePipe),
        SLOT(clGetPipeInfo),
        SLOT(clSVMAlloc),
        SLOT(clSVMFree),
        SLOT(clEnqueueSVMFree),
        SLOT(clEnqueueSVMMemcpy),
        SLOT(clEnqueueSVMMemFill),
        SLOT(clEnqueueSVMMap),
        SLOT(clEnqueueSVMUnmap),
        SLOT(clCreateSamplerWithProperties),
        SLOT(clSetKernelArgSVMPointer),
        SLOT(clSetKernelExecInfo),
        SLOT(clCloneKernel),
        SLOT(clCreateProgramWithIL),
        SLOT(clEnqueueSVMMigrateMem),
        SLOT(clGetDeviceAndHostTimer),
        SLOT(clGetHostTimer),
        SLOT(clGetKernelSubGroupInfo),
        SLOT(clSetDefaultDeviceCommandQueue),
        SLOT(clSetProgramReleaseCallback),
        SLOT(clSetProgramSpecializationConstant),
        SLOT(clCreateBufferWithProperties),
        SLOT(clCreateImageWithProperties),
        SLOT(clSetContextDestructorCallback),
        .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
        SLOT(clCreateFromGLBuffer),
        .clCreateFromGLRenderbuffer = clCreateFromGLBuffer,
        SLOT(clCreateFromGLTexture),
        .clCreateFromGLTexture2D = clCreateFromGLTexture,
        .clCreateFromGLTexture3D = clCreateFromGLTexture,
        SLOT(clEnqueueAcquireGLObjects),
        .clEnqueueReleaseGLObjects = clEnqueueAcquireGLObjects,
        SLOT(clGetGLObjectInfo),
        SLOT(clGetGLTextureInfo),
        SLOT(clGetGLContextInfoKHR),
        SLOT(clCreateEventFromGLsyncKHR),
        SLOT(clCreateFromEGLImageKHR),
        SLOT(clEnqueueAcquireEGLObjectsKHR),
        .clEnqueueReleaseEGLObjectsKHR = clEnqueueAcquireEGLObjectsKHR,
        SLOT(clCreateEventFromEGLSyncKHR),
        SLOT(clCreateSubDevicesEXT),
        .clRetainDeviceEXT = clRetainDevice,
        .clReleaseDeviceEXT = clReleaseDevice,
    },
    clGetKernelSuggestedLocalWorkSize,
};

const void *const dispatch_table = &table;

#define NAMED(name) {#name, (void *)name}

static fpga_entry_lookup find_for_fpga_entry;

static const struct {
    const char *name;
    void *function;
} extension_functions[] = {
    NAMED(clCommandBarrierWithWaitListKHR),
    NAMED(clCommandCopyBufferKHR),
    NAMED(clCommandCopyBufferRectKHR),
    NAMED(clCommandCopyBufferToImageKHR),
    NAMED(clCommandCopyImageKHR),
    NAMED(clCommandCopyImageToBufferKHR),
    NAMED(clCommandFillBufferKHR),
    NAMED(clCommandFillImageKHR),
    NAMED(clCommandNDRangeKernelKHR),
    NAMED(clCommandSVMMemFillKHR),
    NAMED(clCommandSVMMemcpyKHR),
    NAMED(clCreateBufferWithPropertiesINTEL),
    NAMED(clCreateCommandBufferKHR),
    NAMED(clDeviceMemAllocINTEL),
    NAMED(clEnqueueCommandBufferKHR),
    NAMED(clEnqueueMemAdviseINTEL),
    NAMED(clEnqueueMemFillINTEL),
    NAMED(clEnqueueMemcpyINTEL),
    NAMED(clEnqueueMemsetINTEL),
    NAMED(clEnqueueMigrateMemINTEL),
    NAMED(clEnqueueReadGlobalVariableINTEL),
    NAMED(clEnqueueReadHostPipeINTEL),
    NAMED(clEnqueueWriteGlobalVariableINTEL),
    NAMED(clEnqueueWriteHostPipeINTEL),
    NAMED(clFinalizeCommandBufferKHR),
    NAMED(clGetCommandBufferInfoKHR),
    NAMED(clGetDeviceGlobalVariablePointerINTEL),
    NAMED(clGetKernelMaxConcurrentWorkGroupCountINTEL),
    NAMED(clGetMemAllocInfoINTEL),
    NAMED(clGetMutableCommandInfoKHR),
    NAMED(clGetPlatformInfo),
    NAMED(clHostMemAllocINTEL),
    NAMED(clIcdGetPlatformIDsKHR),
    NAMED(clMapHostPipeIntelFPGA),
    NAMED(clMemBlockingFreeINTEL),
    NAMED(clMemFreeINTEL),
    NAMED(clReadPipeIntelFPGA),
    NAMED(clReleaseCommandBufferKHR),
    NAMED(clRetainCommandBufferKHR),
    NAMED(clSetKernelArgDevicePointerEXT),
    NAMED(clSetKernelArgMemPointerINTEL),
    NAMED(clSharedMemAllocINTEL),
    NAMED(clUnmapHostPipeIntelFPGA),
    NAMED(clUpdateMutableCommandsKHR),
    NAMED(clWritePipeIntelFPGA),
    {"clCreateCommandQueueWithPropertiesKHR", (void *)clCreateCommandQueueWithProperties},
    {"clCreateProgramWithILKHR", (void *)clCreateProgramWithIL},
    {"clGetKernelSubGroupInfoKHR", (void *)clGetKernelSubGroupInfo},
    {"clGetKernelSuggestedLocalWorkSizeKHR", (void *)clGetKernelSuggestedLocalWorkSize},
    {FPGA_ENTRY_LOOKUP, (void *)find_for_fpga_entry},
    /* Only for the pytest plug-in. */
    {"weftclCheckActivity", (void *)check_activity},
    {"weftclTakeFinding", (void *)report_take},
};

static void *find_function(const char *name)
{
    for (size_t i = 0; name && i < ARRAY_LEN(extension_functions); i++) {
        if (strcmp(name, extension_functions[i].name) == 0)
            return extension_functions[i].function;
    }
    return NULL;
}

static void *find_for_fpga_entry(const char *name, const void *caller)
{
    static _Thread_local struct lookup last;
    void *function = find_function(name);
    if (function == (void *)clIcdGetPlatformIDsKHR)
        function = (void *)platform_list_fpga;
    return repeats_filter(&last, name, function, caller);
}

ICD_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    static _Thread_local struct lookup last;
    return repeats_filter(&last, func_name, find_function(func_name), __builtin_return_address(0));
}

void *CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return object_is(platform, OBJECT_PLATFORM) ? find_function(func_name) : NULL;
}
