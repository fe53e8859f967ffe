/*
 * Skip the stretches of a search in which nothing is found.
 *
 *     for (i = ...; i < end; i++)
 *         if (a[i] > best) best = a[i], where = i;
 *
 * Each iteration waits for the last, although few change anything. So a probe first runs the next 32 from the present
 * state, side by side. If none of them would change it they are skipped, and otherwise they run one by one.
 *
 * It assumes a loop of one block that writes no memory, whose addresses and end depend only on counters. All else that
 * it carries must be a choice between the old value and a new one, or the probes would rarely succeed.
 *
 * Needs:  the canonical work-item function, for width 1. LLVM vectorizes the probe.
 */
#include "bridge/ir.h"
#include "compiler/analysis/affine.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"

enum { STRETCH = 32, MAX_BODY_SIZE = 64, MAX_STEP = 64 };

struct search {
    struct pass *pass;
    LLVMBasicBlockRef before;
    LLVMBasicBlockRef body;
    LIST(LLVMValueRef) phis;
    /* The loop goes on while `counter + step` compares so with `bound`. */
    LLVMValueRef counter;
    LLVMIntPredicate predicate;
    LLVMValueRef bound;
};

static LLVMValueRef next_of(const struct search *search, LLVMValueRef phi)
{
    return incoming_from(phi, search->body);
}

/* 0 for a phi that is no counter. */
static int64_t step_of(const struct search *search, LLVMValueRef phi)
{
    struct linear next;
    bool counts = linear_of(search->pass, next_of(search, phi), &next) && next.count == 1 &&
                  next.terms[0].input == phi && next.terms[0].scale == 1 &&
                  element_bits(search->pass, LLVMTypeOf(phi)) >= 32;
    return counts && next.constant >= -MAX_STEP && next.constant <= MAX_STEP ? next.constant : 0;
}

static bool chooses_old_value(const struct search *search, LLVMValueRef phi)
{
    LLVMValueRef next = next_of(search, phi);
    bool is_number = is_kind(LLVMTypeOf(phi), LLVMIntegerTypeKind) || is_kind(LLVMTypeOf(phi), LLVMFloatTypeKind) ||
                     is_kind(LLVMTypeOf(phi), LLVMDoubleTypeKind);
    if (!is_number || !(LLVMIsASelectInst(next) || is_integer_extremum(next)))
        return false;
    for (unsigned i = LLVMIsASelectInst(next) ? 1 : 0; i < input_count(next); i++)
        if (LLVMGetOperand(next, i) == phi)
            return true;
    return false;
}

/* LLVM vectorizes a loop by itself if nothing in it looks at what it carries, as in a plain integer maximum. */
static bool has_rare_changes(struct search *search)
{
    struct arena *arena = search->pass->arena;
    struct map follows_state = {0};
    bool tests_state = false, loads = false;
    unsigned size = 0;
    FOR_INSTRUCTIONS (instruction, search->body) {
        bool follows = false;
        if (LLVMIsAPHINode(instruction)) {
            LIST_PUSH(arena, search->phis, instruction);
            follows = !step_of(search, instruction);
            if (follows && !chooses_old_value(search, instruction))
                return false;
        } else if (!LLVMIsABranchInst(instruction)) {
            for (unsigned i = 0; i < input_count(instruction); i++)
                follows |= map_get(&follows_state, LLVMGetOperand(instruction, i)) != NULL;
            bool is_load = LLVMIsALoadInst(instruction) && is_plain_access(instruction);
            if (is_load ? follows : !has_vector_form(instruction) || is_integer_division(instruction))
                return false;
            loads |= is_load;
            tests_state |= follows && LLVMIsACmpInst(instruction);
        }
        if (follows)
            map_put(arena, &follows_state, instruction, instruction);
        size++;
    }
    return tests_state && loads && size <= MAX_BODY_SIZE;
}

static bool find_end(struct search *search)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(search->body), test = LLVMIsAICmpInst(LLVMGetCondition(branch));
    if (!test)
        return false;
    search->bound = LLVMGetOperand(test, 1);
    search->predicate = LLVMGetICmpPredicate(test);
    if (LLVMGetSuccessor(branch, 0) != search->body)
        search->predicate = search->predicate == LLVMIntEQ ? LLVMIntNE : LLVMIntEQ;
    for (size_t i = 0; i < search->phis.count; i++)
        if (next_of(search, search->phis.items[i]) == LLVMGetOperand(test, 0) &&
            step_of(search, search->phis.items[i]) > 0)
            search->counter = search->phis.items[i];
    bool is_fixed = !LLVMIsAInstruction(search->bound) || LLVMGetInstructionParent(search->bound) != search->body;
    return search->counter && is_fixed && is_kind(LLVMTypeOf(search->bound), LLVMIntegerTypeKind) &&
           (search->predicate == LLVMIntNE || search->predicate == LLVMIntULT || search->predicate == LLVMIntSLT);
}

