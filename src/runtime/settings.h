/* What the user has set, in the environment or in cl.cfg. Read once, before the first handle is given out. */
#ifndef WEFTCL_RUNTIME_SETTINGS_H
#define WEFTCL_RUNTIME_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "target/target.h"

enum specialize { SPECIALIZE_HOT, SPECIALIZE_NEVER, SPECIALIZE_ALWAYS };
enum schedule { SCHEDULE_DYNAMIC, SCHEDULE_AFFINITY, SCHEDULE_STATIC };
enum pinning { PINNING_NONE, PINNING_CLOSE, PINNING_SPREAD, PINNING_MASTER };
enum check_response { CHECK_RESPONSE_REPORT, CHECK_RESPONSE_EXIT, CHECK_RESPONSE_EVENT };
enum listed_device { LISTED_CPU = 1 << 0, LISTED_FPGA = 1 << 1 };
enum channel_depths { CHANNEL_DEPTHS_IGNORED, CHANNEL_DEPTHS_DEFAULT, CHANNEL_DEPTHS_STRICT };
enum places { PLACES_THREADS, PLACES_CORES, PLACES_NUMA_DOMAINS, PLACES_SOCKETS };

/* A zero or NULL stands for "not set", unless the field says otherwise. */
struct settings {
    /* Always set: the `weftcl` folder beside the library, with the compiler and the plug-ins. */
    const char *private_folder;
    const char *platform_suffix;

    /* Always set. If the CPU cannot run it there is no device, and `target_refusal` says why. */
    struct target target;
    const char *target_refusal;
    uint32_t width;
    bool fast_relaxed_math;
    const char *compiler_path; /* always set */
    uint64_t build_timeout_s;  /* always set */
    enum specialize specialize;
    /* The compiler verifies its IR after each pass, and a kernel that fails is not tried again at width 1. */
    bool verifies;

    uint32_t threads;
    enum schedule schedule;
    enum pinning pinning;
    enum places places;
    bool serial_copies;

    /* The device has the type and the limits of a GPU. */
    bool stands_in_for_gpu;
    uint64_t global_memory_bytes;
    uint64_t max_allocation_bytes;
    uint64_t local_memory_bytes;
    uint64_t private_memory_bytes;
    uint64_t max_work_group_size;
    /* Replaces the local size of every launch. Dimensions that were left out are 1. */
    uint64_t work_group_size[3];

    /* Always set: the `enum listed_device` bits of the platforms that the library's own ICD entry lists. */
    unsigned listed_devices;
    const char *fpga_platform_name; /* always set */
    enum channel_depths channel_depths;
    uint64_t deadlock_timeout_s; /* 0 stands for never */
    bool reports_fills;

    /* NULL if the cache is off or has no home. The folder may not exist yet. */
    const char *cache_folder;
    uint64_t cache_bytes; /* always set */

    bool log;
    const char *trace_path;
    uint32_t checks; /* enum variant_check */
    enum check_response check_response;
    const char *check_report_path;
    const char *check_suppressions_path;
    /* Write /tmp/perf-PID.map. */
    bool perf_map;
};

/* Only settings_load() writes to it. */
extern struct settings settings;

/* `library_folder` holds libweftcl, cl.cfg and the private folder. It may be NULL if it is not known. */
void settings_load(const char *library_folder);

#endif
