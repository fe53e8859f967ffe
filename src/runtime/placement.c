#include "runtime/placement.h"

#include <stdlib.h>

#include "os/lock.h"
#include "runtime/settings.h"

/* The CPUs of this process, sorted so that those of a place, and neighbouring places, are adjacent. */
static struct {
    struct placed_cpu {
        uint64_t key;
        unsigned cpu;
        unsigned place;
    } cpus[OS_MAX_CPUS];
    unsigned cpu_count;
    unsigned place_count;
} machine;

/* Sixteen bits each for socket, node, core and CPU; `settings.places` says how many of the last are ignored. */
static uint64_t sort_key(unsigned cpu)
{
    struct os_cpu_place place = os_cpu_place(cpu);
    return (uint64_t)(uint16_t)place.socket << 48 | (uint64_t)(uint16_t)place.node << 32 |
           (uint64_t)(uint16_t)place.core << 16 | cpu;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = ((const struct placed_cpu *)left)->key;
    uint64_t b = ((const struct placed_cpu *)right)->key;
    return (a > b) - (a < b);
}

static void find_places(void)
{
    struct os_cpu_set allowed;
    os_process_cpus(&allowed);
    for (unsigned cpu = 0; cpu < OS_MAX_CPUS; cpu++) {
        if (allowed.words[cpu / 64] >> cpu % 64 & 1)
            machine.cpus[machine.cpu_count++] = (struct placed_cpu){.key = sort_key(cpu), .cpu = cpu};
    }
    qsort(machine.cpus, machine.cpu_count, sizeof *machine.cpus, compare_keys);

    unsigned ignored_bits = 16 * settings.places;
    for (unsigned i = 0; i < machine.cpu_count; i++) {
        if (i == 0 || machine.cpus[i].key >> ignored_bits != machine.cpus[i - 1].key >> ignored_bits)
            machine.place_count++;
        machine.cpus[i].place = machine.place_count - 1;
    }
}

static unsigned place_of_worker(unsigned worker)
{
    switch (settings.pinning) {
    case PINNING_CLOSE: return machine.cpus[worker % machine.cpu_count].place;
    case PINNING_SPREAD: return worker % machine.place_count;
    default: return 0;
    }
}

bool placement_pin(unsigned thread_count, struct os_cpu_set *previous)
{
    if (settings.pinning == PINNING_NONE)
        return false;
    static struct os_once once;
    os_once(&once, find_places);

    /* Counted from 1, which leaves the first place to the application for as long as possible. */
    static atomic_uint workers_seen;
    static _Thread_local unsigned worker;
    if (!worker)
        worker = atomic_fetch_add(&workers_seen, 1) + 1;

    unsigned place = place_of_worker(worker % thread_count);
    struct os_cpu_set cpus = {0};
    for (unsigned i = 0; i < machine.cpu_count; i++) {
        if (machine.cpus[i].place == place)
            cpus.words[machine.cpus[i].cpu / 64] |= UINT64_C(1) << machine.cpus[i].cpu % 64;
    }
    return os_thread_confine(&cpus, previous);
}
