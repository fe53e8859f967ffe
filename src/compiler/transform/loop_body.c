#include "compiler/transform/loop_body.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

struct copier {
    struct pass *pass;
    const struct flow *flow;
    struct loop_body *body;
    /* Of values and blocks. While inputs are collected, each maps to itself. */
    struct map copies;
    /* From an update, or its choice, to its `struct deferral`. */
    struct map deferred;
};

struct deferral {
    const struct update *update;
    unsigned first_parameter;
};

static bool is_inside(const struct copier *c, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && flow_block_of(c->flow, value)->loop == c->body->header;
}

static bool is_pointer(LLVMValueRef value)
{
    return is_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
}

/* Addresses are computed again inside, so that their objects can be told apart there. */
static bool collect_input(struct copier *c, LLVMValueRef value)
{
    if (LLVMValueIsBasicBlock(value) || is_inside(c, value) || map_get(&c->copies, value))
        return true;
    if (LLVMIsConstant(value) && !is_local_variable(value))
        return true;
    if (LLVMIsAGetElementPtrInst(value)) {
        for (unsigned i = 0; i < input_count(value); i++)
            if (!collect_input(c, LLVMGetOperand(value, i)))
                return false;
        return true;
    }
    map_put(c->pass->arena, &c->copies, value, value);
    LIST_PUSH(c->pass->arena, c->body->inputs, value);
    return !is_pointer(value) || !LLVMIsAInstruction(value);
}

static bool collect_inputs(struct copier *c)
{
    FOR_FLOW_BLOCKS (block, c->flow)
        if (block->loop == c->body->header)
            FOR_INSTRUCTIONS (instruction, block->ir)
                for (unsigned i = 0; i < input_count(instruction) && !is_hint(instruction); i++)
                    if (!collect_input(c, LLVMGetOperand(instruction, i)))
                        return false;
    return true;
}

static void collect_arrays(struct copier *c)
{
    struct loop_body *body = c->body;
    for (size_t r = 0; r < body->recurrences.all.count; r++) {
        const struct recurrence *recurrence = &body->recurrences.all.items[r];
        for (size_t u = 0; u < recurrence->updates.count; u++) {
            const struct update *update = &recurrence->updates.items[u];
            struct deferral *deferral = ARENA_NEW(c->pass->arena, struct deferral, 1);
            *deferral = (struct deferral){update, BODY_FIRST_INPUT + body->inputs.count + body->arrays.count};
            map_put(c->pass->arena, &c->deferred, update->choice ? update->choice : update->instruction, deferral);
            for (unsigned i = 1; i < input_count(update->instruction); i++)
                LIST_PUSH(c->pass->arena, body->arrays, LLVMTypeOf(recurrence->phi));
        }
    }
    body->operand_count = body->arrays.count;
    if (body->operand_count)
        LIST_PUSH(c->pass->arena, body->arrays, integer_type(c->pass, 32));
}

/* `input` is NULL for an array. */
static void describe_parameter(const struct copier *c, unsigned index, LLVMValueRef input)
{
    bool is_owned = !input || is_local_variable(input) || is_owned_memory(input);
    if (is_owned)
        add_string_attribute(c->pass, c->body->function, index + 1, ITEM_OWNED_ATTRIBUTE);
    if (is_owned || (c->pass->variant.flags & VARIANT_DISJOINT_ARGUMENTS) ||
        has_attribute(LLVMGetParamParent(input), (unsigned)parameter_index(input) + 1, "noalias"))
        add_attribute(c->pass, c->body->function, index + 1, "noalias", 0);
}

