/* cl_intel_fpga_host_pipe, which Khronos' headers lack. */
#ifndef WEFTCL_API_HOST_PIPE_H
#define WEFTCL_API_HOST_PIPE_H

#include "runtime/opencl.h"

#define HOST_PIPE_EXTENSION "cl_intel_fpga_host_pipe"

enum {
    CL_KERNEL_ARG_HOST_ACCESSIBLE_PIPE_INTEL = 0x4210,
    CL_DEVICE_MAX_HOST_READ_PIPES_INTEL = 0x4211,
    CL_DEVICE_MAX_HOST_WRITE_PIPES_INTEL = 0x4212,
    CL_PIPE_FULL = -1111,
    CL_PIPE_EMPTY = -1112,
};

cl_int CL_API_CALL clReadPipeIntelFPGA(cl_mem pipe, void *ptr);
cl_int CL_API_CALL clWritePipeIntelFPGA(cl_mem pipe, const void *ptr);
void *CL_API_CALL clMapHostPipeIntelFPGA(cl_mem pipe, cl_map_flags map_flags, size_t requested_size,
                                         size_t *mapped_size, cl_int *errcode_ret);
cl_int CL_API_CALL clUnmapHostPipeIntelFPGA(cl_mem pipe, void *mapped_ptr, size_t size_to_unmap, size_t *unmapped_size);

#endif
