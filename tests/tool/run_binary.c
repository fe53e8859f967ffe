/* Runs the kernel `k(global float *)` of a program binary and prints its output. Python is too slow under qemu. */
#include <stdio.h>
#include <stdlib.h>

#include <CL/cl.h>

#include "os/file.h"

int main(int argc, char **argv)
{
    size_t size, count = 64;
    unsigned char *binary = argc == 2 ? (unsigned char *)os_file_read(argv[1], &size) : NULL;
    cl_device_id device;
    if (!binary || clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL))
        return EXIT_FAILURE;

    float out[64];
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof out, NULL, NULL);
    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    /* A failure above leaves a null handle, which these refuse. */
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    if (clSetKernelArg(kernel, 0, sizeof buffer, &buffer) ||
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL) ||
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL))
        return EXIT_FAILURE;
    for (size_t i = 0; i < count; i++)
        printf("%g\n", out[i]);
    return EXIT_SUCCESS;
}
