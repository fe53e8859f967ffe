#include "runtime/lender.h"

#include <stdlib.h>

#include "bridge/tbb.h"
#include "os/file.h"
#include "os/module.h"
#include "os/thread.h"
#include "runtime/log.h"
#include "runtime/settings.h"

static const struct tbb_bridge *bridge;
static void *arena;
static atomic_bool exiting;

/* Registered after oneTBB's own exit handlers, so it runs before them. */
static void stop_borrowing(void)
{
    atomic_store(&exiting, true);
}

bool lender_load(unsigned thread_count)
{
    char *path = os_path_join(settings.private_folder, "libweftcl-tbb" OS_MODULE_SUFFIX);
    if (!path)
        return false;
    void *plugin = os_module_load(path);
    free(path);
    bridge = plugin ? os_module_symbol(plugin, TBB_BRIDGE_SYMBOL) : NULL;
    if (!bridge) {
        log_note("using threads of our own, because oneTBB cannot be loaded: %s", os_module_error());
        return false;
    }
    if (bridge->worker_limit() < thread_count) {
        log_note("using threads of our own, because oneTBB allows only %u", bridge->worker_limit());
        return false;
    }
    arena = bridge->create_arena(thread_count);
    return arena && atexit(stop_borrowing) == 0;
}

struct request {
    void (*serve)(void);
    unsigned wanted;
    unsigned granted;
};

static void enqueue_all(void *argument)
{
    struct request *request = argument;
    while (request->granted < request->wanted && !atomic_load(&exiting) && bridge->enqueue(arena, request->serve))
        request->granted++;
}

unsigned lender_request(void (*serve)(void), unsigned count)
{
    struct request request = {serve, count, 0};
    os_call_without_signals(enqueue_all, &request);
    return request.granted;
}