static void declare_function(struct copier *c, LLVMValueRef model)
{
    struct loop_body *body = c->body;
    LIST(LLVMTypeRef) types = {0};
    for (unsigned i = 0; i < BODY_FIRST_INPUT; i++)
        LIST_PUSH(c->pass->arena, types, integer_type(c->pass, 32));
    for (size_t i = 0; i < body->inputs.count + body->arrays.count; i++)
        LIST_PUSH(c->pass->arena, types,
                  i < body->inputs.count ? LLVMTypeOf(body->inputs.items[i]) : pointer_type(c->pass));
    body->function = add_function(
        c->pass, "weft.body",
        LLVMFunctionType(LLVMVoidTypeInContext(c->pass->context), types.items, (unsigned)types.count, false), model);
    for (unsigned i = BODY_FIRST_INPUT; i < types.count; i++) {
        LLVMValueRef input =
            i - BODY_FIRST_INPUT < body->inputs.count ? body->inputs.items[i - BODY_FIRST_INPUT] : NULL;
        if (input)
            map_put(c->pass->arena, &c->copies, input, LLVMGetParam(body->function, i));
        if (!input || is_pointer(input))
            describe_parameter(c, i, input);
    }
}

static LLVMValueRef copy_of(const struct copier *c, LLVMValueRef value);

static LLVMValueRef copy_instruction(const struct copier *c, LLVMValueRef instruction)
{
    LLVMValueRef *inputs = ARENA_NEW(c->pass->arena, LLVMValueRef, input_count(instruction));
    for (unsigned i = 0; i < input_count(instruction); i++)
        inputs[i] = copy_of(c, LLVMGetOperand(instruction, i));
    return emit_copy(c->pass, instruction, inputs);
}

static LLVMValueRef copy_of(const struct copier *c, LLVMValueRef value)
{
    LLVMValueRef copy = map_get(&c->copies, value);
    if (copy)
        return copy;
    return LLVMIsAGetElementPtrInst(value) ? copy_instruction(c, value) : value;
}

static LLVMBasicBlockRef copy_of_block(const struct copier *c, LLVMBasicBlockRef block)
{
    return LLVMValueAsBasicBlock(copy_of(c, LLVMBasicBlockAsValue(block)));
}

static void store_for_lane(const struct copier *c, unsigned parameter, LLVMValueRef value)
{
    LLVMValueRef function = c->body->function;
    LLVMValueRef element = emit_stepped(c->pass, LLVMGetParam(function, parameter), LLVMGetParam(function, BODY_LANE),
                                        (int64_t)LLVMABISizeOfType(c->pass->layout, LLVMTypeOf(value)));
    emit_store(c->pass, value, element, 1);
}

static void store_has_run(const struct copier *c, bool has_run)
{
    store_for_lane(c, LLVMCountParams(c->body->function) - 1, constant_i32(c->pass, has_run ? -1 : 0));
}

/* Without `has_run`, the neutral ones. */
static void store_operands(const struct copier *c, const struct deferral *deferral, bool has_run)
{
    const struct update *update = deferral->update;
    for (unsigned i = 0, parameter = deferral->first_parameter; i < input_count(update->instruction); i++) {
        if (i == update->carried_operand)
            continue;
        LLVMValueRef neutral = neutral_operand(update, i);
        LLVMValueRef value = has_run ? copy_of(c, LLVMGetOperand(update->instruction, i)) : neutral;
        if (has_run && update->choice) {
            bool is_kept_if_true = LLVMGetOperand(update->choice, 1) == update->instruction;
            value = LLVMBuildSelect(c->pass->builder, copy_of(c, LLVMGetOperand(update->choice, 0)),
                                    is_kept_if_true ? value : neutral, is_kept_if_true ? neutral : value, "");
        }
        store_for_lane(c, parameter++, value);
    }
}

