#include "target/legs.h"

#include <stddef.h>

const char target_qemu[] = "qemu-x86_64";

const struct leg target_legs[TARGET_MAX_LEGS] = {
    {"haswell", "avx2", "haswell", "-hsw", "Haswell,check=off", {"corei7_haswell_4770", "", false}},
    {"broadwell", "avx2", "broadwell", "-bdw", "Broadwell,check=off", {"broadwell_ult", "", false}},
    {"skylake",
     "avx2",
     "skylake",
     "-skl",
     "Skylake-Client,+clflushopt,check=off",
     {"corei7_skylake_x", "avx512f", true}},
    {"skylake-sp", "avx512", "skylake-avx512", "-skx", NULL, {"corei7_skylake_x", "", false}},
    {"cascadelake", "avx512-vnni", "cascadelake", "-clx", NULL, {"corei7_icelake_u", "pku,fsrm", true}},
};
