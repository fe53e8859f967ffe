/*
 * Each work-item counts the barriers that it passes. All work-items of a group must be at the same place for the same
 * count, and two accesses can race only at the same count.
 */
#include "compiler/check/checker.h"
#include "compiler/frontend/ir.h"
#include "compiler/support/emit.h"
#include "compiler/support/inspect.h"
#include "compiler/support/walk.h"

/* Takes the barrier's flags. Inlining gives each path to a barrier a mark of its own. */
#define BARRIER_MARK "weft.barrier_mark"

enum { LOCAL_MEM_FENCE = 1 };

void check_mark_barriers(struct checker *checker, LLVMValueRef function)
{
    struct pass *pass = checker->pass;
    FOR_FUNCTION_INSTRUCTIONS (call, function) {
        bool has_flags = calls(call, "cl.barrier.") || calls(call, "cl.work_group_barrier.");
        if (!has_flags && !calls(call, "cl.work_group_") && !calls(call, "cl.wait_group_events."))
            continue;
        LLVMValueRef flags = has_flags ? LLVMGetOperand(call, 0) : constant_i32(pass, LOCAL_MEM_FENCE);
        LLVMPositionBuilderBefore(pass->builder, call);
        ir_call(pass, BARRIER_MARK, LLVMVoidTypeInContext(pass->context), &flags, 1);
    }
}

static LLVMValueRef start_phase(struct checker *checker)
{
    struct pass *pass = checker->pass;
    LLVMPositionBuilderBefore(pass->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(checker->kernel)));
    LLVMValueRef group = check_query(checker, "__weft_group_id_2");
    for (int dimension = 1; dimension >= 0; dimension--) {
        LLVMValueRef count = check_query(checker, arena_format(pass->arena, "__weft_group_count_%d", dimension));
        LLVMValueRef id = check_query(checker, arena_format(pass->arena, "__weft_group_id_%d", dimension));
        group = LLVMBuildAdd(pass->builder, LLVMBuildMul(pass->builder, group, count, ""), id, "");
    }
    LLVMValueRef slot = emit_slot(pass, integer_type(pass, 64));
    LLVMBuildStore(pass->builder, LLVMBuildShl(pass->builder, group, constant_i64(pass, 32), ""), slot);
    return slot;
}

static void advance(struct pass *pass, LLVMValueRef slot, LLVMValueRef step)
{
    LLVMBuildStore(pass->builder, LLVMBuildAdd(pass->builder, emit_read_slot(pass, slot), step, ""), slot);
}

static void arrive(struct checker *checker, LLVMValueRef instruction, enum check_action action, LLVMValueRef phase)
{
    struct pass *pass = checker->pass;
    LLVMValueRef arguments[] = {
        ir_launch(pass),
        check_constant(checker, check_site(checker, instruction, action)),
        emit_read_slot(pass, phase),
        check_query(checker, "__weft_local_linear_id"),
    };
    ir_call(pass, HOST_CHECK_ARRIVE_SYMBOL, LLVMVoidTypeInContext(pass->context), arguments, ARRAY_LEN(arguments));
    advance(pass, phase, constant_i64(pass, 1));
}

static void trust_accesses(struct checker *checker, LLVMValueRef slot)
{
    if (slot)
        FOR_USES (use, slot)
            check_mark(checker, LLVMGetUser(use), CHECK_TRUSTED);
}

void check_barriers(struct checker *checker)
{
    struct pass *pass = checker->pass;
    bool has_barriers = LLVMGetNamedFunction(pass->module, BARRIER_MARK) != NULL;
    LLVMValueRef phase = has_barriers && (pass->variant.checks & VARIANT_CHECK_BARRIERS) ? start_phase(checker) : NULL;
    if ((pass->variant.checks & VARIANT_CHECK_RACES) && (pass->traits & KERNEL_SEES_GROUPS))
        checker->race_phase = start_phase(checker);

    FOR_FUNCTION_INSTRUCTIONS (instruction, checker->kernel) {
        bool is_barrier = calls(instruction, BARRIER_MARK);
        if (!is_barrier && !LLVMIsAReturnInst(instruction))
            continue;
        LLVMPositionBuilderBefore(pass->builder, instruction);
        if (phase)
            arrive(checker, instruction, is_barrier ? CHECK_BARRIER : CHECK_END, phase);
        if (is_barrier && checker->race_phase) {
            LLVMValueRef flags =
                LLVMBuildZExt(pass->builder, LLVMGetOperand(instruction, 0), integer_type(pass, 64), "");
            advance(pass, checker->race_phase,
                    LLVMBuildAnd(pass->builder, flags, constant_i64(pass, LOCAL_MEM_FENCE), ""));
        }
        if (is_barrier)
            LLVMInstructionEraseFromParent(instruction);
    }
    trust_accesses(checker, phase);
    trust_accesses(checker, checker->race_phase);
}
