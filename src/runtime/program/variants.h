/* The machine code of one kernel: a variant for each kind of launch. */
#ifndef WEFTCL_RUNTIME_PROGRAM_VARIANTS_H
#define WEFTCL_RUNTIME_PROGRAM_VARIANTS_H

#include "abi/program/description.h"
#include "os/lock.h"
#include "runtime/jit/debugger.h"
#include "runtime/opencl.h"
#include "runtime/plan/plan.h"
#include "runtime/program/compiler_pool.h"
#include "runtime/program/measurements.h"

/* Immutable, and lives as long as its module. */
struct variant_code {
    struct variant_code *next;
    kernel_entry *entry;
    struct kernel_needs needs;
    size_t code_bytes;
    struct kernel_variant variant;
    struct autotuning *autotuning; /* of a hot variant */
    struct loaded_object object;
    struct debugger_entry debugger_entry;
};

enum { BASELINE_VARIANTS, HOT_VARIANTS, CANDIDATE_VARIANTS, VARIANT_LIST_COUNT };

struct compiled_kernel {
    struct module *module;
    const struct kernel_description *description;
    /* The part of a launch's request that is the same for all. */
    struct plan_request plan;
    /* The lists only grow, at the front, so launches read them without a lock. */
    struct variant_code *_Atomic variants[VARIANT_LIST_COUNT];
    atomic_uint baseline_count;
    struct os_lock compiling;
    atomic_bool is_anticipated;  /* its first code has been asked for, in the background */
    atomic_bool is_being_fitted; /* in the background, while other code stands in */
    /* As last measured; 0 before that. */
    _Atomic uint64_t picoseconds_per_item;
    atomic_uint steady_launches;  /* in a row that bore it out */
    _Atomic uint64_t longest_ns;  /* the most work that a launch has been */
    _Atomic uint64_t work_ns;     /* of all launches that were long enough to count */
    _Atomic uint64_t patience_ns; /* before so much work, asking for a background compile is futile */
    struct brevity brevity;
    struct hotness *_Atomic hotness;
};

void compiled_kernel_init(struct compiled_kernel *kernel, struct module *module,
                          const struct kernel_description *description);
void compiled_kernel_free(struct compiled_kernel *kernel);

/* NULL if the kernel has no such variant yet. */
const struct variant_code *variant_find(const struct compiled_kernel *kernel, const struct kernel_variant *variant);
/* The same, but it also looks in the cache. */
const struct variant_code *variant_from_cache(struct compiled_kernel *kernel, const struct kernel_variant *variant);

/* Both add to the kernel's variants, or give NULL and add the cause to the module's log. `pacer` may be NULL. */
const struct variant_code *variant_compile(struct compiled_kernel *kernel, const struct kernel_variant *variant,
                                           const struct pacer *pacer);
const struct variant_code *variant_load(struct compiled_kernel *kernel, const struct kernel_variant *variant,
                                        struct bytes file);

/* An estimate of the processor time that a variant takes to compile. `like` is another of the kernel's, or NULL. */
uint64_t variant_compile_ns(const struct compiled_kernel *kernel, const struct variant_code *like);

/* The notes of compile.h. */
bool variant_read_note(const struct compiled_kernel *kernel, const struct kernel_variant *variant, const char *topic,
                       void *note, size_t size);
void variant_write_note(const struct compiled_kernel *kernel, const struct kernel_variant *variant, const char *topic,
                        const void *note, size_t size);

#endif
