/*
 * Kernels become hot while several threads launch them, and programs are released while they are being compiled again.
 * The sanitizers judge most of it. Two new files in WEFTCL_CACHE_DIR show that a compile has begun and ended.
 */
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "client.h"

enum { ITEMS = 1024, STEPS = 2000, THREADS = 3, OPEN_FOLDERS = 8, LAUNCHES_WHEN_HOT = 30, RELEASED_PROGRAMS = 6 };

static atomic_bool should_stop;
static atomic_uint steps = STEPS, launches;
static int file_count;

static int count_file(const char *path, const struct stat *status, int kind)
{
    (void)path, (void)status;
    if (kind == FTW_F)
        file_count++;
    return 0;
}

static int cached_files(void)
{
    file_count = 0;
    ftw(getenv("WEFTCL_CACHE_DIR"), count_file, OPEN_FOLDERS);
    return file_count;
}

static cl_kernel kernel_that_adds(unsigned addend)
{
    char source[256];
    snprintf(source, sizeof source,
             "kernel void k(global uint *out, uint steps) { uint x = get_global_id(0);"
             "for (uint i = 0; i < steps; i++) x = (x ^ x >> 7) * 33 + %u; out[get_global_id(0)] = x; }",
             addend);
    return kernel_from(source);
}

static void launch_and_check(cl_command_queue on, cl_kernel kernel, unsigned addend)
{
    cl_uint count = steps, out[ITEMS];
    cl_mem buffer = zeroed_buffer(sizeof out);
    SUCCEEDS(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    SUCCEEDS(clSetKernelArg(kernel, 1, sizeof count, &count));
    SUCCEEDS(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){ITEMS}, NULL, NO_EVENTS));
    SUCCEEDS(clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, sizeof out, out, NO_EVENTS));
    SUCCEEDS(clReleaseMemObject(buffer));
    cl_uint item = launches++ % ITEMS, expected = item;
    for (cl_uint i = 0; i < count; i++)
        expected = (expected ^ expected >> 7) * 33 + addend;
    CHECK(out[item] == expected);
}

static void *keep_launching(void *kernel)
{
    cl_command_queue own = queue_with(0);
    while (!should_stop)
        launch_and_check(own, kernel, 0);
    SUCCEEDS(clReleaseKernel(kernel));
    SUCCEEDS(clReleaseCommandQueue(own));
    return NULL;
}

static void launch_until_compiled_again(cl_kernel kernel)
{
    for (int before = cached_files(); cached_files() < before + 2;)
        launch_and_check(queue, kernel, 0);
    for (int i = 0; i < LAUNCHES_WHEN_HOT; i++)
        launch_and_check(queue, kernel, 0);
}

static void launched_by_threads(void)
{
    cl_kernel kernel = kernel_that_adds(0);
    launch_and_check(queue, kernel, 0);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, keep_launching, clCloneKernel(kernel, NULL)) == 0);
    launch_until_compiled_again(kernel);
    /* The hot variant was made for the old value. */
    steps++;
    for (int i = 0; i < LAUNCHES_WHEN_HOT; i++)
        launch_and_check(queue, kernel, 0);
    should_stop = true;
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    SUCCEEDS(clReleaseKernel(kernel));
}

/* Each program lives twice as long as the one before, so that some end before, during and after their compile. */
static void released_meanwhile(void)
{
    for (unsigned addend = 1; addend <= RELEASED_PROGRAMS; addend++) {
        cl_kernel kernel = kernel_that_adds(addend);
        for (unsigned i = 0; i < 4U << addend; i++)
            launch_and_check(queue, kernel, addend);
        SUCCEEDS(clReleaseKernel(kernel));
    }
    launched_by_threads();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"launched_by_threads", launched_by_threads}, {"released_meanwhile", released_meanwhile}, {0}};
    return run_case(argc, argv, cases);
}
