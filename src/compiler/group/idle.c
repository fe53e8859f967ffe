/*
 * Find the test after which the rest of a row has nothing to do in a region.
 *
 *     if (id < half) sums[id] += sums[id + half];
 *
 * Once one work-item fails it, all later ones do, and all that they would do is note the next region once more.
 *
 * Needs:  a region's function for one work-item.
 * Leaves: it unchanged.
 */
#include <llvm-c/DebugInfo.h>

#include "bridge/ir.h"
#include "compiler/group/steps.h"
#include "compiler/support/walk.h"

enum { MAX_DEPTH = 8 };

/* How a value compares with that of any earlier work-item of the row. */
enum rise { RISES_SIGNED = 1, RISES_UNSIGNED = 2, RISES = RISES_SIGNED | RISES_UNSIGNED };

struct finder {
    const struct group *group;
    LLVMValueRef region;
    LLVMValueRef test; /* the function that is being built */
    LLVMValueRef is_idle;
};

static bool is_parameter(const struct finder *f, LLVMValueRef value, enum item_parameter which)
{
    return value == item_parameter(f->group, f->region, which);
}

static bool is_row_id(const struct finder *f, LLVMValueRef value)
{
    return is_parameter(f, value, ITEM_LOCAL_ID) || is_parameter(f, value, ITEM_LINEAR_ID) ||
           is_parameter(f, value, ITEM_GLOBAL_ID);
}

