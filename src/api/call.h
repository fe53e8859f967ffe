/*
 * What all entry points share. They are defined under their standard names, are listed in dispatch.c, and
 * never call each other.
 */
#ifndef WEFTCL_API_CALL_H
#define WEFTCL_API_CALL_H

#include "runtime/error.h"
#include "runtime/object.h"
#include "runtime/queue.h"
#include "runtime/trace.h"

struct api_call {
    struct error_scope scope;
    uint64_t start_ns;
};

static inline void api_call_end(const struct api_call *call)
{
    error_scope = call->scope.outer;
    trace_end("api", call->scope.name, call->start_ns);
}

/*
 * The first line of every entry point. Until it returns, fail() names this call and tells the context that `handle`
 * belongs to. The handle has not been checked yet, and may be NULL.
 */
#define API_CALL(handle)                                                                                \
    __attribute__((cleanup(api_call_end))) struct api_call api_call = {{__func__, handle, error_scope}, \
                                                                       trace_begin()};                  \
    error_scope = &api_call.scope

/* Reports that `argument` is no object of this kind, and gives the kind's CL_INVALID_* code. */
cl_int api_invalid(enum object_kind kind, const char *argument);

/* The whole of a clRetain* or clRelease* call. */
cl_int api_retain(void *handle, enum object_kind kind);
cl_int api_release(void *handle, enum object_kind kind);

/* Ends a call that returns a pointer: stores the code, and gives `result` on success and otherwise NULL. */
static inline void *api_result(void *result, cl_int error, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = error;
    return error == CL_SUCCESS ? result : NULL;
}

/* Checks that each of `count` events is valid and belongs to the context; `invalid` is the code if one is not valid. */
cl_int api_check_events(cl_context context, cl_uint count, const cl_event *events, cl_int invalid);

cl_int api_check_host_queue(cl_command_queue queue);
/* Checks the queue and the wait list. Then build a command and call queue_submit(). */
cl_int api_check_enqueue(const struct enqueue *request);

#endif
