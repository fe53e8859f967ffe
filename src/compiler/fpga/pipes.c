/*
 * Lets a kernel of the FPGA emulator wait for a pipe.
 *
 *     __read_pipe_2(pipe, packet, size, alignment)   =>   __pipe_read(pipe, packet, size, blocks, "FILE:LINE")
 *     __reserve_read_pipe(...)                       =>   __pipe_step(); __reserve_read_pipe(...)
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "bridge/ir.h"
#include "compiler/fpga/fpga.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/map.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"

/* SYCL's `pipe::read` and `write` reach their instruction through at most so many functions. */
enum { SYCL_CALL_DEPTH = 4 };

static const char *file_of(struct pass *pass, LLVMMetadataRef location)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    return arena_format(pass->arena, "%.*s", (int)length, name);
}

static bool is_in_sycl_header(struct pass *pass, LLVMMetadataRef location)
{
    return location && strstr(file_of(pass, location), "sycl/ext/intel/");
}

/* The innermost place that is not in a header of SYCL, if there is one. */
static LLVMMetadataRef users_location(struct pass *pass, LLVMValueRef call)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(call);
    while (is_in_sycl_header(pass, location) && LLVMDILocationGetInlinedAt(location))
        location = LLVMDILocationGetInlinedAt(location);
    return location;
}

/* So that a report can name the user's line. */
static void inline_sycl_wrappers(struct pass *pass, LLVMValueRef transfer)
{
    for (int round = 0; round < SYCL_CALL_DEPTH; round++) {
        struct map seen = {0};
        LIST(LLVMValueRef) sites = {0};
        FOR_USES (use, transfer) {
            LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
            if (!call || !is_in_sycl_header(pass, users_location(pass, call)))
                continue;
            LLVMValueRef wrapper = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
            if (map_get(&seen, wrapper))
                continue;
            map_put(pass->arena, &seen, wrapper, wrapper);
            FOR_USES (site, wrapper)
                if (LLVMIsACallInst(LLVMGetUser(site)) && LLVMGetCalledValue(LLVMGetUser(site)) == wrapper)
                    LIST_PUSH(pass->arena, sites, LLVMGetUser(site));
        }
        for (size_t i = 0; i < sites.count; i++)
            bridge_inline_call(sites.items[i]);
    }
}

static LLVMValueRef place_of(struct pass *pass, LLVMValueRef call)
{
    LLVMMetadataRef location = users_location(pass, call);
    const char *text = "";
    if (location && LLVMDILocationGetLine(location))
        text = arena_format(pass->arena, "%s:%u", file_of(pass, location), LLVMDILocationGetLine(location));
    LLVMValueRef characters = LLVMConstStringInContext2(pass->context, text, strlen(text), false);
    LLVMValueRef place = LLVMAddGlobalInAddressSpace(pass->module, LLVMTypeOf(characters), "place", SPACE_CONSTANT);
    LLVMSetInitializer(place, characters);
    LLVMSetGlobalConstant(place, true);
    LLVMSetLinkage(place, LLVMPrivateLinkage);
    return place;
}

static void lower_transfers(struct pass *pass, const char *name, const char *replacement)
{
    LLVMValueRef function = LLVMGetNamedFunction(pass->module, name);
    if (!function || !LLVMIsDeclaration(function))
        return;
    inline_sycl_wrappers(pass, function);
    FOR_USES (use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (!call || LLVMGetCalledValue(call) != function || LLVMGetNumArgOperands(call) != 4)
            continue;
        bool blocks = LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex, BLOCKING_ATTRIBUTE,
                                                     strlen(BLOCKING_ATTRIBUTE));
        LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2),
                                    constant_i32(pass, blocks), place_of(pass, call)};
        LLVMPositionBuilderBefore(pass->builder, call);
        replace_instruction(call, ir_call(pass, replacement, LLVMTypeOf(call), arguments, ARRAY_LEN(arguments)));
    }
}

static bool has_pipe_storage(const struct pass *pass)
{
    FOR_GLOBALS (variable, pass->module)
        if (is_channel(variable) && is_kind(LLVMGlobalGetValueType(variable), LLVMTargetExtTypeKind))
            return true;
    return false;
}

/* Reservations and queries. Clang names them all alike. */
static bool is_other_pipe_function(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && ir_name_starts(function, "__") && strstr(ir_name(function), "_pipe") &&
           !ir_name_starts(function, "__pipe_");
}

void fpga_lower_pipes(struct pass *pass)
{
    lower_transfers(pass, "__read_pipe_2", "__pipe_read");
    lower_transfers(pass, "__write_pipe_2", "__pipe_write");
    FOR_FUNCTIONS (function, pass->module) {
        if (!is_other_pipe_function(function) || !LLVMGetFirstUse(function))
            continue;
        if (has_pipe_storage(pass))
            PASS_FAIL(pass, "a module with pipe storage can only read and write pipes, not reserve or query them");
        FOR_USES (use, function) {
            if (!LLVMIsACallInst(LLVMGetUser(use)))
                continue;
            LLVMPositionBuilderBefore(pass->builder, LLVMGetUser(use));
            ir_call(pass, "__pipe_step", LLVMVoidTypeInContext(pass->context), NULL, 0);
        }
    }
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
}
