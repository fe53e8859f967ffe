#include "runtime/program/build.h"

#include <stdio.h>
#include <stdlib.h>

#include "abi/program/options.h"
#include "os/process.h"
#include "runtime/context.h"
#include "runtime/error.h"
#include "runtime/program/baseline.h"
#include "runtime/program/compile.h"
#include "runtime/settings.h"

static const struct step_errors {
    cl_int bad_options;
    cl_int failure;
} step_errors[] = {
    [BUILD_EXECUTABLE] = {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE},
    [BUILD_OBJECT] = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
    [BUILD_LINK] = {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE},
};

struct job {
    cl_program program;
    const struct build *build;
    struct request request;
    enum binary_type type;
    uint32_t option_flags;
    struct response response;
    /* What a binary of this very compiler brings along. */
    bool has_shortcut;
    struct wire shortcut_wire;
    struct binary_shortcut shortcut;
};

static void run_request(struct job *job, enum request_kind kind, struct request_input *inputs, uint32_t count)
{
    job->request.kind = kind;
    job->request.inputs = inputs;
    job->request.input_count = count;
    job->request.executable = job->type == BINARY_EXECUTABLE;
    if (inputs)
        compile_to_ir(job->request, &job->response);
    else
        response_fail_for_memory(&job->response);
}

static void compile_source(struct job *job)
{
    uint32_t count = 1 + job->build->header_count;
    struct request_input *inputs = calloc(count, sizeof *inputs);
    for (uint32_t i = 0; inputs && i < count; i++)
        inputs[i] = i ? job->build->headers[i - 1] : (struct request_input){.content = job->program->input};
    job->request.option_flags = job->option_flags;
    run_request(job, REQUEST_SOURCE, inputs, count);
    free(inputs);
}

static bool is_closed_library(const struct module *module)
{
    return module->type == BINARY_LIBRARY && !(module->option_flags & OPTION_ENABLE_LINK_OPTIONS);
}

static void link_modules(struct job *job)
{
    const struct build *build = job->build;
    struct request_input *inputs = calloc(build->module_count, sizeof *inputs);
    /* The result may be as inexact as every input allows, and as easy to debug as any asks. */
    uint32_t of_all = UINT32_MAX;
    uint32_t of_any = 0;
    for (uint32_t i = 0; inputs && i < build->module_count; i++) {
        inputs[i].content = build->modules[i]->ir.content;
        of_all &= build->modules[i]->option_flags;
        of_any |= build->modules[i]->option_flags;
        /* Math options hold for a whole kernel, so they cannot spare just the library's code. */
        if (is_closed_library(build->modules[i]))
            job->option_flags &= ~(uint32_t)(OPTIONS_OF_INEXACT_MATH | OPTION_ENABLE_LINK_OPTIONS);
    }
    of_all &= ~(uint32_t)OPTION_ENABLE_LINK_OPTIONS;
    job->option_flags |= of_all | (of_any & (OPTION_DEBUG | OPTION_NO_OPTIMIZE | OPTION_FROM_IL | OPTION_FPGA));
    run_request(job, REQUEST_LINK, inputs, build->module_count);
    free(inputs);
}

/* The IR of another compiler's binary is linked again, which brings it and its description up to date. */
static void revive_binary(struct job *job)
{
    struct program_binary binary;
    binary_read(job->program->input, &binary);
    job->option_flags = binary.option_flags | (job->option_flags & OPTION_UNIFORM_GROUPS);
    if (digest_equal(binary.compiler, compiler_id())) {
        job->shortcut_wire = wire_reader(binary.shortcut);
        wire_shortcut(&job->shortcut_wire, &job->shortcut);
        job->has_shortcut = wire_finished(&job->shortcut_wire);
    }
    job->request.options = "";
    if (job->has_shortcut)
        response_copy(
            &job->response,
            &(struct reply){.succeeded = true, .content = binary.ir, .description = job->shortcut.description});
    else
        run_request(job, REQUEST_LINK, &(struct request_input){.content = binary.ir}, 1);
}

