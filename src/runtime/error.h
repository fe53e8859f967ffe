/* Says why a call failed: one line to the callback of the context, and to standard error under WEFTCL_LOG. */
#ifndef WEFTCL_RUNTIME_ERROR_H
#define WEFTCL_RUNTIME_ERROR_H

#include "runtime/log.h"
#include "runtime/opencl.h"

/* What this thread is doing for the application. The API layer and the scheduler open these. */
struct error_scope {
    const char *name;
    const void *handle; /* leads to the context; need not be valid */
    struct error_scope *outer;
};

extern _Thread_local struct error_scope *error_scope;

/* The cause names the argument, as in "size is 0". The name of the call and of the code are added. */
__attribute__((format(printf, 2, 3), cold)) void error_report(cl_int code, const char *cause, ...);

/* Reports and gives the code, at any depth: `return fail(CL_INVALID_VALUE, "size is 0");` */
#define fail(code, ...) (error_report(code, __VA_ARGS__), (code))
#define fail_out_of_memory() fail(CL_OUT_OF_HOST_MEMORY, "an allocation failed")

#endif
