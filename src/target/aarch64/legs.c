#include "target/legs.h"

const char target_qemu[] = "qemu-aarch64";

const struct leg target_legs[TARGET_MAX_LEGS] = {
    {"cortex-a72", "neon", "cortex-a72", .qemu_model = "cortex-a72"},
    {"neoverse-n1", "neon-dotprod", "neoverse-n1", .qemu_model = "neoverse-n1"},
};
