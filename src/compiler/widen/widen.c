#include "compiler/widen/widen.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "bridge/ir.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/module.h"
#include "compiler/strategy/strategy.h"
#include "compiler/widen/arithmetic.h"
#include "compiler/widen/atomics.h"
#include "compiler/widen/bases.h"
#include "compiler/widen/collectives.h"
#include "compiler/widen/control.h"
#include "compiler/widen/forms.h"
#include "compiler/widen/memory.h"
#include "compiler/widen/packed.h"
#include "compiler/widen/per_lane.h"

static bool has_uniform_inputs(const struct widener *w, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < input_count(instruction); i++)
        if (!is_uniform(w->shapes, LLVMGetOperand(instruction, i)))
            return false;
    return true;
}

static LLVMValueRef copy_once(const struct widener *w, LLVMValueRef instruction)
{
    unsigned count = input_count(instruction);
    LLVMValueRef *inputs = ARENA_NEW(w->pass->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = scalar_of(w, LLVMGetOperand(instruction, i));
    return emit_copy(w->pass, instruction, inputs);
}

static LLVMValueRef *widen_transposed(const struct widener *w, LLVMValueRef instruction)
{
    if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
        return widen_atomic(w, instruction);
    if (has_vector_form(instruction))
        return widen_arithmetic(w, instruction);
    if (!calls(instruction, "weft."))
        pass_remark(w->pass, instruction, "per-lane call to %s: it has no vector form", callee_name(instruction));
    return loop_over_lanes(w, instruction);
}

static void widen_varying(const struct widener *w, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        widen_access(w, instruction);
    else if (!widen_packed(w, instruction))
        set_form(w, instruction, (struct form){FORM_PARTS, .parts = widen_transposed(w, instruction)});
}

void widen_instruction(const struct widener *w, LLVMValueRef instruction)
{
    if (is_hint(instruction))
        return;
    LLVMSetCurrentDebugLocation2(w->builder, LLVMInstructionGetDebugLoc(instruction));
    struct shape shape = shape_of(w->shapes, instruction);
    if (calls_primitive(instruction, "lanes_"))
        widen_lane_primitive(w, instruction);
    else if (shape.kind == SHAPE_VARYING)
        widen_varying(w, instruction);
    else if (has_uniform_inputs(w, instruction))
        set_form(w, instruction, (struct form){FORM_BASE, copy_once(w, instruction)});
    else
        widen_base(w, instruction);
}

void widen_function(struct pass *pass, LLVMValueRef function, const struct shapes *shapes)
{
    const struct widener w = {
        .pass = pass,
        .builder = pass->builder,
        .shapes = shapes,
        .width = shapes->request.width,
        .function = ARENA_NEW(pass->arena, struct wide_function, 1),
        .is_hot = pass->strategy->tier->is_hot,
    };
    const char *name = arena_format(pass->arena, "%s", ir_name(function));
    LLVMValueRef wide = add_function_like(pass, "", function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        set_form(&w, LLVMGetParam(function, i), (struct form){FORM_BASE, LLVMGetParam(wide, i)});
    widen_body(&w);
    LLVMSetCurrentDebugLocation2(w.builder, NULL);
    LLVMDeleteFunction(function);
    LLVMSetValueName2(wide, name, strlen(name));
    pass_run_llvm(pass, wide, "unreachableblockelim");
    bridge_promote_slots(wide);
    pass_run_llvm(pass, wide, "adce");
}
