/* The families of AArch64 cores. */
#ifndef WEFTCL_TARGET_AARCH64_TUNING_H
#define WEFTCL_TARGET_AARCH64_TUNING_H

#include "target/target.h"
#include "target/tuning.h"

const struct tuning *aarch64_tuning(const struct target *target);

#endif
