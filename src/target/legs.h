/* The CPUs that a release must work on, and how `weftcl matrix` emulates them. */
#ifndef WEFTCL_TARGET_LEGS_H
#define WEFTCL_TARGET_LEGS_H

#include <stdbool.h>

enum { TARGET_MAX_LEGS = 5 };

struct leg {
    const char *name;
    /* What `smoke` must report. */
    const char *instruction_set;
    const char *target;

    /* Each of these is NULL if that emulator lacks the CPU. */
    const char *sde_flag;
    const char *qemu_model;
    struct bochs_cpu {
        const char *model;
        /* Features that the guest kernel must not turn on. */
        const char *hidden;
        /* The model is a newer CPU than the leg's, so the target is named and not left to CPUID. */
        bool stands_in;
    } bochs;
};

/* An entry without a name is unused. */
extern const struct leg target_legs[TARGET_MAX_LEGS];
extern const char target_qemu[];

#endif
