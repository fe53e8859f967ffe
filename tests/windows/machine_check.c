/* src/os/windows/machine.c on machines that Wine cannot show: this answers its questions in place of Windows. */
#undef NDEBUG
#include <assert.h>

#include "os/windows/win32.h"

/* Three groups, each a socket and a NUMA node, with two CPUs to a core. */
static const unsigned group_cpus[] = {64, 64, 32};
enum { GROUPS = 3, ALL_CPUS = 160 };

static DWORD_PTR process_mask = ~(DWORD_PTR)0;
static GROUP_AFFINITY own_affinity = {.Mask = ~(KAFFINITY)0, .Group = 1}, job_affinity;
static JOBOBJECT_CPU_RATE_CONTROL_INFORMATION job_control;
static JOBOBJECT_EXTENDED_LIMIT_INFORMATION job_limits;
static unsigned threads_in[GROUPS];

static KAFFINITY mask_of(unsigned group)
{
    return ~(KAFFINITY)0 >> (64 - group_cpus[group]);
}

static BOOL describe(LOGICAL_PROCESSOR_RELATIONSHIP relation, SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX *entry,
                     DWORD *size)
{
    if (!entry) {
        *size = 1 << 16;
        return FALSE;
    }
    memset(entry, 0, *size);
    if (relation == RelationGroup) {
        entry->Relationship = RelationGroup;
        entry->Size = *size;
        entry->Group.ActiveGroupCount = GROUPS;
        PROCESSOR_GROUP_INFO *groups = entry->Group.GroupInfo;
        for (unsigned group = 0; group < GROUPS; group++)
            groups[group].ActiveProcessorMask = mask_of(group);
        return TRUE;
    }
    *size = 0;
    for (WORD group = 0; group < GROUPS; group++) {
        for (unsigned i = 0; i < 2 + group_cpus[group] / 2; i++, entry++) {
            GROUP_AFFINITY cpus = {.Mask = i < 2 ? mask_of(group) : (KAFFINITY)3 << 2 * (i - 2), .Group = group};
            *size += entry->Size = sizeof *entry;
            if (i == 0) {
                entry->Relationship = RelationNumaNode;
                entry->NumaNode = (NUMA_NODE_RELATIONSHIP){.NodeNumber = group, .GroupMask = cpus};
            } else {
                entry->Relationship = i == 1 ? RelationProcessorPackage : RelationProcessorCore;
                entry->Processor = (PROCESSOR_RELATIONSHIP){.GroupCount = 1, .GroupMask = {cpus}};
            }
        }
    }
    return TRUE;
}

static BOOL query_job(HANDLE job, JOBOBJECTINFOCLASS kind, void *answer, DWORD room, DWORD *size)
{
    assert(!job);
    if (kind == JobObjectGroupInformationEx) {
        *(GROUP_AFFINITY *)answer = job_affinity;
        *size = sizeof job_affinity;
        return job_affinity.Mask != 0;
    }
    memcpy(answer, kind == JobObjectCpuRateControlInformation ? (void *)&job_control : (void *)&job_limits, room);
    return TRUE;
}

static BOOL set_affinity(HANDLE thread, const GROUP_AFFINITY *affinity, const void *previous)
{
    assert(!previous && affinity->Mask && !(affinity->Mask & ~mask_of(affinity->Group)));
    if (thread == GetCurrentThread())
        own_affinity = *affinity;
    else
        threads_in[affinity->Group]++;
    return TRUE;
}

#define GetLogicalProcessorInformationEx describe
#define QueryInformationJobObject query_job
#define GetProcessAffinityMask(process, own, all) (*(own) = process_mask, *(all) = ~(DWORD_PTR)0)
#define GetThreadGroupAffinity(thread, affinity) (*(affinity) = own_affinity)
#define SetThreadGroupAffinity set_affinity
#include "os/windows/machine.c"

static void check_groups(void)
{
    assert(os_cpu_count() == ALL_CPUS);
    for (int i = 0; i < ALL_CPUS; i++)
        assign_processor_group(NULL);
    assert(!memcmp(threads_in, group_cpus, sizeof threads_in));

    struct os_cpu_place first = os_cpu_place(130), sibling = os_cpu_place(131), other = os_cpu_place(2);
    assert(first.node == 2 && !memcmp(&first, &sibling, sizeof first) && os_cpu_place(132).core != first.core);
    assert(other.node == 0 && other.socket != first.socket && other.core != first.core);

    struct os_cpu_set previous;
    assert(os_thread_confine(&(struct os_cpu_set){{[2] = 0xc}}, &previous));
    assert(own_affinity.Group == 2 && own_affinity.Mask == 0xc);
    assert(os_thread_confine(&previous, NULL) && own_affinity.Group == 1 && own_affinity.Mask == mask_of(1));
}

static void check_limits(void)
{
    job_control = (JOBOBJECT_CPU_RATE_CONTROL_INFORMATION){.ControlFlags = 0x5, .CpuRate = 260};
    assert(os_cpu_count() == 5);
    job_control = (JOBOBJECT_CPU_RATE_CONTROL_INFORMATION){.ControlFlags = 0x11, .CpuRate = MAKELONG(100, 5000)};
    assert(os_cpu_count() == ALL_CPUS / 2);
    job_control = (JOBOBJECT_CPU_RATE_CONTROL_INFORMATION){.ControlFlags = 0x3, .Weight = 5};
    assert(os_cpu_count() == ALL_CPUS);
    job_affinity = (GROUP_AFFINITY){.Mask = 0xff, .Group = 2};
    assert(os_cpu_count() == 8);

    process_mask = 0x30;
    struct os_cpu_set cpus;
    os_process_cpus(&cpus);
    assert(os_cpu_count() == 2 && cpus.words[1] == 0x30);

    job_limits.JobMemoryLimit = 2 << 20;
    job_limits.ProcessMemoryLimit = 1 << 20;
    assert(os_memory_bytes() > 2 << 20);
    job_limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_JOB_MEMORY;
    assert(os_memory_bytes() == 2 << 20);
    job_limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_PROCESS_MEMORY;
    assert(os_memory_bytes() == 1 << 20);
}

int main(void)
{
    check_groups();
    check_limits();
    puts("passed");
}
