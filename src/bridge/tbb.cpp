#include "bridge/tbb.h"

#include <exception>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include "os/module.h"

namespace
{

unsigned worker_limit()
{
    return static_cast<unsigned>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)) - 1;
}

void *create_arena(unsigned workers)
{
    try {
        auto *arena = new tbb::task_arena(static_cast<int>(workers), 0);
        arena->initialize();
        return arena;
    } catch (const std::exception &) {
        return nullptr;
    }
}

int enqueue(void *arena, void (*run)())
{
    try {
        static_cast<tbb::task_arena *>(arena)->enqueue([run] { run(); });
        return 1;
    } catch (const std::exception &) {
        return 0;
    }
}

} // namespace

// The private copies of oneTBB and libstdc++ call this in place of __cxa_atexit, and so are never destroyed. Otherwise
// an exit() on one thread could destroy what another is still constructing.
extern "C" OS_EXPORT int weftcl___cxa_atexit(void (*)(void *), void *, void *) // NOLINT(bugprone-reserved-identifier)
{
    return 0;
}

extern "C" OS_EXPORT const tbb_bridge weftcl_tbb_bridge = {worker_limit, create_arena, enqueue};
