/* Intel's runtime's settings are read before ours, so that ours win. */
#include "runtime/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/variant.h"
#include "os/file.h"
#include "os/machine.h"
#include "os/module.h"
#include "runtime/config.h"
#include "runtime/log.h"

enum {
    DEFAULT_BUILD_TIMEOUT_S = 600,
    DEFAULT_DEADLOCK_TIMEOUT_S = 10,
    DEFAULT_CACHE_BYTES = 1 << 30,
    LARGEST_WORK_GROUP_SIZE = 1 << 26,
    GPU_LOCAL_MEMORY_BYTES = 48 << 10,
    GPU_WORK_GROUP_SIZE = 1024,
};

struct settings settings;

/* The host may change its environment later. */
static const char *copy_of(const char *name)
{
    const char *text = config_text(name);
    return text ? strdup(text) : NULL;
}

static void load_installation(const char *library_folder)
{
    settings.private_folder = library_folder ? os_path_join(library_folder, "weftcl") : NULL;
    char *config_path = library_folder ? os_path_join(library_folder, "cl.cfg") : NULL;
    if (!settings.private_folder)
        settings.private_folder = "";
    if (config_path)
        config_open(config_path);

    char *suffix_path = os_path_join(settings.private_folder, "platform-suffix");
    settings.platform_suffix = suffix_path ? config_first_line(suffix_path) : NULL;
    free(suffix_path);
    free(config_path);
}

/* Sets the target that a setting names. If that cannot be done, gives the reason. */
static const char *choose_target(const char *setting, const struct target *host)
{
    static char reason[LOG_LINE_BYTES];
    const char *name = config_text(setting);
    if (!name)
        return NULL;

    struct target target;
    if (!target_named(name, &target)) {
        size_t length = (size_t)snprintf(reason, sizeof reason, "%s=%.100s: expected one of auto", setting, name);
        for (size_t i = 0; target_name_at(i); i++)
            length += (size_t)snprintf(reason + length, sizeof reason - length, ", %s", target_name_at(i));
        snprintf(reason + length, sizeof reason - length, "; " TARGET_PROPERTY_HELP);
        return reason;
    }
    const char *missing = target_missing_feature(&target, host);
    if (missing) {
        snprintf(reason, sizeof reason, "%s=%s: this CPU cannot run it, as it lacks %s", setting, name, missing);
        return reason;
    }
    settings.target = target;
    return NULL;
}

static void load_target(void)
{
    struct target host = target_host();
    settings.target = host;
    const char *reason = choose_target("CL_CONFIG_CPU_TARGET_ARCH", &host);
    if (reason)
        log_warning("ignoring %s", reason);

    settings.target_refusal = choose_target("WEFTCL_TARGET", &host);
    if (target_host_refusal(&host))
        settings.target_refusal = target_host_refusal(&host);
    if (settings.target_refusal)
        log_warning("no device: %s", settings.target_refusal);
}

static void load_width(const char *name)
{
    unsigned position;
    if (config_choice(name, "0, 1, 2, 4, 8, 16, 32, 64", &position))
        settings.width = (1U << position) / 2;
}

static void load_compiler(void)
{
    load_width("CL_CONFIG_CPU_VECTORIZER_MODE");
    bool vectorizes;
    if (config_flag("CL_CONFIG_USE_VECTORIZER", &vectorizes) && !vectorizes)
        settings.width = 1;
    load_width("WEFTCL_WIDTH");
    config_flag("CL_CONFIG_USE_FAST_RELAXED_MATH", &settings.fast_relaxed_math);

    settings.compiler_path = copy_of("WEFTCL_COMPILER");
    if (!settings.compiler_path)
        settings.compiler_path = os_path_join(settings.private_folder, "weftcl-compiler" OS_PROGRAM_SUFFIX);
    if (!settings.compiler_path)
        settings.compiler_path = "";
    settings.build_timeout_s = DEFAULT_BUILD_TIMEOUT_S;
    config_number("WEFTCL_BUILD_TIMEOUT", 1, UINT32_MAX, &settings.build_timeout_s);

    unsigned position;
    if (config_choice("WEFTCL_SPECIALIZE", "hot, never, always", &position))
        settings.specialize = (enum specialize)position;
    config_flag("WEFTCL_VERIFY", &settings.verifies);
}

static void load_thread_count(const char *name)
{
    uint64_t count;
    if (config_number(name, 1, OS_MAX_CPUS, &count))
        settings.threads = (uint32_t)count;
}

static void load_thread_policy(const char *count, const char *places, const char *pinning, const char *schedule)
{
    load_thread_count(count);
    unsigned position;
    if (config_choice(places, "threads, cores, numa_domains, sockets", &position))
        settings.places = (enum places)position;
    if (config_choice(pinning, "none, close, spread, master", &position))
        settings.pinning = (enum pinning)position;
    if (config_choice(schedule, "dynamic, affinity, static", &position))
        settings.schedule = (enum schedule)position;
}

static void load_threads(void)
{
    settings.places = PLACES_CORES;
    load_thread_count("CL_CONFIG_CPU_TBB_NUM_WORKERS");
    load_thread_policy("DPCPP_CPU_NUM_CUS", "DPCPP_CPU_PLACES", "DPCPP_CPU_CU_AFFINITY", "DPCPP_CPU_SCHEDULE");
    load_thread_policy("SYCL_CPU_NUM_CUS", "SYCL_CPU_PLACES", "SYCL_CPU_CU_AFFINITY", "SYCL_CPU_SCHEDULE");
    /* Intel's runtime takes these as an upper bound. */
    if (settings.threads > os_cpu_count())
        settings.threads = 0;
    load_thread_count("WEFTCL_THREADS");

    bool parallel_copies;
    if (config_flag("CL_CONFIG_ENABLE_PARALLEL_COPY", &parallel_copies))
        settings.serial_copies = !parallel_copies;
}

