/*
 * Runs a cycle of calls without calls, so that it can be inlined, use ids and barriers, and nest to any depth.
 *
 * Each function becomes a *step*, which goes on from a numbered point up to its next call or return, and gives the
 * point where its callee starts or its caller resumes. All its values are in a frame on a private stack.
 *
 *     r = f(x)   =>   stack[0] = {DONE, 0, _, x};  top = 0;
 *                     for (point = start(f); point != DONE;) point = step_that_has(point)(stack, &top, point);
 *                     r = stack[0].result
 *
 * Without recursion a function is active only once, so a stack with room for a frame of each cannot overflow.
 */
#include <llvm-c/DebugInfo.h>

#include "bridge/ir.h"
#include "compiler/frontend/cycle.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/walk.h"

/* SYCL forbids recursion, yet a wrapper of a wrapper is common. This is room for some dozens of small frames. */
enum { RECURSION_BYTES = 4096 };

enum { DONE };
/* A frame starts with these, which its caller can reach. */
enum head_field { HEAD_RETURN_POINT, HEAD_CALLER_TOP, HEAD_RESULT, HEAD_ARGUMENTS };
enum step_parameter { STEP_STACK, STEP_TOP, STEP_POINT, STEP_PARAMETER_COUNT };

struct site {
    const struct step *callee;
    LLVMValueRef branch; /* stands where the call was */
    LLVMBasicBlockRef resumption;
};

struct step {
    LLVMValueRef original, function;
    LLVMTypeRef head_type;
    /* Slots that stand for the own head and a callee's until the frame is laid out. */
    LLVMValueRef head, next_head;
    LIST(struct site) sites;
    /* Site i resumes at the point `start + 1 + i`. */
    unsigned start;
    uint64_t frame_bytes;
};

struct machine {
    struct pass *pass;
    const struct cycle *cycle;
    struct step *steps;
    struct map step_of;
    unsigned alignment; /* of every frame */
    uint64_t stack_bytes;
};

static bool has_result(LLVMValueRef function)
{
    return LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) != LLVMVoidTypeKind;
}

static LLVMTypeRef head_type_of(struct pass *pass, LLVMValueRef function)
{
    unsigned count = HEAD_ARGUMENTS + LLVMCountParams(function);
    LLVMTypeRef *fields = ARENA_NEW(pass->arena, LLVMTypeRef, count), type = LLVMGlobalGetValueType(function);
    fields[HEAD_RETURN_POINT] = integer_type(pass, 32);
    fields[HEAD_CALLER_TOP] = integer_type(pass, 64);
    fields[HEAD_RESULT] = has_result(function) ? LLVMGetReturnType(type) : integer_type(pass, 8);
    LLVMGetParamTypes(type, fields + HEAD_ARGUMENTS);
    return LLVMStructTypeInContext(pass->context, fields, count, false);
}

static void store_field(struct pass *pass, const struct step *step, LLVMValueRef head, unsigned field,
                        LLVMValueRef value)
{
    LLVMBuildStore(pass->builder, value, LLVMBuildStructGEP2(pass->builder, step->head_type, head, field, ""));
}

static LLVMValueRef load_field(struct pass *pass, const struct step *step, LLVMValueRef head, unsigned field)
{
    LLVMValueRef address = LLVMBuildStructGEP2(pass->builder, step->head_type, head, field, "");
    return LLVMBuildLoad2(pass->builder, LLVMStructGetTypeAtIndex(step->head_type, field), address, "");
}

