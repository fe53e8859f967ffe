/* debuggee SOURCE OPTIONS runs scale(0..7, 7). gdb loads it much faster than it does Python. */
#include <CL/cl.h>

int main(int argc, char **argv)
{
    cl_int values[] = {0, 1, 2, 3, 4, 5, 6, 7};
    cl_platform_id platform;
    cl_device_id device;
    if (argc != 3 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&argv[1], NULL, NULL);
    clBuildProgram(program, 0, NULL, argv[2], NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "scale", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof values, values, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){7});
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){8}, NULL, 0, NULL, NULL);
    clFinish(queue);
    return values[3] != 21;
}
