/* The runtime lives in someone else's process, and must leave it as it found it. */
#include <dirent.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "os/arch/arch.h"

enum { ITEMS = 1 << 14 };

static const char slow_source[] = "kernel void slow(global uint *a) {"
                                  "    uint v = get_global_id(0);"
                                  "    for (int i = 0; i < 2000; i++) v = v * v + i;"
                                  "    a[get_global_id(0)] = v; }";

static cl_mem enqueue_slow_launches(int count)
{
    cl_kernel kernel = kernel_from(slow_source);
    cl_mem buffer = zeroed_buffer(ITEMS * sizeof(cl_uint));
    SUCCEEDS(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    while (count--)
        SUCCEEDS(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, NO_EVENTS));
    SUCCEEDS(clFlush(queue));
    return buffer;
}

static void CL_CALLBACK raise_flag(cl_event event, cl_int status, void *flag)
{
    (void)event, (void)status;
    *(atomic_int *)flag = 1;
}

/* Nobody waits in the runtime, so that its own threads must do the work. */
static void compute(void)
{
    cl_mem buffer = enqueue_slow_launches(8);
    cl_uint value;
    cl_event event;
    atomic_int done = 0;
    SUCCEEDS(clEnqueueReadBuffer(queue, buffer, CL_FALSE, (ITEMS - 1) * sizeof value, sizeof value, &value, 0, NULL,
                                 &event));
    SUCCEEDS(clSetEventCallback(event, CL_COMPLETE, raise_flag, &done));
    await_value(&done, 1);
    cl_uint expected = ITEMS - 1;
    for (cl_uint i = 0; i < 2000; i++)
        expected = expected * expected + i;
    CHECK(value == expected);
}

static int for_other_threads(void (*visit)(pid_t thread))
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && thread != getpid()) {
            count++;
            if (visit)
                visit(thread);
        }
    }
    closedir(tasks);
    return count;
}

static bool has_mapped(const char *name)
{
    char line[4096];
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        found |= strstr(line, name) != NULL;
    fclose(maps);
    return found;
}

static void starts_lazily(void)
{
    int value;
    SUCCEEDS(clEnqueueReadBuffer(queue, zeroed_buffer(64), CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
    SUCCEEDS(clFinish(queue));
    CHECK(for_other_threads(NULL) == 0 && !has_mapped("tbb.so.12"));
    while (!has_mapped("tbb.so.12"))
        compute();
}

static long context_switches_and_microseconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw + (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

static void goes_idle(void)
{
    compute();
    for (int attempt = 0;; attempt++) {
        CHECK(attempt < 100);
        long before = context_switches_and_microseconds();
        usleep(200000);
        if (context_switches_and_microseconds() - before < 500)
            return;
    }
}

static void child_computes(void)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(200);
        SUCCEEDS(clFinish(queue));
        compute();
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(void)
{
    child_computes();
    compute();
    child_computes();
    enqueue_slow_launches(20);
    child_computes();
    compute();
}

static void exits_while_busy(void)
{
    enqueue_slow_launches(10000);
    usleep((useconds_t)(getpid() % 5 * 2000));
}

static void ignore_signal(int number)
{
    (void)number;
}

static void keeps_signals(void)
{
    struct sigaction before[NSIG] = {0};
    signal(SIGTERM, ignore_signal);
    signal(SIGCHLD, SIG_IGN);
    for (int number = 1; number < SIGRTMIN - 2; number++)
        sigaction(number, NULL, &before[number]);
    compute();
    for (int number = 1; number < SIGRTMIN - 2; number++) {
        struct sigaction after;
        CHECK(sigaction(number, NULL, &after) == 0 && after.sa_handler == before[number].sa_handler);
    }

    /* If a thread of the runtime took this signal, the process would end. */
    sigset_t awaited;
    sigset_t previous;
    int received;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    CHECK(pthread_sigmask(SIG_BLOCK, &awaited, &previous) == 0 && !sigismember(&previous, SIGINT));
    kill(getpid(), SIGUSR1);
    CHECK(sigwait(&awaited, &received) == 0 && received == SIGUSR1);
}

static unsigned float_mode_without_flags(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    unsigned mode = float_mode_enter(false);
    float_mode_leave(mode);
    return mode;
}

static void keeps_float_mode(void)
{
    enum { COUNT = 1 << 18 };
    static cl_uint bits[COUNT];
    cl_kernel kernel = kernel_from("kernel void k(global float *a) { size_t i = get_global_id(0);"
                                   "    a[i] = i % 2 ? a[i] + 0x1p-149f : 1 / a[i] > 0 ? (a[i] + 1) + 0x1p-30f : 0; }");
    /* Flushing denormals, upwards, and trapping on a division by zero if the CPU can. */
    float_mode_enter(true);
    CHECK(fesetround(FE_UPWARD) == 0);
    feenableexcept(FE_DIVBYZERO);
    unsigned mode = float_mode_without_flags();
    for (int round = 0; round < 4; round++) {
        size_t size = round < 2 ? COUNT : 2;
        cl_mem buffer = zeroed_buffer(sizeof bits);
        SUCCEEDS(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        SUCCEEDS(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, NO_EVENTS));
        SUCCEEDS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof bits, bits, NO_EVENTS));
        CHECK(!fetestexcept(FE_DIVBYZERO) && float_mode_without_flags() == mode);
        for (size_t i = 0; i < size; i++)
            CHECK(bits[i] == (i % 2 ? 1 : 0x3f800000));
    }
}

static void keeps_descriptors_and_locale(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && setlocale(LC_ALL, "C.UTF-8"));
    char unique[100];
    snprintf(unique, sizeof unique, "kernel void k(global int *a) { *a = %d; }", getpid());
    kernel_from(unique);
    compute();
    CHECK(strcmp(setlocale(LC_ALL, NULL), "C.UTF-8") == 0);

    /* The compiler, which is still running, must not hold the pipe open. */
    char byte;
    CHECK(fcntl(ends[1], F_GETFD) == 0 && close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0);
}