static LLVMValueRef add_internal(struct pass *pass, const char *name, LLVMTypeRef result, LLVMTypeRef *parameters,
                                 unsigned count)
{
    LLVMValueRef function = LLVMAddFunction(pass->module, name, LLVMFunctionType(result, parameters, count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    add_attribute(pass, function, LLVMAttributeFunctionIndex, "convergent", 0);
    LLVMPositionBuilderAtEnd(pass->builder, LLVMAppendBasicBlockInContext(pass->context, function, ""));
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    return function;
}

static bool is_fixed_slot(LLVMValueRef instruction)
{
    return LLVMIsAAllocaInst(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
}

static void load_parameters(struct pass *pass, const struct step *step)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(pass->module);
    for (unsigned i = 0; i < LLVMCountParams(step->original); i++) {
        LLVMValueRef value = load_field(pass, step, step->head, HEAD_ARGUMENTS + i);
        LLVMTypeRef copied = ir_by_value_type(step->original, i);
        if (copied) {
            LLVMValueRef copy = LLVMBuildAlloca(pass->builder, copied, "");
            LLVMAttributeRef alignment = ir_parameter_attribute(step->original, i, "align");
            if (alignment && LLVMGetEnumAttributeValue(alignment) > LLVMGetAlignment(copy))
                LLVMSetAlignment(copy, (unsigned)LLVMGetEnumAttributeValue(alignment));
            LLVMBuildMemCpy(pass->builder, copy, 1, value, 1,
                            constant_i64(pass, (int64_t)LLVMABISizeOfType(layout, copied)));
            value = LLVMBuildPointerCast(pass->builder, copy, LLVMTypeOf(value), "");
        }
        LLVMReplaceAllUsesWith(LLVMGetParam(step->original, i), value);
    }
}

/* Leaves the step with an entry block that holds all the slots, and the original without a body. */
static void take_body(struct pass *pass, struct step *step)
{
    LLVMTypeRef parameters[] = {pointer_type(pass), pointer_type(pass), integer_type(pass, 32)};
    step->function = add_internal(pass, arena_format(pass->arena, "%s.step", ir_name(step->original)),
                                  integer_type(pass, 32), parameters, STEP_PARAMETER_COUNT);
    step->head = LLVMBuildAlloca(pass->builder, step->head_type, "");
    step->next_head = LLVMBuildAlloca(pass->builder, integer_type(pass, 8), "");
    LLVMBasicBlockRef start = LLVMAppendBasicBlockInContext(pass->context, step->function, "");
    LLVMValueRef entry_end = LLVMBuildBr(pass->builder, start);
    LLVMPositionBuilderAtEnd(pass->builder, start);
    load_parameters(pass, step);
    LLVMBuildBr(pass->builder, LLVMGetFirstBasicBlock(step->original));
    FOR_BLOCKS (block, step->original) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(step->function, block);
    }
    LLVMSetSubprogram(step->function, LLVMGetSubprogram(step->original));
    LLVMSetSubprogram(step->original, NULL);

    LLVMPositionBuilderBefore(pass->builder, entry_end);
    FOR_FUNCTION_INSTRUCTIONS (instruction, step->function) {
        if (LLVMIsAIntrinsicInst(instruction) && ir_name_starts(LLVMGetCalledValue(instruction), "llvm.lifetime.")) {
            LLVMInstructionEraseFromParent(instruction);
        } else if (is_fixed_slot(instruction) &&
                   LLVMGetInstructionParent(instruction) != LLVMGetInstructionParent(entry_end)) {
            LLVMInstructionRemoveFromParent(instruction);
            LLVMInsertIntoBuilder(pass->builder, instruction);
        }
    }
}

static void cut_at_call(struct machine *machine, struct step *step, LLVMValueRef call)
{
    struct pass *pass = machine->pass;
    const struct step *callee = map_get(&machine->step_of, LLVMGetCalledValue(call));
    LLVMPositionBuilderBefore(pass->builder, call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        store_field(pass, callee, step->next_head, HEAD_ARGUMENTS + i, LLVMGetOperand(call, i));
    LLVMBasicBlockRef before = LLVMGetInstructionParent(call), after = bridge_split_block(call);
    LIST_PUSH(pass->arena, step->sites, (struct site){callee, LLVMGetBasicBlockTerminator(before), after});
    LLVMPositionBuilderBefore(pass->builder, call);
    if (has_result(callee->original))
        LLVMReplaceAllUsesWith(call, load_field(pass, callee, step->next_head, HEAD_RESULT));
    LLVMInstructionEraseFromParent(call);
}

static void rewrite_return(struct pass *pass, const struct step *step, LLVMValueRef ending)
{
    LLVMPositionBuilderBefore(pass->builder, ending);
    if (has_result(step->original))
        store_field(pass, step, step->head, HEAD_RESULT, LLVMGetOperand(ending, 0));
    LLVMBuildStore(pass->builder, load_field(pass, step, step->head, HEAD_CALLER_TOP),
                   LLVMGetParam(step->function, STEP_TOP));
    LLVMBuildRet(pass->builder, load_field(pass, step, step->head, HEAD_RETURN_POINT));
    LLVMInstructionEraseFromParent(ending);
}

/* Leaves a block boundary for each call in the cycle, and no value that crosses a boundary outside a slot. */
static void make_step(struct machine *machine, struct step *step)
{
    struct pass *pass = machine->pass;
    take_body(pass, step);
    LIST(LLVMValueRef) calls = {0};
    FOR_FUNCTION_INSTRUCTIONS (instruction, step->function) {
        if (LLVMIsAReturnInst(instruction))
            rewrite_return(pass, step, instruction);
        else if (cycle_callee(machine->cycle, instruction))
            LIST_PUSH(pass->arena, calls, instruction);
    }
    /* Last first, so that splitting a long block moves few instructions each time. */
    while (calls.count)
        cut_at_call(machine, step, calls.items[--calls.count]);
    pass_run_llvm(pass, step->function, "reg2mem");
    FOR_INSTRUCTIONS (instruction, LLVMGetEntryBasicBlock(step->function))
        if (is_fixed_slot(instruction) && LLVMGetAlignment(instruction) > machine->alignment)
            machine->alignment = LLVMGetAlignment(instruction);
}

static uint64_t rounded_up(uint64_t bytes, unsigned alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static LLVMValueRef load_top(struct pass *pass, const struct step *step)
{
    return LLVMBuildLoad2(pass->builder, integer_type(pass, 64), LLVMGetParam(step->function, STEP_TOP), "");
}

static void place_slot(struct machine *machine, struct step *step, LLVMValueRef frame, LLVMValueRef slot)
{
    struct pass *pass = machine->pass;
    uint64_t offset = rounded_up(step->frame_bytes, LLVMGetAlignment(slot));
    step->frame_bytes = offset + LLVMABISizeOfType(LLVMGetModuleDataLayout(pass->module), LLVMGetAllocatedType(slot)) *
                                     LLVMConstIntGetZExtValue(LLVMGetOperand(slot, 0));
    replace_instruction(slot, emit_offset(pass, frame, (int64_t)offset));
}

static void lay_out_frame(struct machine *machine, struct step *step)
{
    struct pass *pass = machine->pass;
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(step->function);
    LLVMPositionBuilderBefore(pass->builder, LLVMGetBasicBlockTerminator(entry));
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    LLVMValueRef frame = emit_indexed(pass, LLVMGetParam(step->function, STEP_STACK), load_top(pass, step), 1);
    place_slot(machine, step, frame, step->head);
    FOR_INSTRUCTIONS (instruction, entry)
        if (is_fixed_slot(instruction) && instruction != step->next_head)
            place_slot(machine, step, frame, instruction);
    step->frame_bytes = rounded_up(step->frame_bytes, machine->alignment);
    LLVMValueRef next_head = emit_offset(pass, frame, (int64_t)step->frame_bytes);
    replace_instruction(step->next_head, next_head);
    step->next_head = next_head;
}

static void leave_for_callee(struct machine *machine, const struct step *step, size_t index)
{
    struct pass *pass = machine->pass;
    const struct site *site = &step->sites.items[index];
    LLVMPositionBuilderBefore(pass->builder, site->branch);
    LLVMValueRef top = load_top(pass, step), size = constant_i64(pass, (int64_t)step->frame_bytes);
    store_field(pass, site->callee, step->next_head, HEAD_RETURN_POINT,
                constant_i32(pass, (int64_t)(step->start + 1 + index)));
    store_field(pass, site->callee, step->next_head, HEAD_CALLER_TOP, top);
    LLVMBuildStore(pass->builder, LLVMBuildAdd(pass->builder, top, size, ""), LLVMGetParam(step->function, STEP_TOP));
    LLVMBuildRet(pass->builder, constant_i32(pass, site->callee->start));
    LLVMInstructionEraseFromParent(site->branch);
}

static void connect_points(struct machine *machine, const struct step *step)
{
    struct pass *pass = machine->pass;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(step->function));
    LLVMPositionBuilderBefore(pass->builder, branch);
    LLVMValueRef choice =
        LLVMBuildSwitch(pass->builder, LLVMGetParam(step->function, STEP_POINT), LLVMGetSuccessor(branch, 0), 0);
    LLVMInstructionEraseFromParent(branch);
    for (size_t i = 0; i < step->sites.count; i++) {
        LLVMAddCase(choice, constant_i32(pass, (int64_t)(step->start + 1 + i)), step->sites.items[i].resumption);
        leave_for_callee(machine, step, i);
    }
}

/* Returns the highest top that a frame may have. Above that there is room for it and for the head of its callee. */
static uint64_t size_stack(struct machine *machine)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(machine->pass->module);
    const struct cycle *cycle = machine->cycle;
    uint64_t frames = 0, largest = 0, largest_chooser = 0, largest_head = 0;
    for (size_t i = 0; i < cycle->functions.count; i++) {
        const struct step *step = &machine->steps[i];
        uint64_t head = LLVMABISizeOfType(layout, step->head_type);
        frames += step->frame_bytes;
        largest = step->frame_bytes > largest ? step->frame_bytes : largest;
        largest_head = head > largest_head ? head : largest_head;
        if (map_get(cycle->is_chooser, step->original) && step->frame_bytes > largest_chooser)
            largest_chooser = step->frame_bytes;
    }
    uint64_t limit = frames + cycle->functions.count * largest_chooser + RECURSION_BYTES;
    machine->stack_bytes = limit + largest + largest_head;
    return limit;
}

/* void run(stack, point) */
static LLVMValueRef add_loop(struct machine *machine, uint64_t top_limit)
{
    struct pass *pass = machine->pass;
    LLVMBuilderRef builder = pass->builder;
    LLVMTypeRef parameters[] = {pointer_type(pass), integer_type(pass, 32)};
    LLVMValueRef run = add_internal(pass, "run.steps", LLVMVoidTypeInContext(pass->context), parameters, 2);
    LLVMValueRef top = LLVMBuildAlloca(builder, integer_type(pass, 64), "");
    LLVMValueRef next = LLVMBuildAlloca(builder, integer_type(pass, 32), "");
    LLVMBuildStore(builder, constant_i64(pass, 0), top);
    LLVMBuildStore(builder, LLVMGetParam(run, 1), next);
    LLVMBasicBlockRef header = append_block(pass), dispatch = append_block(pass), latch = append_block(pass);
    LLVMBasicBlockRef overflow = append_block(pass), done = append_block(pass);

    continue_in(pass, header);
    LLVMValueRef fits =
        LLVMBuildICmp(builder, LLVMIntULE, emit_read_slot(pass, top), constant_i64(pass, (int64_t)top_limit), "");
    LLVMBuildCondBr(builder, fits, dispatch, overflow);
    LLVMPositionBuilderAtEnd(builder, overflow);
    emit_failed_call(pass, "its recursion is too deep for the stack");
    continue_in(pass, done);
    LLVMBuildRetVoid(builder);
    LLVMPositionBuilderAtEnd(builder, latch);
    LLVMBuildBr(builder, header);

    LLVMPositionBuilderAtEnd(builder, dispatch);
    LLVMValueRef point = emit_read_slot(pass, next), choice = LLVMBuildSwitch(builder, point, done, 0);
    for (size_t i = 0; i < machine->cycle->functions.count; i++) {
        const struct step *step = &machine->steps[i];
        LLVMBasicBlockRef block = append_block(pass);
        for (size_t offset = 0; offset <= step->sites.count; offset++)
            LLVMAddCase(choice, constant_i32(pass, (int64_t)(step->start + offset)), block);
        LLVMPositionBuilderAtEnd(builder, block);
        LLVMValueRef arguments[] = {LLVMGetParam(run, 0), top, point};
        LLVMBuildStore(builder, ir_call_function(builder, step->function, arguments), next);
        LLVMBuildBr(builder, latch);
    }
    return run;
}

static void give_body(struct machine *machine, const struct step *step, LLVMValueRef run)
{
    struct pass *pass = machine->pass;
    LLVMPositionBuilderAtEnd(pass->builder, LLVMAppendBasicBlockInContext(pass->context, step->original, ""));
    LLVMValueRef stack =
        LLVMBuildAlloca(pass->builder, LLVMArrayType2(integer_type(pass, 8), machine->stack_bytes), "");
    LLVMSetAlignment(stack, machine->alignment);
    store_field(pass, step, stack, HEAD_RETURN_POINT, constant_i32(pass, DONE));
    store_field(pass, step, stack, HEAD_CALLER_TOP, constant_i64(pass, 0));
    for (unsigned i = 0; i < LLVMCountParams(step->original); i++)
        store_field(pass, step, stack, HEAD_ARGUMENTS + i, LLVMGetParam(step->original, i));
    ir_call_function(pass->builder, run, (LLVMValueRef[]){stack, constant_i32(pass, step->start)});
    emit_function_end(pass, has_result(step->original) ? load_field(pass, step, stack, HEAD_RESULT) : NULL);
}

void cycle_run_on_stack(const struct cycle *cycle)
{
    struct pass *pass = cycle->pass;
    size_t count = cycle->functions.count;
    struct machine machine = {pass, cycle, ARENA_NEW(pass->arena, struct step, count), .alignment = 1};
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef function = cycle->functions.items[i];
        machine.steps[i] = (struct step){.original = function, .head_type = head_type_of(pass, function)};
        map_put(pass->arena, &machine.step_of, function, &machine.steps[i]);
    }
    unsigned point = DONE + 1;
    for (size_t i = 0; i < count; i++) {
        make_step(&machine, &machine.steps[i]);
        machine.steps[i].start = point;
        point += 1 + (unsigned)machine.steps[i].sites.count;
    }
    for (size_t i = 0; i < count; i++) {
        lay_out_frame(&machine, &machine.steps[i]);
        connect_points(&machine, &machine.steps[i]);
    }
    LLVMValueRef run = add_loop(&machine, size_stack(&machine));
    for (size_t i = 0; i < count; i++)
        give_body(&machine, &machine.steps[i], run);
}