static bool is_same_in_row(const struct finder *f, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value))
        return !is_row_id(f, value) && !is_parameter(f, value, ITEM_LANE_ID) && !is_parameter(f, value, ITEM_RECORD);
    bool is_shared = LLVMIsALoadInst(value) &&
                     is_parameter(f, bridge_underlying_object(accessed_pointer(value)), ITEM_SHARED_BEFORE);
    LLVMOpcode opcode = opcode_of(value);
    bool may_trap = opcode >= LLVMUDiv && opcode <= LLVMSRem && !LLVMIsConstant(LLVMGetOperand(value, 1));
    if (!depth || may_trap ||
        !(is_shared || LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value)))
        return false;
    for (unsigned i = 0; i < input_count(value); i++)
        if (!is_same_in_row(f, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static unsigned rise_of(const struct finder *f, LLVMValueRef value)
{
    if (is_row_id(f, value))
        return is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 32
                   ? RISES
                   : RISES_UNSIGNED;
    switch (opcode_of(value)) {
    case LLVMZExt: return rise_of(f, LLVMGetOperand(value, 0)) & RISES_UNSIGNED ? RISES : 0;
    case LLVMSExt: return rise_of(f, LLVMGetOperand(value, 0)) & RISES_SIGNED;
    case LLVMAdd:
    case LLVMShl: {
        unsigned id = opcode_of(value) == LLVMAdd && is_same_in_row(f, LLVMGetOperand(value, 0), MAX_DEPTH);
        if (!is_same_in_row(f, LLVMGetOperand(value, !id), MAX_DEPTH))
            return 0;
        return rise_of(f, LLVMGetOperand(value, id)) &
               ((LLVMGetNSW(value) ? RISES_SIGNED : 0) | (LLVMGetNUW(value) ? RISES_UNSIGNED : 0));
    }
    default: return 0;
    }
}

/* Whether a comparison that gives `outcome` for one work-item gives it for all later ones. */
static bool stays(const struct finder *f, LLVMValueRef comparison, bool outcome)
{
    unsigned id = is_same_in_row(f, LLVMGetOperand(comparison, 0), MAX_DEPTH);
    LLVMValueRef bound = LLVMGetOperand(comparison, !id);
    if (!is_same_in_row(f, bound, MAX_DEPTH))
        return false;
    unsigned rise = rise_of(f, LLVMGetOperand(comparison, id));
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (predicate <= LLVMIntNE)
        return (rise & RISES_UNSIGNED) && LLVMIsAConstant(bound) && LLVMIsNull(bound) &&
               outcome == (predicate == LLVMIntNE);
    return (rise & (predicate >= LLVMIntSGT ? RISES_SIGNED : RISES_UNSIGNED)) &&
           outcome == (is_greater_than(predicate) != id);
}

static LLVMValueRef copy_into_test(const struct finder *f, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return LLVMIsAArgument(value) ? LLVMGetParam(f->test, (unsigned)parameter_index(value)) : value;
    LLVMValueRef *inputs = ARENA_NEW(f->group->pass->arena, LLVMValueRef, input_count(value));
    for (unsigned i = 0; i < input_count(value); i++)
        inputs[i] = copy_into_test(f, LLVMGetOperand(value, i));
    LLVMValueRef copy = emit_copy(f->group->pass, value, inputs);
    bridge_drop_promises(copy);
    LLVMInstructionSetDebugLoc(copy, NULL);
    return copy;
}

static bool does_work(const struct finder *f, LLVMBasicBlockRef block)
{
    FOR_INSTRUCTIONS (instruction, block) {
        bool notes_next = LLVMIsAStoreInst(instruction) &&
                          is_parameter(f, bridge_underlying_object(accessed_pointer(instruction)), ITEM_SHARED_AFTER);
        if ((bridge_may_write_memory(instruction) && !notes_next) || calls_primitive(instruction, ""))
            return true;
    }
    return false;
}

static bool leads_to_work(const struct finder *f, LLVMBasicBlockRef block, struct map *seen)
{
    if (map_get(seen, block))
        return false;
    map_put(f->group->pass->arena, seen, block, block);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (leads_to_work(f, LLVMGetSuccessor(terminator, i), seen))
            return true;
    return does_work(f, block);
}

/* The work-item is idle if `condition` gives `outcome`. So it is if one side of an `and` is false. */
static void add_tests(struct finder *f, LLVMValueRef condition, bool outcome)
{
    LLVMBuilderRef builder = f->group->pass->builder;
    LLVMValueRef decided = constant_of(LLVMTypeOf(condition), outcome);
    if (opcode_of(condition) == (outcome ? LLVMOr : LLVMAnd) ||
        (LLVMIsASelectInst(condition) && LLVMGetOperand(condition, outcome ? 1 : 2) == decided)) {
        add_tests(f, LLVMGetOperand(condition, 0), outcome);
        add_tests(f, LLVMGetOperand(condition, LLVMIsASelectInst(condition) && outcome ? 2 : 1), outcome);
    } else if (LLVMIsAICmpInst(condition) && stays(f, condition, outcome)) {
        LLVMValueRef test = LLVMBuildICmp(builder, LLVMIntEQ, copy_into_test(f, condition), decided, "");
        f->is_idle = LLVMBuildOr(builder, f->is_idle, LLVMBuildFreeze(builder, test, ""), "");
    }
}

static LLVMValueRef begin_test(const struct group *group, LLVMValueRef region)
{
    const struct pass *pass = group->pass;
    unsigned count = LLVMCountParams(region);
    LLVMTypeRef *types = ARENA_NEW(pass->arena, LLVMTypeRef, count);
    LLVMGetParamTypes(LLVMGlobalGetValueType(region), types);
    LLVMValueRef test = add_function(pass, LLVMFunctionType(integer_type(pass, 1), types, count, false), region);
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    return test;
}

LLVMValueRef find_idle_test(const struct group *group, LLVMValueRef region)
{
    LLVMValueRef never = constant_of(integer_type(group->pass, 1), 0);
    struct finder f = {group, region, begin_test(group, region), never};
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(region);
    for (unsigned depth = 0; depth < MAX_DEPTH && !does_work(&f, block); depth++) {
        LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
        if (!branch || !LLVMIsConditional(branch))
            break;
        unsigned idle = leads_to_work(&f, LLVMGetSuccessor(branch, 0), &(struct map){0});
        if (leads_to_work(&f, LLVMGetSuccessor(branch, idle), &(struct map){0}))
            break;
        add_tests(&f, LLVMGetCondition(branch), !idle);
        block = LLVMGetSuccessor(branch, !idle);
    }
    LLVMBuildRet(group->pass->builder, f.is_idle);
    if (f.is_idle != never)
        return f.test;
    LLVMDeleteFunction(f.test);
    return NULL;
}
