#include "compiler/driver/task.h"

#include <string.h>

#include "abi/program/options.h"
#include "compiler/frontend/executable.h"
#include "compiler/frontend/opencl_c.h"
#include "compiler/frontend/portable.h"
#include "compiler/spirv/spirv.h"

/* Without a handler, LLVM prints its errors and exits. */
static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *user)
{
    struct pass *pass = user;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError) {
        char *message = LLVMGetDiagInfoDescription(diagnostic);
        PASS_FAIL(pass, "%s", message);
        LLVMDisposeMessage(message);
    }
}

void task_begin(struct task *task)
{
    LLVMContextRef context = LLVMContextCreate();
    *task = (struct task){
        .pass = {.arena = &task->arena, .context = context, .builder = LLVMCreateBuilderInContext(context)},
        .reply = {.log = ""},
    };
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, &task->pass);
}

static uint32_t option_flags(const char *text)
{
    struct build_options options;
    bool parsed = options_parse(&options, text, STAGE_COMPILE);
    options_free(&options);
    return parsed ? options.flags : 0;
}

static void translate(struct task *task, const struct request *request)
{
    struct pass *pass = &task->pass;
    struct bytes input = request->inputs[0].content;
    uint32_t flags = option_flags(request->options);
    pass->is_debugged = (flags & OPTION_DEBUG) && (flags & OPTION_NO_OPTIMIZE);
    pass->is_for_fpga = flags & OPTION_FPGA;
    if (request->kind == REQUEST_SOURCE)
        opencl_c_compile(pass, request, &task->reply);
    else if (request->kind == REQUEST_SPIRV)
        spirv_read(pass, input.data, input.size, request->constants, request->constant_count);
    else
        spirv_read_bitcode(pass, input.data, input.size);

    if (pass->module && !pass->error)
        portable_prepare(pass, request->checks != 0);
}

void task_build(struct task *task, const struct request *request)
{
    struct pass *pass = &task->pass;
    if (request->input_count == 0)
        PASS_FAIL(pass, "there is nothing to build");
    else if (request->kind == REQUEST_LINK && request->executable && request->input_count == 1)
        portable_read_reached(pass, request->inputs[0].content);
    else if (request->kind == REQUEST_LINK)
        portable_link(pass, request->inputs, request->input_count);
    else
        translate(task, request);

    if (pass->module && !pass->error && request->executable)
        task->reply.description = executable_finish(pass, &task->reply.log);
    task_conclude(task, pass->module && !pass->error ? portable_write(pass) : (struct bytes){0});
}

void task_conclude(struct task *task, struct bytes content)
{
    struct reply *reply = &task->reply;
    const char *error = task->pass.error;
    reply->succeeded = content.data && !error;
    if (reply->succeeded)
        reply->content = content;
    else
        reply->description = (struct program_description){0};
    if (error)
        reply->log =
            arena_format(&task->arena, "%s%s%s\n", reply->log, strstr(error, ": error: ") ? "" : "error: ", error);
}

void task_end(struct task *task)
{
    LLVMDisposeBuilder(task->pass.builder);
    LLVMContextDispose(task->pass.context);
    arena_free(&task->arena);
}
