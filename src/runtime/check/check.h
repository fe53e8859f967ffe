/* The library's side of WEFTCL_CHECK: it runs kernels that were compiled with checks and reports what they find. */
#ifndef WEFTCL_RUNTIME_CHECK_CHECK_H
#define WEFTCL_RUNTIME_CHECK_CHECK_H

#include <stdatomic.h>

#include "abi/check.h"
#include "runtime/opencl.h"
#include "runtime/program/arguments.h"
#include "runtime/program/symbols.h"

/* One run of a launch. */
struct check_run {
    const struct kernel_description *kernel;
    const struct binding *bindings;
    atomic_bool has_findings;
    atomic_bool lacks_memory;
};

/* Calls `entry` with the remaining arguments. */
void check_run_groups(struct check_run *run, kernel_entry *entry, const struct kernel_launch *launch,
                      void *local_arguments, void *scratch, uint64_t first_group, uint64_t end_group);

/* After the last group. With findings it ends the process or, if the settings say so, gives an error. */
cl_int check_conclude(const struct check_run *run);

extern const struct host_symbol check_host_symbols[];

#endif
