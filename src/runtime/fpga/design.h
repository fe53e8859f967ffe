/* What a built program has on the FPGA device: its channels, and its autorun kernels, which run as long as it exists.
 */
#ifndef WEFTCL_RUNTIME_FPGA_DESIGN_H
#define WEFTCL_RUNTIME_FPGA_DESIGN_H

#include "runtime/fpga/channel.h"
#include "runtime/program/module.h"

/* Call once. */
void design_start(void);

/* For `struct device_class`. */
bool design_load(struct module *module);
void design_unload(struct module *module);

/* By the name that the host knows it by; NULL if there is none. */
struct channel *design_find_host_pipe(const struct module *module, const char *name);

#endif