static cpu_set_t allowed;
static int pinned_threads;

static void check_cpus(pid_t thread)
{
    cpu_set_t cpus;
    cpu_set_t common;
    if (sched_getaffinity(thread, sizeof cpus, &cpus) != 0)
        return;
    CPU_AND(&common, &cpus, &allowed);
    CHECK(CPU_EQUAL(&common, &cpus));
    pinned_threads += CPU_COUNT(&cpus) == 1;
}

static void reports_affinity(void)
{
    cpu_set_t after;
    cl_uint units;
    sched_getaffinity(0, sizeof allowed, &allowed);
    compute();
    sched_getaffinity(0, sizeof after, &after);
    CHECK(CPU_EQUAL(&allowed, &after) && for_other_threads(check_cpus) > 0);
    SUCCEEDS(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    printf("%u %d\n", units, pinned_threads);
}

static void *compute_in_thread(void *unused)
{
    compute();
    return unused;
}

static void many_threads(void)
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        CHECK(pthread_create(&threads[i], NULL, compute_in_thread, NULL) == 0);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

/* Each group waits for the other, so the launch ends only if two threads run it at once. */
static cl_event enqueue_meeting(void)
{
    cl_kernel kernel = kernel_from("kernel void meet(volatile global int *arrived) {"
                                   "    atomic_inc(arrived);"
                                   "    while (atomic_add(arrived, 0) < get_num_groups(0)); }");
    cl_mem arrived = zeroed_buffer(sizeof(int));
    SUCCEEDS(clSetKernelArg(kernel, 0, sizeof arrived, &arrived));
    cl_event event;
    SUCCEEDS(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){2}, &(size_t){1}, 0, NULL, &event));
    return event;
}

static void uses_two_threads(void)
{
    enqueue_meeting();
    SUCCEEDS(clFinish(queue));
}

static void uses_two_threads_unawaited(void)
{
    atomic_int done = 0;
    SUCCEEDS(clSetEventCallback(enqueue_meeting(), CL_COMPLETE, raise_flag, &done));
    await_value(&done, 1);
}

/* No program can be started with a variable this long, nor with an environment that is in the middle of a change. */
static void changes_its_environment(void)
{
    static char value[1 << 22];
    memset(value, 'x', sizeof value - 1);
    CHECK(setenv("LONG", value, 1) == 0);
    SUCCEEDS(clUnloadPlatformCompiler(platform));
    compute();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"starts_lazily", starts_lazily},
        {"goes_idle", goes_idle},
        {"forks", forks},
        {"exits_while_busy", exits_while_busy},
        {"keeps_signals", keeps_signals},
        {"keeps_float_mode", keeps_float_mode},
        {"keeps_descriptors_and_locale", keeps_descriptors_and_locale},
        {"changes_its_environment", changes_its_environment},
        {"reports_affinity", reports_affinity},
        {"many_threads", many_threads},
        {"uses_two_threads", uses_two_threads},
        {"uses_two_threads_unawaited", uses_two_threads_unawaited},
        {0},
    };
    return run_case(argc, argv, cases);
}
