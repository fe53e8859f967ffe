/* Creates and releases programs. */
#include <stdlib.h>

#include "api/call.h"
#include "runtime/context.h"
#include "runtime/program/program.h"

static struct device_list all_devices(cl_context context)
{
    return (struct device_list){context->device_count, context->devices};
}

static cl_program create_from_copy(cl_context context, struct device_list devices, enum program_origin origin,
                                   struct bytes input, cl_int *errcode_ret)
{
    uint8_t *copy = malloc(input.size + 1);
    cl_program program = NULL;
    if (copy) {
        memcpy(copy, input.data, input.size);
        copy[input.size] = 0;
        program = program_create(context, devices, origin, (struct bytes){copy, input.size});
    }
    return api_result(program, program ? CL_SUCCESS : fail_out_of_memory(), errcode_ret);
}

static size_t piece_length(const char **strings, const size_t *lengths, cl_uint index)
{
    return lengths && lengths[index] ? lengths[index] : strlen(strings[index]);
}

/* Zeros are left out: many applications count the terminator in a length. */
static cl_int join_source(cl_uint count, const char **strings, const size_t *lengths, struct bytes *source)
{
    if (!count || !strings)
        return fail(CL_INVALID_VALUE, "count is 0 or strings is NULL");
    size_t size = 1;
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i])
            return fail(CL_INVALID_VALUE, "strings[%u] is NULL", i);
        if (__builtin_add_overflow(size, piece_length(strings, lengths, i), &size))
            return fail_out_of_memory();
    }
    uint8_t *text = malloc(size);
    if (!text)
        return fail_out_of_memory();
    size = 0;
    for (cl_uint i = 0; i < count; i++) {
        size_t length = piece_length(strings, lengths, i);
        for (size_t at = 0; at < length; at++)
            if (strings[i][at])
                text[size++] = (uint8_t)strings[i][at];
    }
    text[size] = 0;
    *source = (struct bytes){text, size};
    return CL_SUCCESS;
}

cl_program CL_API_CALL clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                                 const size_t *lengths, cl_int *errcode_ret)
{
    API_CALL(context);
    if (!object_is(context, OBJECT_CONTEXT))
        return api_result(NULL, api_invalid(OBJECT_CONTEXT, "context"), errcode_ret);
    struct bytes source;
    cl_int error = join_source(count, strings, lengths, &source);
    if (error)
        return api_result(NULL, error, errcode_ret);
    cl_program program = program_create(context, all_devices(context), PROGRAM_FROM_SOURCE, source);
    return api_result(program, program ? CL_SUCCESS : fail_out_of_memory(), errcode_ret);
}

cl_program CL_API_CALL clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *errcode_ret)
{
    API_CALL(context);
    if (!object_is(context, OBJECT_CONTEXT))
        return api_result(NULL, api_invalid(OBJECT_CONTEXT, "context"), errcode_ret);
    if (!il || !length)
        return api_result(NULL, fail(CL_INVALID_VALUE, "il is NULL or length is 0"), errcode_ret);
    const char *fault = spirv_check_framing(il, length);
    if (fault)
        return api_result(NULL, fail(CL_INVALID_VALUE, "il is no valid SPIR-V: %s", fault), errcode_ret);
    return create_from_copy(context, all_devices(context), PROGRAM_FROM_SPIRV, (struct bytes){il, length}, errcode_ret);
}

static cl_int check_context_devices(cl_context context, struct device_list list)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return api_invalid(OBJECT_CONTEXT, "context");
    if (!list.count || !list.devices)
        return fail(CL_INVALID_VALUE, "num_devices is 0 or device_list is NULL");
    for (cl_uint i = 0; i < list.count; i++)
        if (!context_has_device(context, list.devices[i]))
            return fail(CL_INVALID_DEVICE, "device_list[%u] is not in the context", i);
    return CL_SUCCESS;
}

