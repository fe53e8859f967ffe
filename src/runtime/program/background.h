/*
 * Compiles that no launch waits for. They run one at a time, within the allowance, and the most rewarding one first.
 * One that would take time from the application runs only while the gain that it promises repays that.
 */
#ifndef WEFTCL_RUNTIME_PROGRAM_BACKGROUND_H
#define WEFTCL_RUNTIME_PROGRAM_BACKGROUND_H

#include "runtime/program/variants.h"

/* With so much to gain, holding a compile back would cost the application more than the core that it takes. */
#define BACKGROUND_URGENT_GAIN 0.66

struct errand {
    struct compiled_kernel *kernel;
    struct kernel_variant variant;
    /* The code to improve on, and the share of its time that is expected to go. NULL and 0 before the first launch. */
    const struct variant_code *rival;
    double gain;
    /* Unless NULL, it is called once, on any thread, with the code or NULL. */
    void (*done)(void *state, const struct variant_code *code, uint64_t compile_ns);
    void *state;
};

/*
 * False, and no call of `done`, if an earlier process began this compile at least as late and did not live to see its
 * end. The kernel's `patience_ns` then says when to ask again.
 */
bool background_compile(struct errand errand);

/* For a kernel that is about to be needed: drops the compile of its first code, or awaits it if that has begun. */
void background_settle(struct compiled_kernel *kernel, bool awaits);

#endif
