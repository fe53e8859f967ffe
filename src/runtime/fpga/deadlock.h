/*
 * When no kernel can go on and the application waits, another of its threads may still be about to enqueue the missing
 * kernel. So that counts as a deadlock only once the whole process has been idle for a while.
 */
#ifndef WEFTCL_RUNTIME_FPGA_DEADLOCK_H
#define WEFTCL_RUNTIME_FPGA_DEADLOCK_H

#include "runtime/fpga/fiber.h"

/* Zeros after any progress. */
struct deadlock_watch {
    /* The sum of the naps. The clock would also count the time for which the process was stopped. */
    uint64_t idle_ms;
    bool is_reported;
};

/* Call after each nap of the fabric, with the processor time that the process used meanwhile. True only once. */
bool deadlock_is_due(struct deadlock_watch *watch, unsigned nap_ms, uint64_t busy_ns);

/* Says on standard error what each fiber waits for. */
void deadlock_report(const struct fiber *newest, bool awaits_file);

#endif
