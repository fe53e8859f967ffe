/* Runs a small job again and again, and fails its first allocation, then its second, and so on. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "client.h"

static _Thread_local long until_failure;

/* A sanitizer has its own allocator, and the test is skipped there. */
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static bool must_fail(void)
{
    bool fails = until_failure && --until_failure == 0;
    if (fails)
        errno = ENOMEM;
    return fails;
}

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    return must_fail() ? NULL : __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t nmemb, size_t size)
{
    return must_fail() ? NULL : __libc_calloc(nmemb, size);
}

__attribute__((visibility("default"))) void *realloc(void *ptr, size_t size)
{
    return must_fail() ? NULL : __libc_realloc(ptr, size);
}
#endif

static void CL_CALLBACK do_nothing(cl_event event, cl_int status, void *user_data)
{
    (void)event, (void)status, (void)user_data;
}

static void use_kernel(cl_command_queue on, cl_kernel kernel, cl_mem buffer)
{
    cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &on, NULL, &error);
    cl_mutable_command_khr launch;
    cl_event event = NULL;
    int value = 0;
    if (!error)
        error = clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    if (!error)
        error = EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
                                                     NULL, &launch);
    if (!error)
        error = EXTENSION(clFinalizeCommandBufferKHR)(commands);
    if (!error)
        error = EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, &event);
    if (!error)
        error = clSetEventCallback(event, CL_COMPLETE, do_nothing, NULL);
    if (!error)
        error = clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, sizeof value, &value, 1, &event, NULL);
    CHECK(error || value == 42);
    SUCCEEDS(clFinish(on));
    clReleaseEvent(event);
    EXTENSION(clReleaseCommandBufferKHR)(commands);
}

static void run_job(void)
{
    const char *source = "kernel void k(global int *a) { *a = 42; }";
    cl_context own = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    cl_command_queue on = error ? NULL : clCreateCommandQueue(own, device, 0, &error);
    cl_mem buffer = error ? NULL : clCreateBuffer(own, 0, sizeof(int), NULL, &error);
    cl_program program = error ? NULL : clCreateProgramWithSource(own, 1, &source, NULL, &error);
    if (!error)
        error = clBuildProgram(program, 0, NULL, "-DUNUSED=1", NULL, NULL);
    cl_kernel kernel = error ? NULL : clCreateKernel(program, "k", &error);
    if (!error)
        use_kernel(on, kernel, buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(on);
    clReleaseContext(own);
}

int main(void)
{
    open_client();
    run_job();
    SUCCEEDS(error);

    int refusals = 0;
    for (long victim = 1; !until_failure; victim++) {
        until_failure = victim;
        run_job();
        CHECK(!error || error == CL_OUT_OF_HOST_MEMORY || error == CL_OUT_OF_RESOURCES ||
              error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_BUILD_PROGRAM_FAILURE);
        refusals += error != CL_SUCCESS;
    }
    until_failure = 0;
    SUCCEEDS(error);
    printf("%d\n", refusals);
    return 0;
}
