#include "compiler/codegen/object.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#include "abi/image.h"
#include "abi/program/options.h"
#include "bridge/ir.h"
#include "compiler/check/check.h"
#include "compiler/codegen/machine.h"
#include "compiler/codegen/pipeline.h"
#include "compiler/frontend/executable.h"
#include "compiler/frontend/portable.h"
#include "compiler/frontend/reach.h"
#include "compiler/frontend/signature.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"
#include "compiler/library/library.h"
#include "compiler/lower/lower.h"
#include "os/file.h"

static void open_executable(struct pass *pass, const struct object_job *job, bool keeps_debug_info)
{
    machine_select(pass, &job->request->target);
    portable_read_lazily(pass, job->executable);
    if (!pass->error && !keeps_debug_info)
        LLVMStripModuleDebugInfo(pass->module);
}

static void extract(struct pass *pass, const LLVMValueRef *roots, size_t count)
{
    LLVMModuleRef portable = pass->module;
    pass->module = retarget(portable, roots, count);
    LLVMDisposeModule(portable);
    if (!pass->module)
        PASS_FAIL(pass, "the program's IR is damaged");
}

/* Shared variables come from the data object; all else is the kernel's own. */
static void bind_symbols(struct pass *pass, LLVMValueRef kernel)
{
    FOR_FUNCTIONS (function, pass->module)
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, function == kernel ? LLVMExternalLinkage : LLVMInternalLinkage);
    FOR_GLOBALS (variable, pass->module) {
        if (!executable_shares(variable))
            continue;
        LLVMSetSection(variable, "");
        LLVMSetInitializer(variable, NULL);
        LLVMGlobalClearMetadata(variable);
        bridge_mark_foreign(variable);
    }
}

static void link_library(struct pass *pass, const struct request *request)
{
    unsigned image_layouts = request->variant.flags / VARIANT_IMAGE_LAYOUT;
    library_link(pass, &(struct library_options){
                           .has_fma = pass->unit.has_fma,
                           .orders_weakly = pass->unit.orders_weakly,
                           .rsqrt_bits = pass->unit.rsqrt_bits,
                           .is_math_relaxed = request->option_flags & OPTION_RELAXED_MATH,
                           .flushes_denormals = request->option_flags & OPTION_DENORMS_ARE_ZERO,
                           .image_layouts = image_layouts ? image_layouts : (1U << IMAGE_LAYOUT_COUNT) - 1,
                       });
}

/* Leaves the kernel alone in a module, as run_pipeline() needs it. */
static void prepare_kernel(struct pass *pass, const struct request *request)
{
    LLVMValueRef kernel = LLVMGetNamedFunction(pass->module, request->kernel);
    if (!kernel || LLVMIsDeclaration(kernel)) {
        PASS_FAIL(pass, "the program has no kernel '%s'", request->kernel);
        return;
    }
    pass->traits = reach_from(&(struct reach_graph){.pass = pass}, kernel).traits;
    struct kernel_description description = signature_describe(pass, kernel);
    if (!pass->error)
        extract(pass, &kernel, 1);
    if (pass->error)
        return;
    kernel = LLVMGetNamedFunction(pass->module, request->kernel);
    bind_symbols(pass, kernel);
    lower_calls(pass);
    link_library(pass, request);
    if (request->variant.checks && !pass->error)
        add_checks(pass, kernel);
    lower_rounding(pass);
    lower_poison(pass);
    lower_conversions(pass);
    machine_tune(pass, &request->target);
    annotate_kernel(pass, kernel, &description);
}

static struct bytes render(struct pass *pass, enum object_stage stage)
{
    if (stage == STAGE_OBJECT)
        return machine_emit(pass, pass->module, LLVMObjectFile);
    if (stage != STAGE_ASSEMBLY)
        return ir_text(pass->arena, pass->module);
    LLVMModuleRef copy = LLVMCloneModule(pass->module);
    struct bytes text = machine_emit(pass, copy, LLVMAssemblyFile);
    LLVMDisposeModule(copy);
    return text;
}

/* For developers: WEFTCL_DUMP names a folder that gets each stage of each kernel, which is verified on the way. */
static void dump(struct pass *pass, const struct object_job *job, enum object_stage stage)
{
    static const char *const suffixes[] = {"scalar.ll", "ll", "s"};
    const char *folder = getenv("WEFTCL_DUMP");
    if (!folder || !*folder || pass->error)
        return;

    const struct request *request = job->request;
    uint64_t id = digest_of(job->executable).low ^
                  digest_of((struct bytes){(const uint8_t *)&request->variant, sizeof request->variant}).low;
    const char *path =
        arena_format(pass->arena, "%s/%.100s.%08x.%s", folder, request->kernel, (unsigned)id, suffixes[stage]);
    struct bytes text = render(pass, stage);
    if (!os_folder_create(folder, OS_OWNER_ONLY) || !os_file_replace(path, text.data, text.size, OS_OWNER_ONLY))
        PASS_FAIL(pass, "WEFTCL_DUMP: cannot write %s", path);
    ir_verify(pass);
}

struct bytes object_for_kernel(struct pass *pass, const struct object_job *job)
{
    const struct request *request = job->request;
    bool has_debug_info = request->option_flags & OPTION_DEBUG;
    pass->variant = request->variant;
    pass->is_debugged = has_debug_info && (request->option_flags & OPTION_NO_OPTIMIZE);
    open_executable(pass, job, has_debug_info || pass->reports || request->variant.checks);

    if (!pass->error)
        prepare_kernel(pass, request);
    pass_verify(pass, "prepare_kernel");
    dump(pass, job, STAGE_SCALAR_IR);
    if (!pass->error && job->stage != STAGE_SCALAR_IR) {
        run_pipeline(pass);
        machine_tune(pass, &request->target);
        if (!has_debug_info)
            LLVMStripModuleDebugInfo(pass->module);
        dump(pass, job, STAGE_GROUP_IR);
        dump(pass, job, STAGE_ASSEMBLY);
    }
    return pass->error ? (struct bytes){0} : render(pass, job->stage);
}

struct bytes object_for_data(struct pass *pass, const struct object_job *job)
{
    open_executable(pass, job, job->request->option_flags & OPTION_DEBUG);
    if (pass->error)
        return (struct bytes){0};

    LIST(LLVMValueRef) shared = {0};
    FOR_GLOBALS (variable, pass->module)
        if (executable_shares(variable))
            LIST_PUSH(pass->arena, shared, variable);
    extract(pass, shared.items, shared.count);
    if (pass->error)
        return (struct bytes){0};

    /* The host may write even to a variable that kernels cannot. */
    FOR_GLOBALS (variable, pass->module) {
        LLVMSetSection(variable, "");
        LLVMSetGlobalConstant(variable, false);
    }
    return render(pass, job->stage);
}