/* As with a binary, the options come too late to change the code. */
static void build_linked(struct job *job)
{
    const struct module *linked = job->program->module;
    job->option_flags = linked->option_flags | (job->option_flags & OPTION_UNIFORM_GROUPS);
    job->request.options = "";
    run_request(job, REQUEST_LINK, &(struct request_input){.content = linked->ir.content}, 1);
}

static void translate(struct job *job)
{
    struct bytes input = job->program->input;
    switch (job->program->origin) {
    case PROGRAM_FROM_SOURCE: compile_source(job); break;
    case PROGRAM_FROM_SPIRV: run_request(job, REQUEST_SPIRV, &(struct request_input){.content = input}, 1); break;
    case PROGRAM_FROM_IMAGE:
        run_request(job, REQUEST_BITCODE, &(struct request_input){.content = program_image_bitcode(input)}, 1);
        break;
    case PROGRAM_FROM_BINARY: revive_binary(job); break;
    case PROGRAM_FROM_LINK:
        if (job->build->step == BUILD_LINK)
            link_modules(job);
        else
            build_linked(job);
        break;
    }
}

/* False, with the cause in the response, if they are invalid. */
static bool read_options(struct job *job)
{
    struct build_options options;
    enum option_stage stage = job->build->step == BUILD_LINK ? STAGE_LINK : STAGE_COMPILE;
    bool valid = options_parse(&options, job->request.options, stage);
    if (!options.words)
        response_fail_for_memory(&job->response);
    else if (!valid)
        response_fail(&job->response, "%s", options.error);
    job->option_flags = options.flags & ~(uint32_t)OPTION_CREATE_LIBRARY;
    if (job->program->origin == PROGRAM_FROM_SPIRV || job->program->origin == PROGRAM_FROM_IMAGE)
        job->option_flags |= OPTION_FROM_IL;
    if (options.flags & OPTION_CREATE_LIBRARY)
        job->type = BINARY_LIBRARY;
    options_free(&options);
    return valid;
}

/* NULL on failure. `*log` is for free(), and NULL if out of memory. */
static struct module *make_module(struct job *job, char **log)
{
    *log = strdup(job->response.reply.log);
    if (!*log || !job->response.reply.succeeded)
        return NULL;
    struct module *module = module_create(job->type, job->option_flags, job->request.options, &job->response);
    job->response.lacks_memory = !module;
    if (!module || job->type != BINARY_EXECUTABLE ||
        module_activate(module, context_device_class(job->program->object.context),
                        job->has_shortcut ? &job->shortcut : NULL))
        return module;
    free(*log);
    *log = module_read_log(module, module->response.reply.log);
    module_release(module);
    return NULL;
}

/* What is built for a device is built for its sub-devices. */
static bool is_built_for(cl_program program, struct device_list devices, cl_device_id device)
{
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < devices.count; i++)
            if (program->devices[program_device_index(program, devices.devices[i])] == device)
                return true;
    return !devices.count;
}

static void set_statuses(cl_program program, struct device_list devices, cl_build_status status)
{
    for (cl_uint i = 0; i < program->device_count; i++)
        if (is_built_for(program, devices, program->devices[i]))
            program->statuses[i] = status;
}

static cl_int begin(struct job *job)
{
    cl_program program = job->program;
    program_lock(program);
    bool building = program->builder;
    unsigned kernel_count = program->kernel_count;
    size_t constant_bytes = program->constant_count * sizeof *program->constants;
    job->request.constants = malloc(constant_bytes + 1);
    if (!building && !kernel_count && job->request.constants) {
        program->builder = os_process_id();
        set_statuses(program, job->build->devices, CL_BUILD_IN_PROGRESS);
        job->request.constant_count = program->constant_count;
        if (constant_bytes)
            memcpy(job->request.constants, program->constants, constant_bytes);
    }
    os_unlock(&program->lock);
    if (building)
        return fail(CL_INVALID_OPERATION, "program is being built");
    if (kernel_count)
        return fail(CL_INVALID_OPERATION, "program still has %u kernels", kernel_count);
    return job->request.constants ? CL_SUCCESS : fail_out_of_memory();
}

