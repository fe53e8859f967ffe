/*
 * The result of a compile, link or build. Programs, kernels and launches share it, so that a program can be released or
 * built again while launches are in flight. Once it is shared, only its kernels' variants and its log still change.
 */
#ifndef WEFTCL_RUNTIME_PROGRAM_MODULE_H
#define WEFTCL_RUNTIME_PROGRAM_MODULE_H

#include <stdatomic.h>

#include "abi/program/binary.h"
#include "runtime/device.h"
#include "runtime/program/compiler_pool.h"
#include "runtime/program/variants.h"

struct variable {
    const struct variable_description *description;
    void *address;
};

struct module {
    atomic_uint references;
    enum binary_type type;
    uint32_t option_flags;
    char *options;
    struct response response;
    struct portable_ir ir;

    /* The rest is set by module_activate(). */
    const struct device_class *class;
    void *device_state;
    const struct program_description *description;
    struct compiled_kernel *kernels;
    struct variable *variables; /* sorted by name */
    uint64_t variable_bytes;
    struct loaded_object data;
    struct debugger_entry data_entry;
    bool constructed;
    struct late_line *_Atomic late_log;
    unsigned waiting_errands; /* belongs to background.c */
};

/* What modules need of launch/, which itself builds on them. */
struct module_host {
    /* A function of the library that kernels may call, or NULL. */
    void *(*symbol_address)(const char *name);
    /* Runs a constructor or destructor of program-scope variables. */
    cl_int (*run_kernel)(struct compiled_kernel *kernel);
};

/* Call once, before the first module is made. */
void module_start(struct module_host services);

/* Takes over a successful response, also on failure. */
struct module *module_create(enum binary_type type, uint32_t option_flags, const char *options,
                             struct response *response);
/* Makes an executable ready to run. `saved` may be NULL. After a failure the late log says why. */
bool module_activate(struct module *module, const struct device_class *class, const struct binary_shortcut *saved);

static inline void module_retain(struct module *module)
{
    atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
}

/* Takes NULL. */
void module_release(struct module *module);

struct variable *module_variable_with_symbol(const struct module *module, const char *symbol);
/* By either of its names; NULL if there is none. */
const struct variable *module_find_variable(const struct module *module, const char *name);
/* What a kernel's object file means by an undefined symbol, or NULL. */
void *module_resolve(const struct module *module, const char *symbol);
uint32_t module_count_kernels(const struct module *module, enum kernel_flag flag);

/* Machine code is made after the build has returned. What goes wrong then is added to the build log. */
__attribute__((format(printf, 2, 3))) void module_log(struct module *module, const char *format, ...);
const char *module_last_log(const struct module *module);
/* The text of the late log after `prefix`, for free(). `module` may be NULL. */
char *module_read_log(const struct module *module, const char *prefix);

/* The program binary, with the machine code made so far. */
void module_save(const struct module *module, struct wire *binary);

#endif
