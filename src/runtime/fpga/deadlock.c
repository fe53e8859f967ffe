#include "runtime/fpga/deadlock.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/log.h"
#include "runtime/program/compiler_pool.h"
#include "runtime/settings.h"

enum {
    /* In a nap. Waking up, and the timers of an idle interpreter, take far less. */
    BUSY_NS = 2000000,
    MAX_LISTED_AUTORUN_UNITS = 32,
};

bool deadlock_is_due(struct deadlock_watch *watch, unsigned nap_ms, uint64_t busy_ns)
{
    watch->idle_ms = busy_ns > BUSY_NS || compiler_pool_is_busy() ? 0 : watch->idle_ms + nap_ms;
    if (watch->is_reported || !settings.deadlock_timeout_s || watch->idle_ms / 1000 < settings.deadlock_timeout_s)
        return false;
    watch->is_reported = true;
    return true;
}

static void report_fiber(const struct fiber *fiber)
{
    char who[LOG_LINE_BYTES / 2];
    const uint32_t *id = fiber->compute_id;
    if (fiber->is_autorun)
        snprintf(who, sizeof who, "autorun kernel %s (%u,%u,%u)", fiber->kernel, id[0], id[1], id[2]);
    else
        snprintf(who, sizeof who, "%s%s", fiber->kernel ? "kernel " : "the host", fiber->kernel ? fiber->kernel : "");
    const struct stall *stall = &fiber->stall;
    log_report("  %s%s%s %s to %s %s, which is %s", stall->place, *stall->place ? ": " : "", who,
               fiber->state == FIBER_POLLING ? "keeps trying" : "waits", stall->end == PIPE_READ ? "read" : "write",
               stall->channel, stall->end == PIPE_READ ? "empty" : "full");
}

void deadlock_report(const struct fiber *newest, bool awaits_file)
{
    log_report("%s: the host waits, and no kernel has been able to go on for %" PRIu64 " s%s",
               awaits_file ? "possible deadlock" : "deadlock", settings.deadlock_timeout_s,
               awaits_file ? "; another process may yet read or write a file" : "; the commands below fail");
    const struct fiber *oldest = newest;
    while (oldest->older)
        oldest = oldest->older;
    for (const struct fiber *fiber = oldest; fiber; fiber = fiber->newer)
        if (!fiber->is_autorun)
            report_fiber(fiber);

    unsigned units = 0;
    for (const struct fiber *fiber = oldest; fiber; fiber = fiber->newer)
        if (fiber->is_autorun && fiber->stall.channel && ++units <= MAX_LISTED_AUTORUN_UNITS)
            report_fiber(fiber);
    if (units > MAX_LISTED_AUTORUN_UNITS)
        log_report("  and %u more units of autorun kernels", units - MAX_LISTED_AUTORUN_UNITS);
}
