/* Runs checks on this install's device, through the ICD loader. */
#ifndef WEFTCL_TOOL_SMOKE_DEVICE_H
#define WEFTCL_TOOL_SMOKE_DEVICE_H

#include "tool/loader.h"
#include "tool/smoke/check.h"

/* Exits with the cause if there is no device. */
void device_open(void);
const char *device_text(cl_device_info name);

/* Returns why the check failed, or NULL. */
const char *device_run_check(const struct check *check);

#endif
