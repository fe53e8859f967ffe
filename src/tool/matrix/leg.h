/* One leg of the CPU matrix: `weftcl smoke` on an emulated CPU. */
#ifndef WEFTCL_TOOL_MATRIX_LEG_H
#define WEFTCL_TOOL_MATRIX_LEG_H

#include "target/legs.h"
#include "tool/report.h"

enum emulator { EMULATOR_SDE, EMULATOR_QEMU, EMULATOR_BOCHS };

/* Fills an empty report, and shows progress on standard error. `sde` is the program, if that is the emulator. */
void leg_run(const struct leg *leg, enum emulator emulator, const char *sde, struct report *report);

#endif
