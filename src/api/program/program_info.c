/* Queries of programs. */
#include <stdlib.h>

#include "api/call.h"
#include "api/info.h"
#include "api/program/checks.h"
#include "api/program/host_pipe.h"
#include "runtime/program/program.h"

static const struct info_field program_fields[] = {
    INFO_FIELD(CL_PROGRAM_CONTEXT, struct _cl_program, object.context),
    INFO_FIELD(CL_PROGRAM_NUM_DEVICES, struct _cl_program, device_count),
};

/* Frees `text`; NULL is a failed allocation. */
static cl_int answer_and_free(struct info_out out, char *text)
{
    cl_int error = text ? info_string(out, text) : fail_out_of_memory();
    free(text);
    return error;
}

static cl_int binary_query(cl_program program, cl_program_info name, struct info_out out)
{
    cl_int error = info_reserve(out, program->device_count * sizeof(size_t));
    if (error || !out.value)
        return error;

    os_lock(&program->lock);
    struct bytes binary;
    bool made = program_binary(program, &binary);
    bool is_given = program->origin == PROGRAM_FROM_BINARY || program->origin == PROGRAM_FROM_IMAGE;
    for (cl_uint i = 0; made && i < program->device_count; i++) {
        size_t length = is_given || program->statuses[i] == CL_BUILD_SUCCESS ? binary.size : 0;
        if (name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)out.value)[i] = length;
        else if (length && ((unsigned char **)out.value)[i])
            memcpy(((unsigned char **)out.value)[i], binary.data, length);
    }
    os_unlock(&program->lock);
    return made ? CL_SUCCESS : fail_out_of_memory();
}

static char *kernel_names(const struct program_description *description)
{
    size_t size = 1;
    for (uint32_t i = 0; i < description->kernel_count; i++)
        size += strlen(description->kernels[i].name) + 1;
    char *names = calloc(size, 1);
    char *end = names;
    for (uint32_t i = 0; names && i < description->kernel_count; i++) {
        if (description->kernels[i].flags & KERNEL_HIDDEN)
            continue;
        if (end != names)
            *end++ = ';';
        struct bytes name = bytes_of_string(description->kernels[i].name);
        memcpy(end, name.data, name.size);
        end += name.size;
    }
    return names;
}

static cl_int executable_query(const struct module *module, cl_program_info name, struct info_out out)
{
    switch (name) {
    case CL_PROGRAM_NUM_KERNELS:
        return INFO_VALUE(out, size_t, module->description->kernel_count - module_count_kernels(module, KERNEL_HIDDEN));
    case CL_PROGRAM_KERNEL_NAMES: return answer_and_free(out, kernel_names(module->description));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
        return INFO_VALUE(out, cl_bool, module_count_kernels(module, KERNEL_CONSTRUCTOR) > 0);
    default: return INFO_VALUE(out, cl_bool, module_count_kernels(module, KERNEL_DESTRUCTOR) > 0);
    }
}

cl_int CL_API_CALL clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                                    void *param_value, size_t *param_value_size_ret)
{
    API_CALL(program);
    if (!object_is(program, OBJECT_PROGRAM))
        return api_invalid(OBJECT_PROGRAM, "program");
    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PROGRAM_REFERENCE_COUNT: return INFO_VALUE(out, cl_uint, object_reference_count(program));
    case CL_PROGRAM_DEVICES:
        return info_bytes(out, (const void *)program->devices, program->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return info_string(out, program->origin == PROGRAM_FROM_SOURCE ? (const char *)program->input.data : "");
    case CL_PROGRAM_IL:
        return info_bytes(out, program->input.data, program->origin == PROGRAM_FROM_SPIRV ? program->input.size : 0);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES: return binary_query(program, param_name, out);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: {
        struct module *module;
        cl_int error = api_take_executable(program, &module);
        if (module)
            error = executable_query(module, param_name, out);
        module_release(module);
        return error;
    }
    case CL_PROGRAM_NUM_HOST_PIPES_INTEL:
    case CL_PROGRAM_HOST_PIPE_NAMES_INTEL: return program_pipe_query(program, param_name, out);
    default: return info_lookup(program_fields, ARRAY_LEN(program_fields), program, param_name, out);
    }
}

/* Copied under the lock, which must not be held while an error is reported. */
struct build_state {
    cl_build_status status;
    cl_program_binary_type type;
    size_t variable_bytes;
    char *text;
};

static struct build_state read_state(cl_program program, int device_index, cl_program_build_info name)
{
    program_lock(program);
    const struct module *module = program->module;
    struct build_state state = {.status = program->statuses[device_index], .type = CL_PROGRAM_BINARY_TYPE_NONE};
    if (module && (state.status == CL_BUILD_SUCCESS || program->origin == PROGRAM_FROM_BINARY)) {
        state.type = module->type;
        state.variable_bytes = module->variable_bytes;
    } else if (program->origin == PROGRAM_FROM_IMAGE) {
        state.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    }
    bool was_built = state.status != CL_BUILD_NONE && program->options && program->log;
    if (name == CL_PROGRAM_BUILD_OPTIONS)
        state.text = strdup(was_built ? program->options : "");
    else if (name == CL_PROGRAM_BUILD_LOG)
        state.text = was_built ? module_read_log(module, program->log) : strdup("");
    os_unlock(&program->lock);
    return state;
}

cl_int CL_API_CALL clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    API_CALL(program);
    if (!object_is(program, OBJECT_PROGRAM))
        return api_invalid(OBJECT_PROGRAM, "program");
    int index = program_device_index(program, device);
    if (index < 0)
        return fail(CL_INVALID_DEVICE, "device is not a device of program");
    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    struct build_state state = read_state(program, index, param_name);
    switch (param_name) {
    case CL_PROGRAM_BUILD_STATUS: return INFO_VALUE(out, cl_build_status, state.status);
    case CL_PROGRAM_BINARY_TYPE: return INFO_VALUE(out, cl_program_binary_type, state.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return INFO_VALUE(out, size_t, state.variable_bytes);
    case CL_PROGRAM_BUILD_OPTIONS:
    case CL_PROGRAM_BUILD_LOG: return answer_and_free(out, state.text);
    default: return info_unknown(param_name);
    }
}
