/* When a kernel gets its first machine code, and which of it a launch takes. */
#ifndef WEFTCL_RUNTIME_PROGRAM_BASELINE_H
#define WEFTCL_RUNTIME_PROGRAM_BASELINE_H

#include "runtime/program/module.h"

/* Both start on general variants in the background, if a core is idle. The first only does for a program of one kernel.
 */
void baseline_anticipate_program(struct module *module);
void baseline_anticipate(struct compiled_kernel *kernel);

/* Makes machine code for the binary of a program with few kernels, if it is large or the cache is off. */
void baseline_prepare_for_saving(struct module *module);

/* The baseline variant for a launch, compiled if none can run it well; NULL if that fails. */
const struct variant_code *baseline_for_launch(struct compiled_kernel *kernel, const struct plan_request *plan,
                                               const struct kernel_launch *launch);

#endif
