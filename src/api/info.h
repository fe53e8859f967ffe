/* Answers the clGet*Info calls. Each function checks the size, copies, and reports a failure. */
#ifndef WEFTCL_API_INFO_H
#define WEFTCL_API_INFO_H

#include <stddef.h>

#include "runtime/opencl.h"

/* The last three arguments of the call. */
struct info_out {
    size_t size;
    void *value;
    size_t *size_ret;
};

struct info_field {
    cl_uint name;
    size_t offset;
    size_t size;
};

#define INFO_FIELD(name, type, member) {name, offsetof(type, member), sizeof(__typeof__(((type *)0)->member))}
#define INFO_VALUE(out, type, value) info_bytes(out, &(type){value}, sizeof(type))

/* For an answer that the caller writes itself, on success and if `out.value` is not NULL. */
cl_int info_reserve(struct info_out out, size_t size);
cl_int info_bytes(struct info_out out, const void *data, size_t size);
cl_int info_string(struct info_out out, const char *text);
/* Answers with a member of `object`, or as info_unknown() does. */
cl_int info_lookup(const struct info_field *fields, size_t count, const void *object, cl_uint name,
                   struct info_out out);
/* CL_INVALID_VALUE. */
cl_int info_unknown(cl_uint name);

#endif
