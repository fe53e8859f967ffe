/* Loads the library named on the command line, with no ICD loader, and unloads it while a command is running. */
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int stage;

static void await_stage(int wanted)
{
    while (stage != wanted)
        usleep(1000);
}

static void CL_CALLBACK outlast_unloading(void *unused)
{
    (void)unused;
    stage++;
    await_stage(2);
}

static void CL_CALLBACK finish(void *unused)
{
    (void)unused;
    stage++;
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library)
        return 1;
    cl_platform_id platform;
    ((clIcdGetPlatformIDsKHR_fn)dlsym(library, "clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
    const cl_icd_dispatch *api = *(const cl_icd_dispatch **)platform;

    cl_device_id device;
    api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    cl_context context = api->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = api->clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    api->clEnqueueNativeKernel(queue, outlast_unloading, NULL, 0, 0, NULL, NULL, 0, NULL, NULL);
    api->clEnqueueNativeKernel(queue, finish, NULL, 0, 0, NULL, NULL, 0, NULL, NULL);

    await_stage(1);
    dlclose(library);
    stage++;
    await_stage(3);
    puts("passed");
    return 0;
}