static void begin_iteration(struct copier *c)
{
    LLVMValueRef iteration = LLVMGetParam(c->body->function, BODY_ITERATION);
    if (c->body->operand_count)
        store_has_run(c, false);
    for (size_t r = 0; r < c->body->recurrences.all.count; r++) {
        const struct recurrence *recurrence = &c->body->recurrences.all.items[r];
        LLVMValueRef start = copy_of(c, recurrence->start);
        if (recurrence->kind == RECURRENCE_COUNTER) {
            map_put(c->pass->arena, &c->copies, recurrence->phi,
                    emit_stepped(c->pass, start, iteration, recurrence->step));
        } else if (recurrence->kind == RECURRENCE_SHIFTER) {
            /* The count is too large only in lanes past the end. */
            LLVMTypeRef type = LLVMTypeOf(start);
            LLVMValueRef count = emit_stepped(c->pass, LLVMConstNull(type), iteration, recurrence->step);
            count = LLVMBuildURem(c->pass->builder, count, constant_of(type, element_bits(c->pass, type)), "");
            map_put(c->pass->arena, &c->copies, recurrence->phi, LLVMBuildLShr(c->pass->builder, start, count, ""));
        }
        for (size_t u = 0; u < recurrence->updates.count; u++) {
            const struct update *update = &recurrence->updates.items[u];
            store_operands(c, map_get(&c->deferred, update->choice ? update->choice : update->instruction), false);
        }
    }
}

/* The loop has no inner one, so all that a block uses has been copied before. */
static void copy_block(struct copier *c, const struct block *block, LLVMBasicBlockRef end)
{
    LLVMBuilderRef builder = c->pass->builder;
    LLVMPositionBuilderAtEnd(builder, copy_of_block(c, block->ir));
    bool has_update = false;
    FOR_INSTRUCTIONS (instruction, block->ir) {
        const struct deferral *deferral = map_get(&c->deferred, instruction);
        if (deferral && !has_update)
            store_has_run(c, true);
        if (deferral)
            store_operands(c, deferral, true);
        has_update |= deferral != NULL;
        if (map_get(&c->body->recurrences.accumulated, instruction) || map_get(&c->copies, instruction) ||
            is_hint(instruction))
            continue;
        if (LLVMIsATerminatorInst(instruction) && block == c->body->header->loop_exit->predecessors.items[0]) {
            LLVMBuildBr(builder, end);
        } else if (LLVMIsAPHINode(instruction)) {
            LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(instruction), "");
            for (unsigned i = 0; i < LLVMCountIncoming(instruction); i++) {
                LLVMBasicBlockRef from = copy_of_block(c, LLVMGetIncomingBlock(instruction, i));
                position_before(c->pass, LLVMGetBasicBlockTerminator(from));
                LLVMAddIncoming(phi, (LLVMValueRef[]){copy_of(c, LLVMGetIncomingValue(instruction, i))}, &from, 1);
            }
            LLVMPositionBuilderAtEnd(builder, LLVMGetInstructionParent(phi));
            map_put(c->pass->arena, &c->copies, instruction, phi);
        } else {
            map_put(c->pass->arena, &c->copies, instruction, copy_instruction(c, instruction));
        }
    }
}

bool copy_loop_body(const struct item *item, const struct flow *flow, struct loop_body *body)
{
    struct pass *pass = item->pass;
    struct copier c = {pass, flow, body};
    if (!collect_inputs(&c))
        return false;
    collect_arrays(&c);
    declare_function(&c, item->function);
    FOR_FLOW_BLOCKS (block, flow)
        if (block->loop == body->header)
            map_put(pass->arena, &c.copies, LLVMBasicBlockAsValue(block->ir),
                    LLVMBasicBlockAsValue(append_block(pass)));
    LLVMBasicBlockRef end = append_block(pass);
    begin_iteration(&c);
    LLVMValueRef is_due = LLVMBuildICmp(pass->builder, LLVMIntULT, LLVMGetParam(body->function, BODY_ITERATION),
                                        constant_i32(pass, body->trips), "");
    if (body->trips % body->width)
        LLVMBuildCondBr(pass->builder, is_due, copy_of_block(&c, body->header->ir), end);
    else
        LLVMBuildBr(pass->builder, copy_of_block(&c, body->header->ir));
    FOR_FLOW_BLOCKS (block, flow)
        if (block->loop == body->header)
            copy_block(&c, block, end);
    LLVMPositionBuilderAtEnd(pass->builder, end);
    LLVMBuildRetVoid(pass->builder);
    return true;
}