/* Whether the loop will make more than a stretch of iterations from `counter` on. */
static LLVMValueRef emit_has_room(const struct search *search, LLVMValueRef counter)
{
    LLVMBuilderRef builder = search->pass->builder;
    LLVMValueRef room = LLVMBuildSub(builder, search->bound, counter, "");
    LLVMValueRef needed = constant_of(LLVMTypeOf(room), STRETCH * step_of(search, search->counter));
    return LLVMBuildAnd(builder, LLVMBuildICmp(builder, search->predicate, counter, search->bound, ""),
                        LLVMBuildICmp(builder, LLVMIntUGT, room, needed, ""), "");
}

static LLVMValueRef copy_of(const struct map *copies, LLVMValueRef value)
{
    return map_get(copies, value) ? map_get(copies, value) : value;
}

static LLVMValueRef emit_differs(const struct pass *pass, LLVMValueRef a, LLVMValueRef b)
{
    LLVMTypeRef bits = integer_type(pass, element_bits(pass, LLVMTypeOf(a)));
    return LLVMBuildICmp(pass->builder, LLVMIntNE, LLVMBuildBitCast(pass->builder, a, bits, ""),
                         LLVMBuildBitCast(pass->builder, b, bits, ""), "");
}

/* Whether any iteration of the next stretch would change the state, of which `values` has an entry for each phi. */
static LLVMValueRef emit_probe(const struct search *search, const LLVMValueRef *values)
{
    const struct pass *pass = search->pass;
    LLVMValueRef changes = emit_slot(pass, integer_type(pass, 32));
    LLVMBuildStore(pass->builder, constant_i32(pass, 0), changes);
    struct counted_loop probe = begin_counted_loop(pass, constant_i64(pass, STRETCH), 1);
    struct map copies = {0};
    for (size_t i = 0; i < search->phis.count; i++) {
        int64_t step = step_of(search, search->phis.items[i]);
        map_put(pass->arena, &copies, search->phis.items[i],
                step ? emit_stepped(pass, values[i], probe.counter, step) : values[i]);
    }
    FOR_INSTRUCTIONS (instruction, search->body) {
        if (LLVMIsAPHINode(instruction) || LLVMIsABranchInst(instruction))
            continue;
        LLVMValueRef *inputs = ARENA_NEW(pass->arena, LLVMValueRef, input_count(instruction));
        for (unsigned i = 0; i < input_count(instruction); i++)
            inputs[i] = copy_of(&copies, LLVMGetOperand(instruction, i));
        LLVMValueRef copy = emit_copy(pass, instruction, inputs);
        bridge_drop_promises(copy);
        map_put(pass->arena, &copies, instruction, copy);
    }
    for (size_t i = 0; i < search->phis.count; i++) {
        if (step_of(search, search->phis.items[i]))
            continue;
        LLVMValueRef differs = emit_differs(pass, copy_of(&copies, next_of(search, search->phis.items[i])), values[i]);
        differs = LLVMBuildSExt(pass->builder, differs, integer_type(pass, 32), "");
        LLVMBuildStore(pass->builder, LLVMBuildOr(pass->builder, emit_read_slot(pass, changes), differs, ""), changes);
    }
    end_counted_loop(pass, probe);
    return LLVMBuildIsNotNull(pass->builder, emit_read_slot(pass, changes), "");
}

static void store_all(const struct search *search, const LLVMValueRef *values, const LLVMValueRef *slots)
{
    for (size_t i = 0; i < search->phis.count; i++)
        LLVMBuildStore(search->pass->builder, values[i], slots[i]);
}

