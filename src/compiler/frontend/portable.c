#include "compiler/frontend/portable.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>

#include "bridge/retarget.h"
#include "compiler/blocks/blocks.h"
#include "compiler/check/check.h"
#include "compiler/fpga/fpga.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/library/library.h"
#include "compiler/lower/lower.h"

void portable_prepare(struct pass *pass, bool is_checked)
{
    LLVMSetTarget(pass->module, PORTABLE_TRIPLE);
    LLVMSetDataLayout(pass->module, PORTABLE_LAYOUT);
    if (pass->is_for_fpga)
        fpga_lower_pipes(pass);
    library_name_builtins(pass);
    lower_bfloat(pass);
    lower_blocks(pass);
    lower_components(pass);
    lower_division(pass);
    if (!pass->is_debugged)
        lower_volatiles(pass);
    if (is_checked)
        keep_variables_unset(pass);
    /* Not SROA, which drops accesses that are out of bounds before the checker can see them. */
    if (!pass->is_debugged)
        pass_run_llvm(pass, NULL, "function(mem2reg)");
}

static LLVMMemoryBufferRef view_of(struct bytes bitcode)
{
    return LLVMCreateMemoryBufferWithMemoryRange((const char *)bitcode.data, bitcode.size, "program", false);
}

void portable_read_lazily(struct pass *pass, struct bytes bitcode)
{
    if (LLVMGetBitcodeModuleInContext2(pass->context, view_of(bitcode), &pass->module))
        PASS_FAIL(pass, "the program's IR is damaged");
}

void portable_read_reached(struct pass *pass, struct bytes bitcode)
{
    portable_read_lazily(pass, bitcode);
    if (!pass->error && !bridge_materialize_reached(pass->module))
        PASS_FAIL(pass, "the program's IR is damaged");
}

void portable_link(struct pass *pass, const struct request_input *inputs, size_t count)
{
    for (size_t i = 0; i < count && !pass->error; i++) {
        LLVMMemoryBufferRef buffer = view_of(inputs[i].content);
        LLVMModuleRef module;
        if (LLVMParseBitcodeInContext2(pass->context, buffer, &module))
            PASS_FAIL(pass, "the IR of input %zu is damaged", i + 1);
        else if (!pass->module)
            pass->module = module;
        else if (LLVMLinkModules2(pass->module, module))
            PASS_FAIL(pass, "input %zu cannot be linked", i + 1);
        LLVMDisposeMemoryBuffer(buffer);
    }
}

struct bytes portable_write(struct pass *pass)
{
    return ir_take_buffer(pass->arena, LLVMWriteBitcodeToMemoryBuffer(pass->module));
}
