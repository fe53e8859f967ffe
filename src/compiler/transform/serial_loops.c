/*
 * Where work-items run one at a time, put the iterations of their loops in the lanes instead.
 *
 *     for (j = 0; j < 32; j++)                    for (j = 0; j < 32; j += 8) {
 *         if (near(j))                      =>        terms = near(j..j+7) ? force(j..j+7) : -0.0;
 *             sum += force(j);                        sum += terms[0]; ... sum += terms[7];
 *
 * Sums keep their order, and so their bits, and are skipped for a vector without terms. It assumes a constant trip
 * count, the recurrences of analysis/recurrences.h, and iterations that are independent in memory.
 *
 * Needs:  the canonical work-item function, with its width chosen and its variables not yet placed.
 */
#include "bridge/ir.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependences.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"
#include "compiler/transform/elements.h"
#include "compiler/transform/loop_body.h"
#include "compiler/transform/planes.h"
#include "compiler/widen/widen.h"

/* A shorter body is bound by its sums or by memory, and LLVM's vectorizer takes what there is to gain. */
enum { MIN_BODY_SIZE = 24, MAX_BODY_SIZE = 3000, MAX_TRIPS = 1 << 30 };

/* Of the time that an iteration takes by itself. */
static const double required_ratio = 0.7;
/* Of the time in one register. Two gain so much where an iteration is a long chain: each fills the other's waits. */
static const double doubling_ratio = 0.75;
/* In simple vector operations: taking one operand out of a vector and adding it. */
static const double deferred_cost = 2.5;

struct loop {
    LLVMBasicBlockRef header;
    unsigned trips;
};

struct vectorizer {
    const struct item *item;
    LIST(struct loop) loops;
    /* The local variables of the loops that gain. */
    LIST(LLVMValueRef) variables;
};

static bool only_computes_and_moves(LLVMValueRef instruction)
{
    return has_vector_form(instruction) || is_plain_access(instruction) || is_hint(instruction) ||
           LLVMIsAPHINode(instruction) || LLVMIsABranchInst(instruction);
}

static bool is_candidate(const struct flow *flow, const struct block *header)
{
    const struct block *latch = header->loop_exit->predecessors.items[0];
    if (header->loop_exit->predecessors.count != 1 ||
        (latch->successors[0] != header && latch->successors[1] != header))
        return false;
    unsigned size = 0;
    FOR_FLOW_BLOCKS (block, flow) {
        if (!flow_loop_contains(header, block))
            continue;
        FOR_INSTRUCTIONS (instruction, block->ir)
            if (block->loop != header || !only_computes_and_moves(instruction) || ++size > MAX_BODY_SIZE)
                return false;
    }
    return size >= MIN_BODY_SIZE;
}

/* Also takes their carried vectors apart, if asked. */
static void find_loops(struct vectorizer *v, bool prepares)
{
    struct pass *pass = v->item->pass;
    LLVMValueRef function = v->item->function;
    struct bridge_block *blocks = ARENA_NEW(pass->arena, struct bridge_block, LLVMCountBasicBlocks(function));
    unsigned count = bridge_describe_blocks(function, true, blocks);
    const struct flow *flow = flow_analyze(pass, function);
    bool has_split = false;
    for (unsigned i = 0; i < count && !pass->error; i++) {
        const struct block *header = map_get(&flow->by_ir, blocks[i].block);
        if (blocks[i].trip_count < native_width(pass) || blocks[i].trip_count > MAX_TRIPS ||
            !is_candidate(flow, header))
            continue;
        LIST_PUSH(pass->arena, v->loops, (struct loop){header->ir, blocks[i].trip_count});
        has_split |= prepares && split_carried_vectors(pass, flow, header);
    }
    if (has_split)
        pass_run_llvm(pass, function, "instsimplify,bdce,dce,instsimplify,lcssa");
}

