/* Builds, compiles and links programs. Each call returns when the work is done. */
#ifndef WEFTCL_RUNTIME_PROGRAM_BUILD_H
#define WEFTCL_RUNTIME_PROGRAM_BUILD_H

#include "runtime/program/program.h"

enum build_step { BUILD_EXECUTABLE, BUILD_OBJECT, BUILD_LINK };

struct build {
    enum build_step step;
    /* Some of the program's, or none for all. */
    struct device_list devices;
    const char *options; /* may be NULL */
    /* The headers of a compile. */
    uint32_t header_count;
    const struct request_input *headers;
    /* The inputs of a link. */
    uint32_t module_count;
    struct module *const *modules;
};

/* Unless it returns CL_INVALID_OPERATION, the program's status, options and log tell the outcome. */
cl_int program_build(cl_program program, const struct build *build);

#endif