static bool same_code(const struct module *a, const struct module *b)
{
    return a && b && a->type == b->type && a->option_flags == b->option_flags &&
           digest_equal(a->ir.digest, b->ir.digest);
}

/* Takes over `module` and `log`. */
static void finish(const struct job *job, struct module *module, char *log)
{
    cl_program program = job->program;
    char *options = strdup(job->build->options ? job->build->options : "");
    os_lock(&program->lock);
    /* Devices that were built for earlier must not come to run other code than they were given. */
    for (cl_uint i = 0; i < program->device_count; i++)
        if (program->statuses[i] == CL_BUILD_SUCCESS && !same_code(module, program->module))
            program->statuses[i] = CL_BUILD_NONE;
    set_statuses(program, job->build->devices, module ? CL_BUILD_SUCCESS : CL_BUILD_ERROR);
    free(program->options);
    free(program->log);
    program->options = options;
    program->log = log;
    struct module *replaced = NULL;
    bool is_made_from_module = program->origin == PROGRAM_FROM_BINARY || program->origin == PROGRAM_FROM_LINK;
    if (module || !is_made_from_module) {
        replaced = program->module;
        program->module = module;
        wire_free(&program->binary);
    }
    program->builder = 0;
    os_unlock(&program->lock);
    module_release(replaced);
}

/* The line of the log that best names the cause. */
static cl_int report_failure(cl_int code, const char *log)
{
    const char *line = strstr(log, "error");
    for (line = line ? line : log; line > log && line[-1] != '\n';)
        line--;
    return fail(code, "%.*s", (int)strcspn(line, "\n"), line);
}

/* A SYCL runtime drops the log, and throws an exception that says nothing of the cause. */
static void echo_log(const char *log)
{
    while (*log) {
        size_t length = strcspn(log, "\n");
        if (length)
            log_warning("%.*s", (int)length, log);
        log += log[length] ? length + 1 : length;
    }
}

static cl_int run_job(struct job *job)
{
    const struct step_errors *errors = &step_errors[job->build->step];
    bool valid = read_options(job);
    if (valid)
        translate(job);
    char *log;
    struct module *module = make_module(job, &log);
    if (log && (job->option_flags & OPTION_FROM_IL))
        echo_log(log);
    /* The context's callback may ask for the log, so the report comes last, from a copy. */
    char *cause = module || !log || job->response.lacks_memory ? NULL : strdup(log);
    if (module && module->constructed)
        baseline_anticipate_program(module);
    finish(job, module, log);
    if (module)
        return CL_SUCCESS;
    cl_int error = cause ? report_failure(valid ? errors->failure : errors->bad_options, cause) : fail_out_of_memory();
    free(cause);
    return error;
}

cl_int program_build(cl_program program, const struct build *build)
{
    char *options;
    const char *forced = settings.fast_relaxed_math ? "-cl-fast-relaxed-math " : "";
    if (asprintf(&options, "%s%s%s", context_device_class(program->object.context)->build_options, forced,
                 build->options ? build->options : "") < 0)
        return fail_out_of_memory();
    struct job job = {.program = program,
                      .build = build,
                      .request.options = options,
                      .type = build->step == BUILD_OBJECT ? BINARY_OBJECT : BINARY_EXECUTABLE};
    cl_int error = begin(&job);
    if (!error)
        error = run_job(&job);
    response_free(&job.response);
    wire_free(&job.shortcut_wire);
    free(job.request.constants);
    free(options);
    return error;
}