/* NULL, and the body's function is gone, unless its iterations can run side by side and gain by it. */
static const struct shapes *judge_body(struct pass *pass, const struct loop_body *body)
{
    unsigned width = body->width;
    pass_run_llvm(pass, body->function, "early-cse,adce");
    canonicalize(pass, body->function);
    struct shape *parameters = ARENA_NEW(pass->arena, struct shape, LLVMCountParams(body->function));
    parameters[BODY_ITERATION] = (struct shape){SHAPE_STRIDED, 1, true, .end = body->trips + width};
    parameters[BODY_LANE] = (struct shape){SHAPE_STRIDED, 1, true, .end = width};
    const struct flow *flow = flow_analyze(pass, body->function);
    const struct shapes *shapes =
        pass->error ? NULL : shapes_analyze(pass, body->function, flow, (struct shape_request){parameters, width});
    if (shapes && are_iterations_independent(shapes, body->function)) {
        const struct tuning *tuning = pass->unit.tuning;
        struct cost cost = cost_of(shapes, true);
        double deferred = deferred_cost * (double)body->operand_count / tuning->operations_per_cycle;
        double limit = required_ratio * cost.cycles[0];
        bool is_too_wide = width > native_width(pass) &&
                           cost.cycles[width_level(width)] > doubling_ratio * cost.cycles[width_level(width) - 1];
        if (cost.cycles[width_level(width)] + deferred < limit && !is_too_wide &&
            (!body->operand_count || tuning->float_latency < limit))
            return shapes;
    }
    LLVMDeleteFunction(body->function);
    return NULL;
}

static bool has_doubles(const struct flow *flow, const struct block *header)
{
    FOR_FLOW_BLOCKS (block, flow)
        if (block->loop == header)
            FOR_INSTRUCTIONS (instruction, block->ir)
                if (is_kind(element_type(LLVMTypeOf(instruction)), LLVMDoubleTypeKind))
                    return true;
    return false;
}

/* Hot code tries two registers of iterations first, which doubles fill anyway. NULL if the loop stays as it is. */
static const struct shapes *choose_body(const struct item *item, const struct flow *flow, const struct loop *loop,
                                        struct loop_body *body)
{
    const struct block *header = map_get(&flow->by_ir, loop->header);
    unsigned native = native_width(item->pass);
    bool may_double = item->strategy->tier->is_hot && loop->trips % (2 * native) == 0 && !has_doubles(flow, header);
    const struct shapes *shapes = NULL;
    for (unsigned width = may_double ? 2 * native : native; width >= native && !shapes; width /= 2) {
        *body = (struct loop_body){header, loop->trips, width};
        if (!find_recurrences(item->pass, flow, header, body->trips, &body->recurrences) ||
            !copy_loop_body(item, flow, body))
            return NULL;
        shapes = judge_body(item->pass, body);
    }
    return shapes;
}

static LLVMValueRef apply_updates(const struct pass *pass, const struct recurrence *recurrence, LLVMValueRef sum,
                                  const LLVMValueRef *arrays, unsigned lane)
{
    LLVMTypeRef type = LLVMTypeOf(sum);
    for (const struct update *u = recurrence->updates.items; u < recurrence->updates.items + recurrence->updates.count;
         u++) {
        LLVMValueRef inputs[MAX_INTRINSIC_INPUTS];
        int64_t offset = (int64_t)(lane * LLVMABISizeOfType(pass->layout, type));
        for (unsigned i = 0; i < input_count(u->instruction); i++)
            inputs[i] = i == u->carried_operand ? sum : emit_load(pass, type, emit_offset(pass, *arrays++, offset), 1);
        sum = emit_elementwise(pass, u->instruction, inputs, type);
    }
    return sum;
}

static LLVMValueRef is_any_negative(const struct pass *pass, LLVMValueRef array, unsigned width)
{
    LLVMValueRef values = emit_load(pass, LLVMVectorType(integer_type(pass, 32), width), array, 1);
    LLVMValueRef signs = LLVMBuildICmp(pass->builder, LLVMIntSLT, values, LLVMConstNull(LLVMTypeOf(values)), "");
    return LLVMBuildIsNotNull(pass->builder, LLVMBuildBitCast(pass->builder, signs, integer_type(pass, width), ""), "");
}

