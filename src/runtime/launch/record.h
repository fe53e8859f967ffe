/* What an enqueue records of a launch. Only this folder looks inside. */
#ifndef WEFTCL_RUNTIME_LAUNCH_RECORD_H
#define WEFTCL_RUNTIME_LAUNCH_RECORD_H

#include "runtime/command.h"
#include "runtime/plan/arguments.h"
#include "runtime/program/variants.h"

/* One allocation, which ends with the argument block. */
struct launch {
    struct command command;
    struct compiled_kernel *kernel;
    const struct variant_code *code;
    struct plan_request plan;
    struct kernel_launch range;
    bool is_concurrent;
    bool holds_module;
    uint64_t fingerprint; /* 0 if it needs no proof of being short, or can have none */
    struct binding bindings[];
};

#endif
