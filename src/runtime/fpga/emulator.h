/* The FPGA emulation device. docs/fpga.md says what it does. */
#ifndef WEFTCL_RUNTIME_FPGA_EMULATOR_H
#define WEFTCL_RUNTIME_FPGA_EMULATOR_H

#include "runtime/device.h"

/* Call once, after device_start(). Gives its root device, or NULL if the CPU cannot run the target. */
cl_device_id emulator_start(void);

#endif
