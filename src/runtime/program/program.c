#include "runtime/program/program.h"

#include <stdlib.h>

#include "os/process.h"
#include "runtime/device.h"
#include "runtime/jit/elf.h"
#include "runtime/program/baseline.h"

enum { GRAVE_COUNT = 256 };

/*
 * PyOpenCL releases the program of a failed link once for each copy of its exception. The handle stays readable for a
 * while, so that it gets an error code and not a crash.
 */
static void bury(cl_program program)
{
    static cl_program _Atomic graves[GRAVE_COUNT];
    static atomic_uint next;
    program->object.context = NULL;
    free(atomic_exchange(&graves[next++ % GRAVE_COUNT], program));
}

static void destroy_program(void *handle)
{
    cl_program program = handle;
    bool is_failed_link = program->origin == PROGRAM_FROM_LINK && !program->module;
    module_release(program->module);
    wire_free(&program->binary);
    free(program->constants);
    free(program->log);
    free(program->options);
    free(program->statuses);
    free((void *)program->devices);
    free((void *)program->input.data);
    if (is_failed_link)
        bury(program);
    else
        free(program);
}

/* A binary can be linked and asked for its type without a build. */
static struct module *unpack_binary(struct bytes file)
{
    struct program_binary binary;
    binary_read(file, &binary);
    struct response response;
    response_copy(&response, &(struct reply){.succeeded = true, .content = binary.ir});
    if (response.reply.succeeded)
        return module_create(binary.type, binary.option_flags, binary.options, &response);
    response_free(&response);
    return NULL;
}

cl_program program_create(cl_context context, struct device_list devices, enum program_origin origin,
                          struct bytes input)
{
    cl_program program = malloc(sizeof *program);
    if (!program) {
        free((void *)input.data);
        return NULL;
    }
    *program = (struct _cl_program){
        .origin = origin,
        .input = input,
        .device_count = devices.count,
        .devices = (cl_device_id *)calloc(devices.count, sizeof(cl_device_id)),
        .statuses = calloc(devices.count, sizeof *program->statuses),
        .module = origin == PROGRAM_FROM_BINARY ? unpack_binary(input) : NULL,
    };
    if (!program->devices || !program->statuses || (origin == PROGRAM_FROM_BINARY && !program->module)) {
        destroy_program(program);
        return NULL;
    }
    for (cl_uint i = 0; i < devices.count; i++) {
        program->devices[i] = devices.devices[i];
        program->statuses[i] = CL_BUILD_NONE;
    }
    object_init(program, OBJECT_PROGRAM, context, destroy_program);
    return program;
}

void program_lock(cl_program program)
{
    os_lock(&program->lock);
    if (!program->builder || program->builder == os_process_id())
        return;
    program->builder = 0;
    for (cl_uint i = 0; i < program->device_count; i++)
        if (program->statuses[i] == CL_BUILD_IN_PROGRESS)
            program->statuses[i] = CL_BUILD_NONE;
}

struct bytes program_image_bitcode(struct bytes file)
{
    struct elf elf;
    return elf_open(&elf, file) ? elf_named_content(&elf, ".ocl.ir") : (struct bytes){0};
}

const char *program_classify_binary(struct bytes file, enum program_origin *origin)
{
    *origin = program_image_bitcode(file).size ? PROGRAM_FROM_IMAGE : PROGRAM_FROM_BINARY;
    return *origin == PROGRAM_FROM_IMAGE ? NULL : binary_read(file, &(struct program_binary){0});
}

static int own_index(cl_program program, cl_device_id device)
{
    for (cl_uint i = 0; i < program->device_count; i++)
        if (program->devices[i] == device)
            return (int)i;
    return -1;
}

int program_device_index(cl_program program, cl_device_id device)
{
    int index = -1;
    for (; index < 0 && object_is(device, OBJECT_DEVICE); device = device->parent)
        index = own_index(program, device);
    return index;
}

bool program_runs_on(cl_program program, cl_device_id device)
{
    int index = program_device_index(program, device);
    return index >= 0 && program->statuses[index] == CL_BUILD_SUCCESS;
}

struct module *program_module(cl_program program)
{
    program_lock(program);
    struct module *module = program->builder ? NULL : program->module;
    if (module)
        module_retain(module);
    os_unlock(&program->lock);
    return module;
}

struct module *program_executable(cl_program program)
{
    struct module *module = program_module(program);
    if (module && module->constructed)
        return module;
    module_release(module);
    return NULL;
}

bool program_set_constant(cl_program program, struct spirv_specialization constant)
{
    os_lock(&program->lock);
    uint32_t index = 0;
    while (index < program->constant_count && program->constants[index].id != constant.id)
        index++;
    struct spirv_specialization *constants =
        realloc(program->constants, (program->constant_count + 1) * sizeof constant);
    if (constants) {
        program->constants = constants;
        constants[index] = constant;
        program->constant_count += index == program->constant_count;
    }
    os_unlock(&program->lock);
    return constants;
}

bool program_binary(cl_program program, struct bytes *binary)
{
    *binary = (struct bytes){0};
    const struct module *module = program->module;
    struct program_binary given;
    if (program->origin == PROGRAM_FROM_IMAGE || (program->origin == PROGRAM_FROM_BINARY &&
                                                  !binary_read(program->input, &given) && given.type == module->type)) {
        *binary = program->input;
        return true;
    }
    if (module && !program->binary.output) {
        if (module->constructed)
            baseline_prepare_for_saving(program->module);
        module_save(module, &program->binary);
    }
    if (program->binary.failed) {
        wire_free(&program->binary);
        return false;
    }
    *binary = wire_written(&program->binary);
    return true;
}
