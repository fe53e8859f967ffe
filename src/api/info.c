#include "api/info.h"

#include <string.h>

#include "runtime/error.h"

cl_int info_reserve(struct info_out out, size_t size)
{
    if (out.value && out.size < size)
        return fail(CL_INVALID_VALUE, "param_value_size is %zu, but the answer takes %zu bytes", out.size, size);
    if (out.size_ret)
        *out.size_ret = size;
    return CL_SUCCESS;
}

cl_int info_bytes(struct info_out out, const void *data, size_t size)
{
    cl_int error = info_reserve(out, size);
    if (error == CL_SUCCESS && out.value && size)
        memcpy(out.value, data, size);
    return error;
}

cl_int info_string(struct info_out out, const char *text)
{
    return info_bytes(out, text, strlen(text) + 1);
}

cl_int info_lookup(const struct info_field *fields, size_t count, const void *object, cl_uint name, struct info_out out)
{
    for (size_t i = 0; i < count; i++) {
        if (fields[i].name == name)
            return info_bytes(out, (const char *)object + fields[i].offset, fields[i].size);
    }
    return info_unknown(name);
}

cl_int info_unknown(cl_uint name)
{
    return fail(CL_INVALID_VALUE, "param_name 0x%04X is not a query of this call", name);
}
