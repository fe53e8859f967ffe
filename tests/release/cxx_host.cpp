// A C++ program that uses its own libstdc++ before and after it runs enough work-groups to start oneTBB.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <CL/cl.h>

static cl_device_id find_device(cl_uint &platform_count)
{
    cl_platform_id platforms[8];
    clGetPlatformIDs(8, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, nullptr) == CL_SUCCESS)
            return device;
    }
    throw std::runtime_error("no device");
}

int main()
try {
    cl_uint platform_count = 0;
    cl_device_id device = find_device(platform_count);
    std::vector<int> values(1 << 24);
    size_t count = values.size(), size = count * sizeof(int);
    const char *source = "kernel void k(global int *out) { out[get_global_id(0)] = get_global_id(0); }";

    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, size, nullptr, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    // oneTBB is loaded in the background, so one launch may be over before it is used.
    for (int launch = 0; launch < 100; launch++)
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr);

    for (size_t i = 0; i < count; i++) {
        if (values[i] != static_cast<int>(i))
            throw std::runtime_error("wrong value at " + std::to_string(i));
    }
    std::printf("%u platforms, right results\n", platform_count);
} catch (const std::exception &error) {
    std::puts(error.what());
}