static void load_limits(void)
{
    config_size("CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE", &settings.global_memory_bytes);
    config_size("CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE", &settings.max_allocation_bytes);
    config_size("CL_CONFIG_CPU_FORCE_LOCAL_MEM_SIZE", &settings.local_memory_bytes);
    config_size("CL_CONFIG_CPU_FORCE_PRIVATE_MEM_SIZE", &settings.private_memory_bytes);
    config_number("CL_CONFIG_CPU_FORCE_MAX_WORK_GROUP_SIZE", 1, LARGEST_WORK_GROUP_SIZE, &settings.max_work_group_size);
    config_dimensions("CL_CONFIG_CPU_FORCE_WORK_GROUP_SIZE", settings.work_group_size);

    unsigned position;
    if (config_choice("WEFTCL_DEVICE", "gpu, cpu", &position) && position == 0) {
        settings.stands_in_for_gpu = true;
        settings.local_memory_bytes = GPU_LOCAL_MEMORY_BYTES;
        settings.max_work_group_size = GPU_WORK_GROUP_SIZE;
    }
}

static void load_fpga(void)
{
    settings.listed_devices = LISTED_CPU;
    config_choices("CL_CONFIG_DEVICES", "cpu, fpga-emu", &settings.listed_devices);
    settings.fpga_platform_name = copy_of("WEFTCL_FPGA_PLATFORM_NAME");
    if (!settings.fpga_platform_name)
        settings.fpga_platform_name = "weftcl FPGA Emulation Platform for OpenCL";
    /* Intel's manual spells the last in one way, and its emulator in the other. */
    unsigned position;
    if (config_choice("CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE", "default, strict, ignoredepth, ignore-depth",
                      &position) &&
        position < 2)
        settings.channel_depths = position == 0 ? CHANNEL_DEPTHS_DEFAULT : CHANNEL_DEPTHS_STRICT;
    settings.deadlock_timeout_s = DEFAULT_DEADLOCK_TIMEOUT_S;
    config_number("WEFTCL_FPGA_DEADLOCK_TIMEOUT", 0, UINT32_MAX, &settings.deadlock_timeout_s);
    config_flag("WEFTCL_FPGA_REPORT", &settings.reports_fills);
}

static void load_cache(void)
{
    settings.cache_bytes = DEFAULT_CACHE_BYTES;
    config_size("WEFTCL_CACHE_SIZE", &settings.cache_bytes);
    config_recognize("WEFTCL_CACHE_DIR");
    bool enabled;
    if (config_flag("WEFTCL_CACHE", &enabled) && !enabled)
        return;

    settings.cache_folder = copy_of("WEFTCL_CACHE_DIR");
    char *user_folder = settings.cache_folder ? NULL : os_cache_folder();
    if (user_folder)
        settings.cache_folder = os_path_join(user_folder, "weftcl");
    free(user_folder);
}

static void load_diagnostics(void)
{
    config_flag("WEFTCL_LOG", &settings.log);
    settings.trace_path = copy_of("WEFTCL_TRACE");
    /* `perf record` sets this for the program that it runs. */
    settings.perf_map = getenv("PERF_BUILDID_DIR") != NULL;
    config_flag("WEFTCL_PERF", &settings.perf_map);

    /* The first four are in the order of enum variant_check. */
    enum { ALL = VARIANT_CHECK_UNINITIALIZED << 1, EVERY_CHECK = ALL - 1 };
    unsigned chosen;
    if (config_choices("WEFTCL_CHECK", "bounds, races, barriers, uninitialized, all, none", &chosen))
        settings.checks = chosen & ALL ? EVERY_CHECK : chosen & EVERY_CHECK;
    if (config_choice("WEFTCL_CHECK_ACTION", "report, exit, event", &chosen))
        settings.check_response = (enum check_response)chosen;
    settings.check_report_path = copy_of("WEFTCL_CHECK_REPORT");
    settings.check_suppressions_path = copy_of("WEFTCL_CHECK_SUPPRESSIONS");
}

/* They have no effect here, but a cl.cfg that was copied from Intel's runtime holds them. */
static void recognize_unused_settings(void)
{
    static const char *const names[] = {
        "CL_CONFIG_CPU_EXPENSIVE_MEM_OPT", "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR",
        "CL_CONFIG_CPU_STREAMING_ALWAYS",  "CL_CONFIG_DUMP_BIN",
        "CL_CONFIG_DUMP_DISASSEMBLY",      "CL_CONFIG_LOG_FILE",
        "CL_CONFIG_STACK_DEFAULT_SIZE",    "CL_CONFIG_STACK_EXTRA_SIZE",
        "CL_CONFIG_TBB_DLL_PATH",          "CL_CONFIG_TBB_VERSION",
        "CL_CONFIG_USER_LOGGER",           "CL_CONFIG_USE_ITT_API",
        "CL_CONFIG_USE_TRAPPING",          "CL_CONFIG_USE_VTUNE",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        config_recognize(names[i]);
}

void settings_load(const char *library_folder)
{
    load_installation(library_folder);
    load_diagnostics();
    load_target();
    load_compiler();
    load_threads();
    load_limits();
    load_fpga();
    load_cache();
    recognize_unused_settings();
    config_warn_of_unknown_names();
}
