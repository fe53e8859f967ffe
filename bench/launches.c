/*
 * What a small job costs. `launches STEPS` stops after finding the device (1), after a first checked launch (2), or
 * after timing many (3). The last two print JSON lines like those of probe.py.
 */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ITEMS = 64, REPEATS = 10000 };

static void expect_success(cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "launches: OpenCL error %d\n", status);
    exit(EXIT_FAILURE);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void launch(cl_command_queue queue, cl_kernel kernel, int batches, int batch_size)
{
    for (int batch = 0; batch < batches; batch++) {
        for (int i = 0; i < batch_size; i++)
            expect_success(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
        expect_success(clFinish(queue));
    }
}

static cl_kernel build_kernel(cl_context context)
{
    const char *source = "kernel void count(global uint *counts) { counts[get_global_id(0)]++; }";
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    expect_success(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "count", &status);
    expect_success(status);
    return kernel;
}

/* getrusage() would count what the parent had before the exec. */
static void print_peak_memory(void)
{
    static const char field[] = "VmHWM:";
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            printf("[\"memory\", \"peak with a cached kernel\", %ld]\n", 1024 * strtol(line + strlen(field), NULL, 10));
    if (status)
        fclose(status);
}

int main(int argc, char **argv)
{
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 3;
    cl_platform_id platform;
    cl_device_id device;
    expect_success(clGetPlatformIDs(1, &platform, NULL));
    expect_success(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    if (steps == 1)
        return EXIT_SUCCESS;

    cl_uint counts[ITEMS] = {0};
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_kernel kernel = build_kernel(context);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counts, counts, NULL);
    expect_success(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    launch(queue, kernel, 1, 1);
    if (steps == 3) {
        double start = now();
        launch(queue, kernel, REPEATS, 1);
        double middle = now();
        launch(queue, kernel, 1, REPEATS);
        printf("[\"launches\", \"queued\", %g]\n", (now() - middle) / REPEATS);
        printf("[\"launches\", \"launch and wait\", %g]\n", (middle - start) / REPEATS);
    }
    expect_success(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL));
    for (int i = 0; i < ITEMS; i++)
        if (counts[i] != (steps == 3 ? 1 + 2 * REPEATS : 1))
            return EXIT_FAILURE;
    if (steps == 2)
        print_peak_memory();
    return EXIT_SUCCESS;
}
