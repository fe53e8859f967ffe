/*
 * Find the test after which the rest of a row has nothing to do in a region.
 *
 *     if (id < half) sums[id] += sums[id + half];
 *
 * Once one work-item fails it, all later ones do, and all that they would do is note the next region once more.
 *
 * Needs:  the regions of a kernel with barriers, for one work-item.
 * Leaves: them canonical, and a function weft.idle.N beside each that has such a test. One in which no work-item has
 *         anything to do is marked.
 */
#include <llvm-c/DebugInfo.h>

#include "bridge/ir.h"
#include "compiler/analysis/affine.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"

enum { MAX_DEPTH = 8, MAX_SLOPE = 1 << 16 };

/* The ids that count up along a row. */
static const unsigned row_ids = 1U << AFFINE_GLOBAL | 1U << AFFINE_LOCAL | 1U << AFFINE_LINEAR;

struct finder {
    const struct pass *pass;
    struct map affines;
    LLVMValueRef test; /* the function that is being built */
    LLVMValueRef is_idle;
};

/* Whether the test can compute a value for any work-item, active or not. */
static bool is_repeatable(LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value))
        return item_parameter_of(value) != ITEM_LANE_ID && item_parameter_of(value) != ITEM_RECORD;
    bool is_kept = LLVMIsALoadInst(value) &&
                   item_parameter_of(bridge_underlying_object(accessed_pointer(value))) == ITEM_UNIFORMS_BEFORE;
    bool may_trap = is_integer_division(value) && !LLVMIsConstant(LLVMGetOperand(value, 1));
    if (!depth || may_trap ||
        !(is_kept || LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value)))
        return false;
    for (unsigned i = 0; i < input_count(value); i++)
        if (!is_repeatable(LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

/* What a value gains from one work-item of a row to the next, or -1 if that is not known or not small. */
static int64_t slope_of(const struct finder *f, LLVMValueRef value)
{
    const struct affine *affine = affine_of(&f->affines, value);
    uint64_t slope = (uint64_t)affine->slopes[AFFINE_GLOBAL] + (uint64_t)affine->slopes[AFFINE_LOCAL] +
                     (uint64_t)affine->slopes[AFFINE_LINEAR];
    return (affine->tangled & row_ids) || slope > MAX_SLOPE || !is_repeatable(value, MAX_DEPTH) ? -1 : (int64_t)slope;
}

static LLVMValueRef copy_into_test(const struct finder *f, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return LLVMIsAArgument(value) ? LLVMGetParam(f->test, (unsigned)parameter_index(value)) : value;
    LLVMValueRef *inputs = ARENA_NEW(f->pass->arena, LLVMValueRef, input_count(value));
    for (unsigned i = 0; i < input_count(value); i++)
        inputs[i] = copy_into_test(f, LLVMGetOperand(value, i));
    /* The analysis has taken it for the sum, which it need not be for an idle work-item. */
    if (opcode_of(value) == LLVMOr && LLVMGetIsDisjoint(value))
        return LLVMBuildAdd(f->pass->builder, inputs[0], inputs[1], "");
    LLVMValueRef copy = emit_copy(f->pass, value, inputs);
    bridge_drop_promises(copy);
    LLVMInstructionSetDebugLoc(copy, NULL);
    return copy;
}

/* A test that a rising value does not wrap before the end of the row. No flag can vouch for that in an idle work-item.
 */
static LLVMValueRef emit_keeps_rising(const struct finder *f, LLVMValueRef value, bool is_signed)
{
    const struct pass *pass = f->pass;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMIsAArgument(value) && type == integer_type(pass, 32))
        return constant_of(integer_type(pass, 1), 1);
    LLVMValueRef sizes[3];
    for (int d = 0; d < 3; d++)
        sizes[d] = item_parameter(f->test, ITEM_LOCAL_SIZE + d);
    LLVMValueRef gain = emit_stepped(pass, constant_i64(pass, 0), emit_group_items(pass, sizes), slope_of(f, value));
    LLVMValueRef top = constant_of(type, is_signed ? INT64_MAX >> (64 - element_bits(pass, type)) : -1);
    LLVMValueRef room = LLVMBuildSub(pass->builder, top, copy_into_test(f, value), "");
    return LLVMBuildICmp(pass->builder, LLVMIntULE, gain,
                         LLVMBuildZExtOrBitCast(pass->builder, room, LLVMTypeOf(gain), ""), "");
}

/* The operand whose rise makes a comparison that gives `outcome` for one work-item give it for all later ones, or NULL.
 */
static LLVMValueRef deciding_operand(const struct finder *f, LLVMValueRef comparison, bool outcome)
{
    bool rises_on_right = slope_of(f, LLVMGetOperand(comparison, 0)) == 0;
    LLVMValueRef rising = LLVMGetOperand(comparison, rises_on_right ? 1 : 0);
    LLVMValueRef bound = LLVMGetOperand(comparison, rises_on_right ? 0 : 1);
    if (!is_kind(LLVMTypeOf(rising), LLVMIntegerTypeKind) || slope_of(f, rising) <= 0 || slope_of(f, bound) != 0)
        return NULL;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    bool is_final = predicate <= LLVMIntNE
                        ? LLVMIsAConstant(bound) && LLVMIsNull(bound) && outcome == (predicate == LLVMIntNE)
                        : outcome == (is_greater_than(predicate) != rises_on_right);
    return is_final ? rising : NULL;
}

static bool does_work(LLVMBasicBlockRef block)
{
    FOR_INSTRUCTIONS (instruction, block) {
        bool notes_next =
            LLVMIsAStoreInst(instruction) &&
            item_parameter_of(bridge_underlying_object(accessed_pointer(instruction))) == ITEM_UNIFORMS_AFTER;
        if ((bridge_may_write_memory(instruction) && !notes_next) || calls_primitive(instruction, ""))
            return true;
    }
    return false;
}

static bool leads_to_work(const struct pass *pass, LLVMBasicBlockRef block, struct map *seen)
{
    if (map_get(seen, block))
        return false;
    map_put(pass->arena, seen, block, block);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (leads_to_work(pass, LLVMGetSuccessor(terminator, i), seen))
            return true;
    return does_work(block);
}

/* The work-item is idle if `condition` gives `outcome`. So it is if one side of an `and` is false. */
static void add_tests(struct finder *f, LLVMValueRef condition, bool outcome)
{
    LLVMBuilderRef builder = f->pass->builder;
    LLVMValueRef rising = LLVMIsAICmpInst(condition) ? deciding_operand(f, condition, outcome) : NULL;
    LLVMValueRef decided = constant_of(LLVMTypeOf(condition), outcome);
    if (opcode_of(condition) == (outcome ? LLVMOr : LLVMAnd) ||
        (LLVMIsASelectInst(condition) && LLVMGetOperand(condition, outcome ? 1 : 2) == decided)) {
        add_tests(f, LLVMGetOperand(condition, 0), outcome);
        add_tests(f, LLVMGetOperand(condition, LLVMIsASelectInst(condition) && outcome ? 2 : 1), outcome);
    } else if (rising) {
        LLVMValueRef test = LLVMBuildICmp(builder, LLVMIntEQ, copy_into_test(f, condition), decided, "");
        test = LLVMBuildAnd(builder, emit_keeps_rising(f, rising, LLVMGetICmpPredicate(condition) >= LLVMIntSGT), test,
                            "");
        f->is_idle = LLVMBuildOr(builder, f->is_idle, LLVMBuildFreeze(builder, test, ""), "");
    }
}

static LLVMValueRef begin_test(const struct pass *pass, LLVMValueRef region, unsigned number)
{
    unsigned count = LLVMCountParams(region);
    LLVMTypeRef *types = ARENA_NEW(pass->arena, LLVMTypeRef, count);
    LLVMGetParamTypes(LLVMGlobalGetValueType(region), types);
    return add_function(pass, idle_test_name(pass, number),
                        LLVMFunctionType(integer_type(pass, 1), types, count, false), region);
}

static bool add_idle_test(const struct item *item, unsigned number)
{
    LLVMValueRef region = find_region(item->pass, number);
    if (!leads_to_work(item->pass, LLVMGetEntryBasicBlock(region), &(struct map){0})) {
        add_string_attribute(item->pass, region, LLVMAttributeFunctionIndex, ITEM_STEERS_ATTRIBUTE);
        return true;
    }
    LLVMValueRef first_branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(region));
    if (LLVMGetNumSuccessors(first_branch) != 2 || does_work(LLVMGetEntryBasicBlock(region)))
        return false;
    canonicalize(item->pass, region);
    const struct shapes *shapes = lane_shapes(item, region, native_width(item->pass));
    if (!shapes)
        return false;
    LLVMValueRef never = constant_of(integer_type(item->pass, 1), 0);
    struct finder f = {item->pass, affine_analyze(shapes, region), begin_test(item->pass, region, number), never};
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(region);
    for (unsigned depth = 0; depth < MAX_DEPTH && !does_work(block); depth++) {
        LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
        if (!branch || !LLVMIsConditional(branch))
            break;
        bool works_if_true = leads_to_work(item->pass, LLVMGetSuccessor(branch, 0), &(struct map){0});
        if (works_if_true && leads_to_work(item->pass, LLVMGetSuccessor(branch, 1), &(struct map){0}))
            break;
        add_tests(&f, LLVMGetCondition(branch), !works_if_true);
        block = LLVMGetSuccessor(branch, works_if_true ? 0 : 1);
    }
    LLVMBuildRet(item->pass->builder, f.is_idle);
    if (f.is_idle == never)
        LLVMDeleteFunction(f.test);
    return f.is_idle != never;
}

static bool find_idle_tests(const struct item *item)
{
    bool changed = false;
    if (strategy_restructures(item->strategy) && find_region(item->pass, 1))
        for (unsigned number = 0; find_region(item->pass, number); number++)
            changed |= add_idle_test(item, number);
    return changed;
}

NAMED_PASS(find_idle_tests, .on_item = find_idle_tests);
