/*
 * Tells a kernel that only waits from one that works, when both keep making calls that fail without blocking:
 *
 *     do x = read_channel_nb_intel(c, &ok); while (!ok);         waits
 *     do sum += f(i++); while (!write_channel_nb_intel(c, sum));  works
 *
 * A kernel waits if it has moved no packet, written no shared memory and read no volatile memory, and all of its
 * variables have the values that they had at an earlier call. It will then go round for as long as no channel changes.
 */
#ifndef WEFTCL_RUNTIME_FPGA_POLLING_H
#define WEFTCL_RUNTIME_FPGA_POLLING_H

#include "runtime/fpga/fiber.h"

/* For a fiber that is FIBER_POLLING and has done nothing in its turn. May set its `polling.period`. */
void polling_observe(struct fiber *fiber);

#endif