/* Skips stretches while it can, and then goes to `run`. The phis' values pass through `slots`. */
static void emit_skipping(const struct search *search, const LLVMValueRef *slots, LLVMBasicBlockRef run)
{
    const struct pass *pass = search->pass;
    LLVMBasicBlockRef top = LLVMGetInsertBlock(pass->builder), probe = append_block(pass), skip = append_block(pass);
    LLVMValueRef *values = ARENA_NEW(pass->arena, LLVMValueRef, search->phis.count), has_room = NULL;
    for (size_t i = 0; i < search->phis.count; i++) {
        values[i] = emit_read_slot(pass, slots[i]);
        if (search->phis.items[i] == search->counter)
            has_room = emit_has_room(search, values[i]);
    }
    LLVMBuildCondBr(pass->builder, has_room, probe, run);
    LLVMPositionBuilderAtEnd(pass->builder, probe);
    LLVMValueRef changes = emit_probe(search, values);
    LLVMBuildCondBr(pass->builder, changes, run, skip);
    LLVMPositionBuilderAtEnd(pass->builder, skip);
    for (size_t i = 0; i < search->phis.count; i++)
        if (step_of(search, search->phis.items[i]))
            values[i] =
                emit_stepped(pass, values[i], constant_i64(pass, STRETCH), step_of(search, search->phis.items[i]));
    store_all(search, values, slots);
    LLVMBuildBr(pass->builder, top);
}

/* The loop is still left only from its own block, so the values that leave it stay as they are. */
static void add_probes(const struct search *search)
{
    const struct pass *pass = search->pass;
    size_t count = search->phis.count;
    LLVMValueRef *slots = ARENA_NEW(pass->arena, LLVMValueRef, count);
    LLVMValueRef *values = ARENA_NEW(pass->arena, LLVMValueRef, count);
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(search->before), latch = LLVMGetBasicBlockTerminator(search->body);
    LLVMPositionBuilderBefore(pass->builder, entry);
    for (size_t i = 0; i < count; i++) {
        slots[i] = emit_slot(pass, LLVMTypeOf(search->phis.items[i]));
        values[i] = incoming_from(search->phis.items[i], search->before);
    }
    store_all(search, values, slots);
    LLVMBasicBlockRef top = append_block(pass), run = append_block(pass), again = append_block(pass);
    LLVMPositionBuilderAtEnd(pass->builder, top);
    emit_skipping(search, slots, run);

    LLVMPositionBuilderAtEnd(pass->builder, run);
    LLVMValueRef left = emit_slot(pass, integer_type(pass, 32));
    LLVMBuildStore(pass->builder, constant_i32(pass, STRETCH), left);
    LLVMBuildBr(pass->builder, search->body);

    LLVMPositionBuilderAtEnd(pass->builder, again);
    for (size_t i = 0; i < count; i++)
        values[i] = next_of(search, search->phis.items[i]);
    store_all(search, values, slots);
    LLVMValueRef fewer = LLVMBuildSub(pass->builder, emit_read_slot(pass, left), constant_i32(pass, 1), "");
    LLVMBuildStore(pass->builder, fewer, left);
    LLVMBuildCondBr(pass->builder, LLVMBuildIsNull(pass->builder, fewer, ""), top, search->body);

    position_at_start(pass, search->body);
    for (size_t i = 0; i < count; i++)
        values[i] = emit_read_slot(pass, slots[i]);
    for (size_t i = 0; i < count; i++)
        replace_instruction(search->phis.items[i], values[i]);
    LLVMSetSuccessor(entry, 0, top);
    LLVMSetSuccessor(latch, LLVMGetSuccessor(latch, 0) == search->body ? 0 : 1, again);
}

static bool probe_searches(const struct item *item)
{
    struct pass *pass = item->pass;
    if (!item->strategy->tier->is_hot || item->strategy->width != 1 || pass->variant.checks)
        return false;
    const struct flow *flow = flow_analyze(pass, item->function);
    if (pass->error)
        return false;
    bool changed = false;
    FOR_FLOW_BLOCKS (block, flow) {
        if (!flow_is_header(block) || flow_latch(block) != block || !flow_condition(block))
            continue;
        struct search search = {pass, block->parent->ir, block->ir};
        if (!has_rare_changes(&search) || !find_end(&search))
            continue;
        pass_remark(pass, LLVMGetBasicBlockTerminator(block->ir), "search probed in stretches of %d", STRETCH);
        add_probes(&search);
        changed = true;
    }
    if (changed) {
        pass_run_llvm(pass, item->function, "sroa");
        canonicalize(pass, item->function);
    }
    return changed;
}

NAMED_PASS(probe_searches, .on_item = probe_searches);
