#include "runtime/lender.h"

#include <stdlib.h>

#include "bridge/tbb.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/module.h"
#include "os/process.h"
#include "os/thread.h"
#include "runtime/log.h"
#include "runtime/settings.h"

/* The exiting thread may hold a lock that a call needs, such as the dynamic loader's. */
enum { EXIT_PATIENCE_NS = 2000000000 };

static const struct tbb_bridge *bridge;
static void *arena;

/* exit() destroys the host's oneTBB, so calls into it end first and no more begin. Our own copy is never destroyed. */
static atomic_bool exiting;
static atomic_uint calls_in_progress;

static void stop_borrowing(void)
{
    atomic_store(&exiting, true);
    uint64_t deadline_ns = os_now_ns() + EXIT_PATIENCE_NS;
    while (atomic_load(&calls_in_progress) && os_now_ns() < deadline_ns)
        os_thread_yield();
}

static void call_unless_exiting(void (*call)(void *), void *argument)
{
    atomic_fetch_add(&calls_in_progress, 1);
    if (!atomic_load(&exiting))
        os_call_without_signals(call, argument);
    atomic_fetch_sub(&calls_in_progress, 1);
}

static void forget_other_threads(void)
{
    atomic_store(&calls_in_progress, 0);
}

/* If this fails, exit() is under way or memory is short. */
static bool watch_exit(void)
{
    if (atexit(stop_borrowing) != 0)
        atomic_store(&exiting, true);
    return !atomic_load(&exiting);
}

void lender_start(void)
{
    os_on_fork(NULL, NULL, forget_other_threads);
    watch_exit();
}

static const struct tbb_bridge *load_plugin(const char *name)
{
    char *path = os_path_join(settings.private_folder, name);
    if (!path)
        return NULL;
    void *plugin = os_module_load(path);
    free(path);
    const struct tbb_bridge *found = plugin ? os_module_symbol(plugin, TBB_BRIDGE_SYMBOL) : NULL;
    if (!found)
        log_note("%s cannot be loaded: %s", name, os_module_error());
    return found;
}

static const struct tbb_bridge *join_host(void)
{
    /* A oneTBB that came through a fork may count on threads that stayed behind in the parent. */
    if (!os_module_keep_loaded(OS_TBB_NAME) || os_process_is_fork())
        return NULL;
    /* Later exit handlers run first, and this oneTBB's may be later than the one of lender_start(). */
    return watch_exit() ? load_plugin("libweftcl-host-tbb" OS_MODULE_SUFFIX) : NULL;
}

static void create_arena(void *thread_count)
{
    unsigned wanted = *(const unsigned *)thread_count, allowed = bridge->worker_limit();
    if (allowed < wanted)
        log_note("using threads of our own, because oneTBB allows only %u", allowed);
    else
        arena = bridge->create_arena(wanted);
}

bool lender_load(unsigned thread_count)
{
    bridge = join_host();
    if (!bridge)
        bridge = load_plugin("libweftcl-tbb" OS_MODULE_SUFFIX);
    if (bridge)
        call_unless_exiting(create_arena, &thread_count);
    else
        log_note("using threads of our own, because there is no oneTBB");
    return arena != NULL;
}

struct request {
    void (*serve)(void);
    unsigned wanted;
    unsigned granted;
};

static void enqueue_all(void *argument)
{
    struct request *request = argument;
    while (request->granted < request->wanted && bridge->enqueue(arena, request->serve))
        request->granted++;
}

unsigned lender_request(void (*serve)(void), unsigned count)
{
    struct request request = {serve, count, 0};
    call_unless_exiting(enqueue_all, &request);
    return request.granted;
}
