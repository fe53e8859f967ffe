/* The CPU device. */
#ifndef WEFTCL_RUNTIME_LAUNCH_CPU_H
#define WEFTCL_RUNTIME_LAUNCH_CPU_H

#include "runtime/device.h"

extern const struct device_class cpu_device_class;

#endif
