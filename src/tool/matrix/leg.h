/* One leg of the CPU matrix: `weftcl smoke` on an emulated CPU. */
#ifndef WEFTCL_TOOL_MATRIX_LEG_H
#define WEFTCL_TOOL_MATRIX_LEG_H

#include "tool/report.h"

enum emulator { EMULATOR_SDE, EMULATOR_QEMU, EMULATOR_BOCHS };

struct leg {
    const char *name;
    /* What `smoke` must report. */
    const char *instruction_set;
    const char *target;

    const char *sde_flag;
    /* NULL if qemu lacks the instruction set. */
    const char *qemu_model;
    struct bochs_cpu {
        const char *model;
        /* Features that the guest kernel must not turn on. */
        const char *hidden;
        /* The model is a newer CPU than the leg's, so the target is named and not left to CPUID. */
        bool stands_in;
    } bochs;
};

/* Fills an empty report, and shows progress on standard error. `sde` is the program, if that is the emulator. */
void leg_run(const struct leg *leg, enum emulator emulator, const char *sde, struct report *report);

#endif