static cl_int check_binary(cl_uint index, struct bytes file, enum program_origin *origin)
{
    if (!file.data || !file.size)
        return fail(CL_INVALID_VALUE, "binaries[%u] is NULL or lengths[%u] is 0", index, index);
    const char *fault = program_classify_binary(file, origin);
    return fault ? fail(CL_INVALID_BINARY, "binaries[%u] cannot be loaded: %s", index, fault) : CL_SUCCESS;
}

/* Machine code may differ, but the devices of a program share everything else. */
static bool is_same_program(struct bytes a, struct bytes b)
{
    struct program_binary first;
    struct program_binary second;
    if (binary_read(a, &first) || binary_read(b, &second))
        return digest_equal(digest_of(a), digest_of(b));
    return first.type == second.type && first.option_flags == second.option_flags &&
           digest_equal(digest_of(first.ir), digest_of(second.ir));
}

cl_program CL_API_CALL clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                                 const cl_device_id *device_list, const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *binary_status,
                                                 cl_int *errcode_ret)
{
    API_CALL(context);
    struct device_list devices = {num_devices, device_list};
    cl_int error = check_context_devices(context, devices);
    if (error)
        return api_result(NULL, error, errcode_ret);
    if (!lengths || !binaries)
        return api_result(NULL, fail(CL_INVALID_VALUE, "lengths or binaries is NULL"), errcode_ret);

    struct bytes first = {binaries[0], lengths[0]};
    enum program_origin origin = PROGRAM_FROM_BINARY;
    for (cl_uint i = 0; i < num_devices; i++) {
        struct bytes file = {binaries[i], lengths[i]};
        cl_int status = check_binary(i, file, &origin);
        if (i && !status && !error && !is_same_program(first, file))
            status = fail(CL_INVALID_BINARY, "binaries[%u] is another program than binaries[0]", i);
        if (binary_status)
            binary_status[i] = status;
        error = error ? error : status;
    }
    return error ? api_result(NULL, error, errcode_ret)
                 : create_from_copy(context, devices, origin, first, errcode_ret);
}

cl_program CL_API_CALL clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                                         const cl_device_id *device_list, const char *kernel_names,
                                                         cl_int *errcode_ret)
{
    API_CALL(context);
    (void)kernel_names;
    cl_int error = check_context_devices(context, (struct device_list){num_devices, device_list});
    return api_result(NULL, error ? error : fail(CL_INVALID_VALUE, "kernel_names: the device has no built-in kernels"),
                      errcode_ret);
}

cl_int CL_API_CALL clRetainProgram(cl_program program)
{
    API_CALL(program);
    return api_retain(program, OBJECT_PROGRAM);
}

cl_int CL_API_CALL clReleaseProgram(cl_program program)
{
    API_CALL(program);
    return api_release(program, OBJECT_PROGRAM);
}

cl_int CL_API_CALL clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                                               void *user_data)
{
    API_CALL(program);
    (void)user_data;
    if (!object_is(program, OBJECT_PROGRAM))
        return api_invalid(OBJECT_PROGRAM, "program");
    if (!pfn_notify)
        return fail(CL_INVALID_VALUE, "pfn_notify is NULL");
    return fail(CL_INVALID_OPERATION, "release callbacks belong to OpenCL 2.2 alone");
}

cl_int CL_API_CALL clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                                      const void *spec_value)
{
    API_CALL(program);
    if (!object_is(program, OBJECT_PROGRAM))
        return api_invalid(OBJECT_PROGRAM, "program");
    if (program->origin != PROGRAM_FROM_SPIRV)
        return fail(CL_INVALID_PROGRAM, "program was not created from SPIR-V");
    struct spirv_specialization constant = {.id = spec_id};
    size_t size = spirv_specialization_size(program->input.data, program->input.size, spec_id);
    if (!size || size > sizeof constant.value)
        return fail(CL_INVALID_SPEC_ID, "spec_id %u is not in the module", spec_id);
    if (!spec_value || spec_size != size)
        return fail(CL_INVALID_VALUE, "spec_value is NULL, or spec_size is not %zu", size);
    memcpy(&constant.value, spec_value, size);
    return program_set_constant(program, constant) ? CL_SUCCESS : fail_out_of_memory();
}