/* `sums` has a stack slot for each accumulator. */
static void emit_vector_of_iterations(const struct pass *pass, const struct loop_body *body, LLVMValueRef first,
                                      const LLVMValueRef *sums)
{
    unsigned width = body->width, count = LLVMCountParams(body->function);
    LLVMValueRef *arguments = ARENA_NEW(pass->arena, LLVMValueRef, count);
    LLVMValueRef *arrays = arguments + BODY_FIRST_INPUT + body->inputs.count;
    arguments[BODY_ITERATION] = first;
    arguments[BODY_LANE] = constant_i32(pass, 0);
    for (size_t i = 0; i < body->inputs.count; i++)
        arguments[BODY_FIRST_INPUT + i] = body->inputs.items[i];
    for (size_t i = 0; i < body->arrays.count; i++) {
        arrays[i] = emit_slot(pass, LLVMArrayType2(body->arrays.items[i], width));
        LLVMSetAlignment(arrays[i], pass->unit.register_bytes);
    }
    LLVMBuildCall2(pass->builder, LLVMGlobalGetValueType(body->function), body->function, arguments, count, "");
    if (!body->operand_count)
        return;
    LLVMBasicBlockRef adding = append_block(pass), end = append_block(pass);
    LLVMBuildCondBr(pass->builder, is_any_negative(pass, arrays[body->operand_count], width), adding, end);
    LLVMPositionBuilderAtEnd(pass->builder, adding);
    for (size_t r = 0; r < body->recurrences.all.count; r++) {
        const struct recurrence *recurrence = &body->recurrences.all.items[r];
        for (unsigned lane = 0; sums[r] && lane < width; lane++)
            LLVMBuildStore(pass->builder, apply_updates(pass, recurrence, emit_read_slot(pass, sums[r]), arrays, lane),
                           sums[r]);
        for (size_t u = 0; u < recurrence->updates.count; u++)
            arrays += input_count(recurrence->updates.items[u].instruction) - 1;
    }
    continue_in(pass, end);
}

/* A skipped iteration adds -0.0, which would change the bits of a signalling NaN that nothing else is added to. */
static LLVMValueRef final_sum(const struct pass *pass, const struct recurrence *recurrence, LLVMValueRef slot)
{
    LLVMValueRef start = recurrence->start, sum = emit_read_slot(pass, slot);
    if (is_kind(element_type(LLVMTypeOf(sum)), LLVMIntegerTypeKind))
        return sum;
    return LLVMBuildSelect(pass->builder, LLVMBuildFCmp(pass->builder, LLVMRealUNO, start, start, ""), start, sum, "");
}

/* The old loop is left unreachable. */
static void replace_loop(const struct pass *pass, const struct loop_body *body)
{
    const struct recurrence *recurrences = body->recurrences.all.items;
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(body->header->parent->ir);
    LLVMBasicBlockRef start = LLVMInsertBasicBlockInContext(pass->context, body->header->ir, "");
    LLVMPositionBuilderAtEnd(pass->builder, start);
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    LLVMValueRef *sums = ARENA_NEW(pass->arena, LLVMValueRef, body->recurrences.all.count);
    for (size_t r = 0; r < body->recurrences.all.count; r++) {
        if (recurrences[r].kind == RECURRENCE_ACCUMULATOR) {
            sums[r] = emit_slot(pass, LLVMTypeOf(recurrences[r].phi));
            LLVMBuildStore(pass->builder, recurrences[r].start, sums[r]);
        }
    }
    struct counted_loop loop = begin_counted_loop(pass, constant_i32(pass, body->trips), body->width);
    emit_vector_of_iterations(pass, body, loop.counter, sums);
    end_counted_loop(pass, loop);

    LLVMBasicBlockRef end = LLVMGetInsertBlock(pass->builder);
    FOR_PHIS (phi, body->header->loop_exit->ir) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, 0);
        for (size_t r = 0; r < body->recurrences.all.count; r++)
            value = sums[r] && value == recurrences[r].next ? final_sum(pass, &recurrences[r], sums[r]) : value;
        LLVMAddIncoming(phi, &value, &end, 1);
    }
    LLVMBuildBr(pass->builder, body->header->loop_exit->ir);
    /* A branch that is never taken keeps the old loop's phis well formed until it is removed. */
    position_before(pass, entry);
    LLVMBuildCondBr(pass->builder, constant_of(integer_type(pass, 1), 1), start, body->header->ir);
    LLVMInstructionEraseFromParent(entry);
}

