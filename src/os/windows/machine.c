/* Windows has CPUs in processor groups of at most 64. Each group is one word of a set. A job is its control group. */
#include "os/machine.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "os/windows/machine.h"

enum {
    GROUP_CPUS = 64,
    MAX_GROUPS = OS_MAX_CPUS / GROUP_CPUS,
    /* A job's rate for all of the machine's CPUs. */
    WHOLE_RATE = 10000,
};

typedef SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX topology_entry;

/* Entries of varying size. `first` is for free(). */
struct topology {
    topology_entry *first;
    topology_entry *end;
};

#define FOR_ENTRIES(entry, topology)                                             \
    for (const topology_entry *entry = (topology).first; entry < (topology).end; \
         entry = (const topology_entry *)((const char *)entry + entry->Size))

static struct topology read_topology(LOGICAL_PROCESSOR_RELATIONSHIP relation)
{
    DWORD size = 0;
    GetLogicalProcessorInformationEx(relation, NULL, &size);
    topology_entry *first = malloc(size);
    if (!first || !GetLogicalProcessorInformationEx(relation, first, &size))
        return (struct topology){first, first};
    return (struct topology){first, (topology_entry *)((char *)first + size)};
}

static unsigned count_of(const struct os_cpu_set *cpus)
{
    unsigned count = 0;
    for (unsigned group = 0; group < MAX_GROUPS; group++)
        count += (unsigned)__builtin_popcountll(cpus->words[group]);
    return count;
}

static struct os_cpu_set set_of(const GROUP_AFFINITY *groups, size_t count)
{
    struct os_cpu_set cpus = {0};
    for (size_t i = 0; i < count; i++)
        if (groups[i].Group < MAX_GROUPS)
            cpus.words[groups[i].Group] |= groups[i].Mask;
    return cpus;
}

static struct os_cpu_set machine_cpus(void)
{
    struct os_cpu_set cpus = {0};
    struct topology topology = read_topology(RelationGroup);
    FOR_ENTRIES(entry, topology)
    {
        const PROCESSOR_GROUP_INFO *groups = entry->Group.GroupInfo;
        for (unsigned group = 0; group < entry->Group.ActiveGroupCount && group < MAX_GROUPS; group++)
            cpus.words[group] = groups[group].ActiveProcessorMask;
    }
    free(topology.first);
    return cpus;
}

static GROUP_AFFINITY thread_affinity(void)
{
    GROUP_AFFINITY affinity = {.Mask = 1};
    GetThreadGroupAffinity(GetCurrentThread(), &affinity);
    return affinity;
}

void os_process_cpus(struct os_cpu_set *cpus)
{
    /* A process that has a mask of its own lies in one group. Both are zero once it has threads in several. */
    DWORD_PTR process = 0, system = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
    GROUP_AFFINITY own = thread_affinity(), of_job[MAX_GROUPS];
    DWORD size = 0;
    if (process != system)
        *cpus = set_of(&(GROUP_AFFINITY){.Mask = process, .Group = own.Group}, 1);
    else if (QueryInformationJobObject(NULL, JobObjectGroupInformationEx, of_job, sizeof of_job, &size) && size)
        *cpus = set_of(of_job, size / sizeof *of_job);
    else
        *cpus = machine_cpus();
    if (!count_of(cpus))
        *cpus = set_of(&own, 1);
}

/* A weight, or a rate that is no hard cap, leaves a job every idle CPU. */
static unsigned job_rate(void)
{
    enum { ENABLED = 0x1, HARD_CAP = 0x4, HAS_RANGE = 0x10 };
    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION control;
    if (!QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &control, sizeof control, NULL) ||
        !(control.ControlFlags & ENABLED))
        return WHOLE_RATE;
    if (control.ControlFlags & HAS_RANGE)
        return HIWORD(control.CpuRate);
    return control.ControlFlags & HARD_CAP ? control.CpuRate : WHOLE_RATE;
}

