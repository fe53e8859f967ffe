#include <errno.h>
#include <llvm-c/IRReader.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/fpga.h"
#include "abi/kernel.h"
#include "abi/program/binary.h"
#include "abi/program/options.h"
#include "compiler/codegen/machine.h"
#include "compiler/codegen/object.h"
#include "compiler/codegen/pipeline.h"
#include "compiler/driver/command_line.h"
#include "compiler/driver/modes.h"
#include "compiler/driver/report.h"
#include "compiler/driver/task.h"
#include "compiler/ir/module.h"
#include "compiler/ir/registry.h"
#include "os/file.h"
#include "os/program.h"

struct offline {
    struct command_line line;
    struct request request;
    struct task task;
    struct wire output;
};

static void emit(struct offline *offline, struct bytes content)
{
    wire_raw(&offline->output, (void *)content.data, content.size);
}

static bool show_log(const struct task *task)
{
    fputs(task->reply.log, stderr);
    return task->reply.succeeded;
}

static void offer_tiles(struct kernel_variant *variant, uint32_t traits)
{
    for (int d = 0; d < 3 && !(traits & KERNEL_KEEPS_GROUPS) && !variant->checks && variant->width != 1; d++)
        variant->tile_multiple[d] = variant->flags & VARIANT_HOT ? KERNEL_MAX_WIDTH : 1;
}

static bool run_passes(struct offline *offline, struct bytes text)
{
    struct pass *pass = &offline->task.pass;
    machine_select(pass, &offline->line.target);
    pass->variant = offline->line.variant;
    pass->variant.flags |= VARIANT_VERIFIED;

    char *message;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange((const char *)text.data, text.size, offline->line.input, true);
    if (LLVMParseIRInContext2(pass->context, buffer, &pass->module, &message)) {
        PASS_FAIL(pass, "%s", message);
        LLVMDisposeMessage(message);
    } else {
        begin_pipeline(pass);
        offer_tiles(&pass->variant, pass->traits);
        char *rest = arena_format(pass->arena, "%s", offline->line.passes);
        for (const char *name; !pass->error && (name = strsep(&rest, ","));)
            if (run_named_pass(pass, name))
                printf("; changed by %s\n", name);
    }
    LLVMDisposeMemoryBuffer(buffer);

    task_conclude(&offline->task, pass->error ? (struct bytes){0} : ir_text(pass->arena, pass->module));
    emit(offline, offline->task.reply.content);
    return show_log(&offline->task);
}

/* As near as can be to what the library would ask for. */
static struct kernel_variant variant_for(const struct command_line *line, const struct kernel_description *kernel)
{
    struct kernel_variant variant = line->variant;
    bool hint_fits = kernel_width_hint(kernel) > 1 || !(kernel->traits & KERNEL_SEES_SUB_GROUPS);
    if (!variant.width && hint_fits)
        variant.width = (uint16_t)kernel_width_hint(kernel);
    if (kernel->traits & KERNEL_USES_CHANNELS)
        variant.width = 1;
    if (kernel->required_size[0])
        memcpy(variant.local_size, kernel->required_size, sizeof variant.local_size);
    offer_tiles(&variant, kernel->traits);
    if ((kernel->traits & KERNEL_SEES_SUB_GROUPS) && kernel->required_sub_group_size)
        variant.width = kernel->required_sub_group_size;
    else if ((kernel->traits & KERNEL_SEES_SUB_GROUPS) && !variant.width)
        variant.width = target_float_lanes(&line->target);
    return variant;
}

static bool compile_kernel(struct offline *offline, const struct kernel_description *kernel)
{
    static const enum object_stage stages[EMIT_COUNT] = {
        [EMIT_NOTHING] = STAGE_OBJECT,   [EMIT_BINARY] = STAGE_OBJECT, [EMIT_PORTABLE] = STAGE_OBJECT,
        [EMIT_SCALAR] = STAGE_SCALAR_IR, [EMIT_IR] = STAGE_GROUP_IR,   [EMIT_ASSEMBLY] = STAGE_ASSEMBLY,
    };
    struct request request = offline->request;
    request.kernel = kernel->name;
    request.variant = variant_for(&offline->line, kernel);
    struct object_job job = {
        .request = &request,
        .executable = offline->task.reply.content,
        .stage = stages[offline->line.emitted],
    };

    struct task task;
    task_begin(&task);
    task.pass.reports = offline->line.reports;
    task_conclude(&task, object_for_kernel(&task.pass, &job));
    if (job.stage != STAGE_OBJECT)
        emit(offline, task.reply.content);
    bool succeeded = show_log(&task);
    if (succeeded && offline->line.reports)
        report_print(&task.pass, kernel->name);
    task_end(&task);
    return succeeded;
}

