/* The attributes of the FPGA dialect of OpenCL C, which builtins/fpga.h spells as annotations. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "abi/fpga.h"
#include "bridge/support.h"
#include "compiler/fpga/fpga.h"
#include "compiler/ir/annotation.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"

/* What follows "name=", or NULL. */
static const char *value_of(const struct annotation *annotation, const char *start)
{
    return strncmp(annotation->text, start, strlen(start)) == 0 ? annotation->text + strlen(start) : NULL;
}

static void annotate_variable(struct pass *pass, const struct annotation *annotation)
{
    LLVMValueRef variable = annotation->target;
    const char *bytes = value_of(annotation, "channel="), *file = value_of(annotation, "io=");
    if (bytes) {
        const char *name = arena_format(pass->arena, "channel %s", ir_readable_name(pass->arena, variable));
        channel_declare(pass, variable, name, strtoull(bytes, NULL, 10));
    } else if (file) {
        bridge_add_global_attribute(variable, CHANNEL_FILE_ATTRIBUTE, file);
    } else if (strcmp(annotation->text, "depth") == 0) {
        if (annotation->numbers[0] < 0 || annotation->numbers[0] > INT32_MAX)
            PASS_FAIL(pass, "%sthe depth must be from 0 to %d", annotation->error_start, INT32_MAX);
        channel_set_number(pass, variable, CHANNEL_DEPTH_ATTRIBUTE, (uint64_t)annotation->numbers[0]);
    }
}

static void annotate_kernel(struct pass *pass, const struct annotation *annotation)
{
    if (strcmp(annotation->text, "autorun") == 0)
        add_string_attribute(pass, annotation->target, LLVMAttributeFunctionIndex, AUTORUN_ATTRIBUTE);
    if (strcmp(annotation->text, "num_compute_units") != 0)
        return;
    const int64_t *counts = annotation->numbers;
    if (counts[0] < 1 || counts[1] < 1 || counts[2] < 1 ||
        (double)counts[0] * (double)counts[1] * (double)counts[2] > FPGA_MAX_COMPUTE_UNITS)
        PASS_FAIL(pass, "%snum_compute_units must make from 1 to %d units", annotation->error_start,
                  FPGA_MAX_COMPUTE_UNITS);
    set_string_attribute(
        pass, annotation->target, LLVMAttributeFunctionIndex, COMPUTE_UNITS_ATTRIBUTE,
        arena_format(pass->arena, "%" PRId64 " %" PRId64 " %" PRId64, counts[0], counts[1], counts[2]));
}

/* The kernel uses a channel with that file in place of the pipe that it is given. */
static void lead_to_file(struct pass *pass, LLVMValueRef call, const char *file)
{
    enum { PIPE, PACKET, PACKET_BYTES };
    const char *symbol = arena_format(pass->arena, "%s.%s", callee_name(call), file);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, PIPE));
    LLVMValueRef variable = LLVMGetNamedGlobal(pass->module, symbol);
    if (!variable) {
        LLVMTypeRef handle = LLVMPointerTypeInContext(pass->context, SPACE_GLOBAL);
        variable = LLVMAddGlobalInAddressSpace(pass->module, handle, symbol, SPACE_GLOBAL);
        LLVMSetInitializer(variable, LLVMConstNull(handle));
        channel_declare(pass, variable, "a pipe", LLVMConstIntGetZExtValue(LLVMGetOperand(call, PACKET_BYTES)));
        bridge_add_global_attribute(variable, CHANNEL_FILE_ATTRIBUTE, file);
    }
    LLVMPositionBuilderBefore(pass->builder, call);
    LLVMSetOperand(call, PIPE, LLVMBuildLoad2(pass->builder, type, variable, ""));
}

static void annotate_transfer(struct pass *pass, const struct annotation *annotation, LLVMValueRef call)
{
    if (strcmp(annotation->text, "blocking") == 0)
        mark_blocking(pass, call);
    else if (value_of(annotation, "io="))
        lead_to_file(pass, call, value_of(annotation, "io="));
}

/* Clang has stored the parameter in the annotated slot, and loads it for each use. */
static void annotate_parameter(struct pass *pass, const struct annotation *annotation)
{
    FOR_USES (use, annotation->target) {
        LLVMValueRef access = LLVMGetUser(use);
        LLVMValueRef parameter = LLVMIsAStoreInst(access) ? LLVMIsAArgument(LLVMGetOperand(access, 0)) : NULL;
        if (parameter && strcmp(annotation->text, "intel_host_accessible") == 0)
            add_string_attribute(pass, LLVMGetParamParent(parameter), (unsigned)parameter_index(parameter) + 1,
                                 HOST_ACCESSIBLE_ATTRIBUTE);
        LLVMUseRef first = LLVMIsALoadInst(access) ? LLVMGetFirstUse(access) : NULL;
        if (first && (calls(LLVMGetUser(first), "__read_pipe_2") || calls(LLVMGetUser(first), "__write_pipe_2")))
            annotate_transfer(pass, annotation, LLVMGetUser(first));
    }
}

/* A file comes last, since it takes the transfers away from their parameter. */
static void read_local_annotations(struct pass *pass, LLVMValueRef intrinsic, bool takes_files)
{
    FOR_USES (use, intrinsic) {
        struct annotation annotation = annotation_read(pass, LLVMGetUser(use));
        if (value_of(&annotation, "io=") && !takes_files)
            continue;
        annotate_parameter(pass, &annotation);
        LLVMInstructionEraseFromParent(LLVMGetUser(use));
    }
}

void fpga_read_annotations(struct pass *pass)
{
    LLVMValueRef list = LLVMGetNamedGlobal(pass->module, ANNOTATION_LIST);
    for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
        struct annotation annotation = annotation_read(pass, LLVMGetOperand(LLVMGetInitializer(list), i));
        if (LLVMIsAGlobalVariable(annotation.target))
            annotate_variable(pass, &annotation);
        else if (LLVMIsAFunction(annotation.target) && ir_is_kernel(annotation.target))
            annotate_kernel(pass, &annotation);
    }
    FOR_FUNCTIONS (function, pass->module) {
        if (ir_name_starts(function, "llvm.var.annotation")) {
            read_local_annotations(pass, function, false);
            read_local_annotations(pass, function, true);
        }
    }
}