unsigned os_cpu_count(void)
{
    struct os_cpu_set allowed, all = machine_cpus();
    os_process_cpus(&allowed);
    unsigned by_rate = (count_of(&all) * job_rate() + WHOLE_RATE - 1) / WHOLE_RATE;
    return by_rate && by_rate < count_of(&allowed) ? by_rate : count_of(&allowed);
}

uint64_t os_memory_bytes(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    uint64_t bytes = memory.ullTotalPhys;

    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL))
        return bytes;
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY && job.JobMemoryLimit < bytes)
        bytes = job.JobMemoryLimit;
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY && job.ProcessMemoryLimit < bytes)
        bytes = job.ProcessMemoryLimit;
    return bytes;
}

unsigned os_cpu_megahertz(void)
{
    DWORD megahertz = 0, size = sizeof megahertz;
    RegGetValueW(HKEY_LOCAL_MACHINE, L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", L"~MHz", RRF_RT_REG_DWORD,
                 NULL, &megahertz, &size);
    return megahertz;
}

uint64_t os_cache_bytes(enum os_cache level)
{
    uint64_t bytes = 0;
    struct topology topology = read_topology(RelationCache);
    FOR_ENTRIES(entry, topology)
    {
        if (entry->Cache.Level == level && !bytes)
            bytes = entry->Cache.CacheSize;
    }
    free(topology.first);
    return bytes;
}

static bool holds(const GROUP_AFFINITY *groups, size_t count, unsigned cpu)
{
    return set_of(groups, count).words[cpu / GROUP_CPUS] >> cpu % GROUP_CPUS & 1;
}

struct os_cpu_place os_cpu_place(unsigned cpu)
{
    struct os_cpu_place place = {.core = cpu};
    struct topology topology = read_topology(RelationAll);
    unsigned index = 0;
    FOR_ENTRIES(entry, topology)
    {
        const PROCESSOR_RELATIONSHIP *processor = &entry->Processor;
        if (entry->Relationship == RelationProcessorCore && holds(processor->GroupMask, processor->GroupCount, cpu))
            place.core = index;
        if (entry->Relationship == RelationProcessorPackage && holds(processor->GroupMask, processor->GroupCount, cpu))
            place.socket = index;
        if (entry->Relationship == RelationNumaNode) {
            /* The masks end the entry. Their count is missing before Windows 11. */
            const GROUP_AFFINITY *masks = &entry->NumaNode.GroupMask;
            if (holds(masks, (size_t)((const char *)entry + entry->Size - (const char *)masks) / sizeof *masks, cpu))
                place.node = entry->NumaNode.NodeNumber;
        }
        index++;
    }
    free(topology.first);
    return place;
}

/* A thread can be confined only within one group: its own, unless another has more of the CPUs. */
bool os_thread_confine(const struct os_cpu_set *cpus, struct os_cpu_set *previous)
{
    GROUP_AFFINITY before = thread_affinity();
    WORD chosen = before.Group < MAX_GROUPS ? before.Group : 0;
    for (unsigned group = 0; group < MAX_GROUPS; group++)
        if (__builtin_popcountll(cpus->words[group]) > __builtin_popcountll(cpus->words[chosen]))
            chosen = (WORD)group;
    if (previous)
        *previous = set_of(&before, 1);
    GROUP_AFFINITY wanted = {.Mask = cpus->words[chosen], .Group = chosen};
    return win32_result(SetThreadGroupAffinity(GetCurrentThread(), &wanted, NULL));
}

void assign_processor_group(HANDLE thread)
{
    struct os_cpu_set cpus;
    os_process_cpus(&cpus);
    /* Counted from 1, which leaves a CPU to the application's thread. */
    static atomic_uint threads_seen;
    unsigned total = count_of(&cpus), turn = (atomic_fetch_add(&threads_seen, 1) + 1) % total;
    for (unsigned group = 0; group < MAX_GROUPS; group++) {
        unsigned count = (unsigned)__builtin_popcountll(cpus.words[group]);
        if (turn < count) {
            if (count < total)
                SetThreadGroupAffinity(thread, &(GROUP_AFFINITY){.Mask = cpus.words[group], .Group = (WORD)group},
                                       NULL);
            return;
        }
        turn -= count;
    }
}
