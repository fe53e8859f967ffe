#include "compiler/frontend/width_hint.h"

#include <string.h>

#include "abi/program/metadata.h"
#include "bridge/ir.h"
#include "compiler/ir/annotation.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/walk.h"

static bool is_allowed(int64_t width)
{
    return width == 0 || width == 1 || width == 4 || width == 8 || width == 16;
}

static void read_entry(struct pass *pass, LLVMValueRef entry)
{
    struct annotation annotation = annotation_read(pass, entry);
    LLVMValueRef kernel = LLVMIsAFunction(annotation.target);
    int64_t width = annotation.numbers[0];
    if (!kernel || !ir_is_kernel(kernel) || !annotation.number_count ||
        strcmp(annotation.text, METADATA_WIDTH_HINT) != 0)
        return;
    if (!is_allowed(width))
        PASS_FAIL(pass, "%s" METADATA_WIDTH_HINT " must be 0, 1, 4, 8 or 16", annotation.error_start);
    LLVMMetadataRef value = LLVMValueAsMetadata(constant_i32(pass, width));
    LLVMGlobalSetMetadata(kernel,
                          LLVMGetMDKindIDInContext(pass->context, METADATA_WIDTH_HINT, strlen(METADATA_WIDTH_HINT)),
                          LLVMMDNodeInContext2(pass->context, &value, 1));
}

void width_hints_read(struct pass *pass)
{
    LLVMValueRef annotations = LLVMGetNamedGlobal(pass->module, ANNOTATION_LIST);
    if (!annotations)
        return;
    LLVMValueRef entries = LLVMGetInitializer(annotations);
    for (int i = 0; i < LLVMGetNumOperands(entries); i++)
        read_entry(pass, LLVMGetOperand(entries, i));

    /* A kernel whose address is taken would pass for that of a block. */
    LLVMDeleteGlobal(annotations);
    FOR_FUNCTIONS (function, pass->module)
        bridge_drop_dead_users(function);
}

uint32_t width_hint_of(struct pass *pass, LLVMValueRef kernel)
{
    LLVMValueRef value = ir_metadata_operand(pass, kernel, METADATA_WIDTH_HINT, 0);
    int64_t width;
    return value && is_constant_integer(value, &width) && is_allowed(width) ? (uint32_t)width : 0;
}
