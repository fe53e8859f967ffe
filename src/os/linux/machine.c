#include "os/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/file.h"
#include "os/linux/cgroup.h"
#include "os/lock.h"

_Static_assert(sizeof(struct os_cpu_set) == sizeof(cpu_set_t), "the two are used for each other");

#define FIRST_CPU "/sys/devices/system/cpu/cpu0"

static struct cgroup_limits limits;

static void read_limits(void)
{
    limits = cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

static const struct cgroup_limits *process_limits(void)
{
    static struct os_once once;
    os_once(&once, read_limits);
    return &limits;
}

void os_process_cpus(struct os_cpu_set *cpus)
{
    if (sched_getaffinity(getpid(), sizeof *cpus, (cpu_set_t *)cpus) != 0)
        memset(cpus, 0xff, sizeof *cpus); /* the machine has more CPUs than a set can hold */
}

unsigned os_cpu_count(void)
{
    struct os_cpu_set cpus;
    os_process_cpus(&cpus);
    unsigned count = (unsigned)CPU_COUNT((cpu_set_t *)&cpus);
    return process_limits()->cpus < count ? (unsigned)process_limits()->cpus : count;
}

uint64_t os_memory_bytes(void)
{
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return process_limits()->memory_bytes < installed ? process_limits()->memory_bytes : installed;
}

static unsigned sysfs_number(const char *folder, const char *name, unsigned otherwise)
{
    char *path = os_path_join(folder, name);
    char *text = path ? os_file_read(path, NULL) : NULL;
    unsigned number = text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
    free(text);
    free(path);
    return number;
}

unsigned os_cpu_megahertz(void)
{
    /* Unlike cpufreq, this file is there in virtual machines too. */
    char text[1024] = "";
    os_file_read_head("/proc/cpuinfo", text, sizeof text - 1);
    const char *line = strstr(text, "cpu MHz");
    if (line)
        return (unsigned)strtoul(line + strcspn(line, "0123456789"), NULL, 10);
    /* On AArch64 it has no such line. */
    return sysfs_number(FIRST_CPU, "cpufreq/cpuinfo_max_freq", 0) / 1000;
}

uint64_t os_cache_bytes(enum os_cache level)
{
    long size = sysconf(level == OS_CACHE_LAST ? _SC_LEVEL3_CACHE_SIZE : _SC_LEVEL2_CACHE_SIZE);
    if (size > 0)
        return (uint64_t)size;
    /* On AArch64 only the kernel knows. It counts in KiB, and lists two caches of the first level. */
    return (uint64_t)sysfs_number(FIRST_CPU, level == OS_CACHE_LAST ? "cache/index3/size" : "cache/index2/size", 0)
           << 10;
}

static void find_node(void *node, const char *name)
{
    if (strncmp(name, "node", strlen("node")) == 0)
        *(unsigned *)node = (unsigned)strtoul(name + strlen("node"), NULL, 10);
}

struct os_cpu_place os_cpu_place(unsigned cpu)
{
    char folder[64];
    snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%u", cpu);
    struct os_cpu_place place = {
        .socket = sysfs_number(folder, "topology/physical_package_id", 0),
        .core = sysfs_number(folder, "topology/core_id", cpu),
    };
    os_folder_list(folder, find_node, &place.node);
    return place;
}

bool os_thread_confine(const struct os_cpu_set *cpus, struct os_cpu_set *previous)
{
    return (!previous || sched_getaffinity(0, sizeof *previous, (cpu_set_t *)previous) == 0) &&
           sched_setaffinity(0, sizeof *cpus, (const cpu_set_t *)cpus) == 0;
}