static bool compile_kernels(struct offline *offline)
{
    const struct program_description *program = &offline->task.reply.description;
    const char *wanted = offline->line.kernel;
    bool found = !wanted;
    bool succeeded = true;
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        if (wanted && strcmp(wanted, program->kernels[i].name) != 0)
            continue;
        found = true;
        succeeded &= compile_kernel(offline, &program->kernels[i]);
    }
    if (!found)
        fprintf(stderr, "weftcl compile: %s has no kernel '%s'\n", offline->line.input, wanted);
    return found && succeeded;
}

static bool has_spirv_magic(struct bytes content)
{
    return content.size >= sizeof(uint32_t) && spirv_word(content.data, 0) == SpvMagicNumber;
}

static bool build(struct offline *offline, struct bytes content)
{
    const struct command_line *line = &offline->line;
    struct build_options options;
    bool is_valid = options_parse(&options, line->options, STAGE_COMPILE);
    options_free(&options);
    if (!is_valid) {
        fprintf(stderr, "weftcl compile: %s\n", options.error);
        return false;
    }

    struct task *task = &offline->task;
    struct request_input input = {line->input, content};
    char *directory = os_current_folder();
    offline->request = (struct request){
        .kind = has_spirv_magic(content) ? REQUEST_SPIRV : REQUEST_SOURCE,
        .input_count = 1,
        .inputs = &input,
        .executable = true,
        .options = line->options,
        .directory = directory ? directory : "/",
        .checks = line->variant.checks,
        .target = line->target,
        .option_flags = options.flags,
    };
    task_build(task, &offline->request);
    free(directory);
    if (!show_log(task))
        return false;

    if (line->emitted == EMIT_PORTABLE)
        emit(offline, ir_text(&task->arena, task->pass.module));
    if (line->emitted == EMIT_BINARY)
        binary_write(&offline->output, &(struct program_binary){.type = BINARY_EXECUTABLE,
                                                                .option_flags = options.flags,
                                                                .options = line->options,
                                                                .ir = task->reply.content});
    return (line->emitted == EMIT_PORTABLE && !line->reports) || compile_kernels(offline);
}

static bool complain(const char *action, const char *path)
{
    fprintf(stderr, "weftcl compile: cannot %s %s: %s\n", action, path, strerror(errno));
    return false;
}

static bool write_output(const struct offline *offline)
{
    const char *path = offline->line.output;
    struct bytes output = wire_written(&offline->output);
    if (offline->output.failed)
        return complain("collect", "the output");
    if (!output.size)
        return true;
    os_output_unbuffer();
    /* In place, because the path may be a device, a pipe or a link. */
    FILE *file = path ? fopen(path, "wb") : stdout;
    bool is_written = file && fwrite(output.data, 1, output.size, file) == output.size;
    if (path && file && fclose(file) != 0)
        is_written = false;
    return is_written || complain("write", path ? path : "the output");
}

int compile_offline(int argc, char **argv)
{
    struct offline offline = {.line = command_line_parse(argc, argv)};
    size_t size;
    char *file = os_file_read(offline.line.input, &size);
    if (!file) {
        complain("read", offline.line.input);
        return EXIT_FAILURE;
    }
    struct bytes content = {(const uint8_t *)file, size};
    task_begin(&offline.task);
    if (offline.line.is_for_fpga)
        offline.line.options = arena_format(&offline.task.arena, FPGA_OPTION " %s", offline.line.options);
    bool succeeded = (offline.line.passes ? run_passes : build)(&offline, content) && write_output(&offline);
    task_end(&offline.task);
    wire_free(&offline.output);
    free(file);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
