/* Program objects. All devices are the same CPU, so a program has one module for all that it was built for. */
#ifndef WEFTCL_RUNTIME_PROGRAM_PROGRAM_H
#define WEFTCL_RUNTIME_PROGRAM_PROGRAM_H

#include "runtime/object.h"
#include "runtime/program/module.h"

enum program_origin {
    PROGRAM_FROM_SOURCE,
    PROGRAM_FROM_SPIRV,
    PROGRAM_FROM_BINARY,
    /* An ahead-of-time image for Intel's CPU runtime, of which only the bitcode is used. */
    PROGRAM_FROM_IMAGE,
    PROGRAM_FROM_LINK,
};

struct device_list {
    cl_uint count;
    const cl_device_id *devices;
};

struct _cl_program {
    struct object object;
    enum program_origin origin;
    struct bytes input; /* owned, and followed by a zero */
    cl_uint device_count;
    cl_device_id *devices;

    /* Guards the rest. While there are kernels, the statuses and the module do not change. */
    struct os_lock lock;
    uint64_t builder; /* the process in which it is being built, or 0 */
    unsigned kernel_count;
    cl_build_status *statuses; /* for each device */
    char *options;
    char *log;
    struct module *module;
    /* Made at the first query, so that the size and the content agree. */
    struct wire binary;
    uint32_t constant_count;
    struct spirv_specialization *constants;
};

/* Takes over `input`, which is from malloc() and followed by a zero, also on failure. NULL if out of memory. */
cl_program program_create(cl_context context, struct device_list devices, enum program_origin origin,
                          struct bytes input);

/* Takes the lock. A build that another thread had begun at a fork is forgotten in the child, where it cannot end. */
void program_lock(cl_program program);

/* NULL, or why `file` is neither a binary of ours nor an image. */
const char *program_classify_binary(struct bytes file, enum program_origin *origin);
/* The bitcode of an image; empty if `file` is none. */
struct bytes program_image_bitcode(struct bytes file);

/* The position in `devices` of the device or of its nearest ancestor, or -1. */
int program_device_index(cl_program program, cl_device_id device);
bool program_runs_on(cl_program program, cl_device_id device);

/* The module, retained, or NULL. The second gives only an executable that has been built. */
struct module *program_module(cl_program program);
struct module *program_executable(cl_program program);

bool program_set_constant(cl_program program, struct spirv_specialization constant);
/* Empty if there is none. The caller holds the lock. False if out of memory. */
bool program_binary(cl_program program, struct bytes *binary);

#endif