static void vectorize(struct pass *pass, struct loop_body *body, const struct shapes *shapes)
{
    pass_remark(pass, LLVMGetBasicBlockTerminator(body->header->loop_exit->predecessors.items[0]->ir),
                "loop vectorized within the work-item: its iterations are independent");
    /* They described the objects to the analysis. The caller's own attributes say what LLVM may assume. */
    for (unsigned i = 0; i < LLVMCountParams(body->function); i++)
        remove_attribute(body->function, i + 1, "noalias");
    const char *name = arena_format(pass->arena, "%s", ir_name(body->function));
    widen_function(pass, body->function, shapes);
    body->function = LLVMGetNamedFunction(pass->module, name);
    replace_loop(pass, body);
}

/* Returns whether any loop gains. Without `changes` it only notes their variables. */
static bool try_loops(struct vectorizer *v, bool changes)
{
    struct pass *pass = v->item->pass;
    const struct flow *flow = flow_analyze(pass, v->item->function);
    LIST(LLVMValueRef) functions = {0};
    bool gains = false;
    for (size_t i = 0; i < v->loops.count && !pass->error; i++) {
        struct loop_body body;
        const struct shapes *shapes = choose_body(v->item, flow, &v->loops.items[i], &body);
        gains |= shapes != NULL;
        if (shapes && changes) {
            vectorize(pass, &body, shapes);
            LIST_PUSH(pass->arena, functions, body.function);
        } else if (shapes) {
            for (size_t input = 0; input < body.inputs.count; input++)
                if (is_local_variable(body.inputs.items[input]))
                    LIST_PUSH(pass->arena, v->variables, body.inputs.items[input]);
            LLVMDeleteFunction(body.function);
        }
    }
    for (size_t i = 0; i < functions.count; i++) {
        bridge_inline_call(LLVMGetUser(LLVMGetFirstUse(functions.items[i])));
        LLVMDeleteFunction(functions.items[i]);
    }
    return gains;
}

/* Preparing the loops would slow them if they then stayed as they are, so that is tried on a copy first. */
static bool rehearse(struct vectorizer *v)
{
    struct pass *pass = v->item->pass;
    unsigned count = LLVMCountBasicBlocks(v->item->function);
    LLVMBasicBlockRef *blocks = ARENA_NEW(pass->arena, LLVMBasicBlockRef, 2 * (size_t)count);
    LLVMGetBasicBlocks(v->item->function, blocks);
    struct item copy = {pass, add_function_like(pass, "weft.rehearsal", v->item->function), v->item->strategy};
    bridge_copy_blocks(blocks, count, copy.function, blocks + count);
    LLVMBuildBr(pass->builder, blocks[count]);
    struct vectorizer rehearsal = {&copy};
    find_loops(&rehearsal, true);
    bool gains = try_loops(&rehearsal, false);
    LLVMDeleteFunction(copy.function);
    for (size_t i = 0; i < rehearsal.variables.count; i++)
        split_into_planes(v->item, rehearsal.variables.items[i]);
    if (rehearsal.variables.count)
        tidy_item(v->item);
    return gains;
}

static bool vectorize_loops(const struct item *item)
{
    struct pass *pass = item->pass;
    if (item->strategy->width != 1 || !strategy_restructures(item->strategy) || pass->variant.checks ||
        is_too_large_to_polish(item->strategy->tier, item->function))
        return false;
    struct vectorizer v = {item};
    find_loops(&v, false);
    if (!v.loops.count)
        return false;
    /* A value must leave a loop through a phi, or its use would be missed. */
    canonicalize(pass, item->function);
    FOR_GLOBALS (variable, pass->module)
        if (is_local_variable(variable))
            bridge_expand_constant_users(variable);
    if (!rehearse(&v))
        return false;
    v.loops.count = 0;
    find_loops(&v, true);
    try_loops(&v, true);
    pass_run_llvm(pass, item->function, "simplifycfg,sroa,early-cse");
    canonicalize(pass, item->function);
    return true;
}

NAMED_PASS(vectorize_loops, .on_item = vectorize_loops);
