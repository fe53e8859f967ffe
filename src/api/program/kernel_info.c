/* Queries of kernels and their arguments. */
#include "api/call.h"
#include "api/host_pipe.h"
#include "api/info.h"
#include "api/program/checks.h"
#include "runtime/device.h"
#include "runtime/launch/range.h"
#include "runtime/program/kernel.h"

static const struct info_field kernel_fields[] = {
    INFO_FIELD(CL_KERNEL_CONTEXT, struct _cl_kernel, object.context),
    INFO_FIELD(CL_KERNEL_PROGRAM, struct _cl_kernel, program),
};

static const cl_kernel_arg_address_qualifier address_qualifiers[ARGUMENT_KIND_COUNT] = {
    [ARGUMENT_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,   [ARGUMENT_INTEGER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    [ARGUMENT_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,   [ARGUMENT_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
    [ARGUMENT_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,     [ARGUMENT_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
    [ARGUMENT_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE, [ARGUMENT_PIPE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    [ARGUMENT_QUEUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
};

static const cl_kernel_arg_access_qualifier access_qualifiers[ACCESS_COUNT] = {
    [ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
    [ACCESS_READ_ONLY] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
    [ACCESS_WRITE_ONLY] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
    [ACCESS_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
};

cl_int CL_API_CALL clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                                   void *param_value, size_t *param_value_size_ret)
{
    API_CALL(kernel);
    if (!object_is(kernel, OBJECT_KERNEL))
        return api_invalid(OBJECT_KERNEL, "kernel");
    const struct kernel_description *description = kernel->compiled->description;
    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_FUNCTION_NAME: return info_string(out, description->name);
    case CL_KERNEL_NUM_ARGS: return INFO_VALUE(out, cl_uint, description->argument_count);
    case CL_KERNEL_REFERENCE_COUNT: return INFO_VALUE(out, cl_uint, object_reference_count(kernel));
    case CL_KERNEL_ATTRIBUTES:
        return info_string(out, kernel->program->origin == PROGRAM_FROM_SOURCE ? description->attributes : "");
    default: return info_lookup(kernel_fields, ARRAY_LEN(kernel_fields), kernel, param_name, out);
    }
}

cl_int CL_API_CALL clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                                      size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    API_CALL(kernel);
    if (!object_is(kernel, OBJECT_KERNEL))
        return api_invalid(OBJECT_KERNEL, "kernel");
    cl_int error = api_check_argument_index(kernel, arg_indx);
    if (error)
        return error;
    const struct argument_description *argument = &kernel->compiled->description->arguments[arg_indx];
    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return INFO_VALUE(out, cl_kernel_arg_address_qualifier, address_qualifiers[argument->kind]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return INFO_VALUE(out, cl_kernel_arg_access_qualifier, access_qualifiers[argument->access]);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return INFO_VALUE(out, cl_kernel_arg_type_qualifier, argument->qualifiers & ~QUALIFIER_HOST_ACCESSIBLE);
    case CL_KERNEL_ARG_HOST_ACCESSIBLE_PIPE_INTEL:
        if (!device_has_extension(kernel->program->devices[0], HOST_PIPE_EXTENSION))
            return info_unknown(param_name);
        return INFO_VALUE(out, cl_bool, (argument->qualifiers & QUALIFIER_HOST_ACCESSIBLE) != 0);
    case CL_KERNEL_ARG_TYPE_NAME: return info_string(out, argument->type_name);
    case CL_KERNEL_ARG_NAME: return info_string(out, argument->name);
    default: return info_unknown(param_name);
    }
}

static cl_int check_kernel_device(cl_kernel kernel, cl_device_id device)
{
    if (!object_is(kernel, OBJECT_KERNEL))
        return api_invalid(OBJECT_KERNEL, "kernel");
    if (!device && kernel->program->device_count > 1)
        return fail(CL_INVALID_DEVICE, "device is NULL, but kernel has several");
    if (device && program_device_index(kernel->program, device) < 0)
        return fail(CL_INVALID_DEVICE, "device is not a device of kernel");
    return CL_SUCCESS;
}

static cl_ulong local_memory_bytes(cl_kernel kernel)
{
    const struct kernel_description *description = kernel->compiled->description;
    uint64_t bytes = arguments_place_local(description, kernel->arguments.bindings, NULL);
    return __builtin_add_overflow(bytes, description->local_bytes, &bytes) ? CL_ULONG_MAX : bytes;
}

cl_int CL_API_CALL clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                            size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    API_CALL(kernel);
    cl_int error = check_kernel_device(kernel, device);
    if (error)
        return error;
    const struct compiled_kernel *compiled = kernel->compiled;
    const uint32_t *required = compiled->description->required_size;
    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return INFO_VALUE(out, size_t, compiled->plan.max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return info_bytes(out, (size_t[]){required[0], required[1], required[2]}, 3 * sizeof(size_t));
    case CL_KERNEL_LOCAL_MEM_SIZE: return INFO_VALUE(out, cl_ulong, local_memory_bytes(kernel));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return INFO_VALUE(out, cl_ulong, compiled->description->private_bytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return INFO_VALUE(out, cl_ulong, 0);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return INFO_VALUE(out, size_t, compiled->plan.sub_group_size);
    default: return info_unknown(param_name);
    }
}

static bool is_size_list(size_t bytes)
{
    return bytes == sizeof(size_t) || bytes == 2 * sizeof(size_t) || bytes == 3 * sizeof(size_t);
}

static cl_int sub_groups_of_size(const struct compiled_kernel *kernel, struct bytes input, struct info_out out)
{
    size_t local[3] = {1, 1, 1};
    if (!input.data || !is_size_list(input.size))
        return fail(CL_INVALID_VALUE, "input_value is not a local size of one to three dimensions");
    memcpy(local, input.data, input.size);
    return INFO_VALUE(out, size_t, sub_group_count(kernel, local[0] * local[1] * local[2]));
}

static cl_int size_of_sub_groups(const struct compiled_kernel *kernel, struct bytes input, struct info_out out)
{
    size_t count;
    if (!input.data || input.size != sizeof count)
        return fail(CL_INVALID_VALUE, "input_value is not one size_t");
    memcpy(&count, input.data, sizeof count);

    const uint32_t *required = kernel->description->required_size;
    size_t local[3] = {count * kernel->plan.sub_group_size, 1, 1};
    bool possible = count && count <= kernel->plan.max_group_size / kernel->plan.sub_group_size;
    for (int d = 0; required[0] && d < 3; d++)
        local[d] = required[d];
    if (!possible || sub_group_count(kernel, local[0] * local[1] * local[2]) != count)
        memset(local, 0, sizeof local);
    return info_bytes(out, local, is_size_list(out.size) ? out.size : sizeof local);
}

cl_int CL_API_CALL clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info param_name,
                                           size_t input_value_size, const void *input_value, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    API_CALL(kernel);
    cl_int error = check_kernel_device(kernel, device);
    if (error)
        return error;
    const struct compiled_kernel *compiled = kernel->compiled;
    struct bytes input = {input_value, input_value_size};
    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: return INFO_VALUE(out, size_t, compiled->plan.sub_group_size);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return sub_groups_of_size(compiled, input, out);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: return size_of_sub_groups(compiled, input, out);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return INFO_VALUE(out, size_t, sub_group_count(compiled, compiled->plan.max_group_size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return INFO_VALUE(out, size_t, compiled->description->required_sub_group_count);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return INFO_VALUE(out, size_t, compiled->description->required_sub_group_size);
    default: return info_unknown(param_name);
    }
}
