#include "compiler/analysis/recurrences.h"

#include <assert.h>

#include "compiler/analysis/affine.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

enum { ADDEND_OPERAND = 2 };

/* Follows one accumulator through the loop. */
struct tracker {
    const struct pass *pass;
    struct recurrences *found;
    struct recurrence *recurrence;
    LLVMValueRef *at_ends; /* its value, by block index */
};

static bool may_carry(LLVMValueRef instruction, unsigned operand)
{
    switch (opcode_of(instruction)) {
    case LLVMFAdd:
    case LLVMAdd:
    case LLVMOr:
    case LLVMXor: return true;
    case LLVMFSub:
    case LLVMSub: return operand == 0;
    default: return calls(instruction, "llvm.fma.") && operand == ADDEND_OPERAND;
    }
}

LLVMValueRef neutral_operand(const struct update *update, unsigned operand)
{
    LLVMTypeRef type = LLVMTypeOf(update->instruction);
    bool is_negative = opcode_of(update->instruction) == LLVMFAdd || (LLVMIsACallInst(update->instruction) && !operand);
    return is_negative ? LLVMConstReal(type, -0.0) : LLVMConstNull(type);
}

static unsigned count_own_inputs(const struct tracker *t, LLVMValueRef instruction)
{
    unsigned count = 0;
    for (unsigned i = 0; i < input_count(instruction); i++)
        count += map_get(&t->found->accumulated, LLVMGetOperand(instruction, i)) == t->recurrence->phi ? 1 : 0;
    return count;
}

/* `c ? sum + x : sum`, right after that sum. */
static bool take_choice(const struct tracker *t, LLVMValueRef choice, LLVMValueRef current)
{
    size_t count = t->recurrence->updates.count;
    struct update *last = count ? &t->recurrence->updates.items[count - 1] : NULL;
    if (!last || last->instruction != current || LLVMGetInstructionParent(current) != LLVMGetInstructionParent(choice))
        return false;
    unsigned kept = LLVMGetOperand(choice, 1) == current ? 1 : 2;
    last->choice = choice;
    return LLVMGetOperand(choice, kept) == current &&
           LLVMGetOperand(choice, 3 - kept) == LLVMGetOperand(current, last->carried_operand);
}

static bool take_update(const struct tracker *t, LLVMValueRef instruction, LLVMValueRef current)
{
    for (unsigned i = 0; i < input_count(instruction); i++) {
        if (LLVMGetOperand(instruction, i) == current && may_carry(instruction, i)) {
            LIST_PUSH(t->pass->arena, t->recurrence->updates, (struct update){instruction, i});
            return count_own_inputs(t, instruction) == 1;
        }
    }
    return false;
}

/* Whether each way into a block brings its latest value, so that no update that has run is thrown away. */
static bool merges_latest(const struct tracker *t, const struct flow *flow, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        const struct block *from = map_get(&flow->by_ir, LLVMGetIncomingBlock(phi, i));
        if (LLVMGetIncomingValue(phi, i) != t->at_ends[from->index])
            return false;
    }
    return true;
}

/* NULL if the ways into the block disagree. */
static LLVMValueRef value_on_entry(const struct tracker *t, const struct block *block)
{
    LLVMValueRef value = t->at_ends[block->predecessors.items[0]->index];
    for (size_t i = 1; i < block->predecessors.count; i++)
        if (t->at_ends[block->predecessors.items[i]->index] != value)
            return NULL;
    return value;
}

static bool track_block(const struct tracker *t, const struct flow *flow, const struct block *block)
{
    LLVMValueRef current = flow_is_header(block) ? t->recurrence->phi : value_on_entry(t, block);
    FOR_INSTRUCTIONS (instruction, block->ir) {
        if (instruction == t->recurrence->phi || !count_own_inputs(t, instruction))
            continue;
        bool follows;
        if (LLVMIsAPHINode(instruction))
            follows = !flow_is_header(block) && merges_latest(t, flow, instruction);
        else if (LLVMIsASelectInst(instruction))
            follows = take_choice(t, instruction, current);
        else
            follows = take_update(t, instruction, current);
        if (!follows || map_get(&t->found->accumulated, instruction))
            return false;
        map_put(t->pass->arena, &t->found->accumulated, instruction, t->recurrence->phi);
        current = instruction;
    }
    t->at_ends[block->index] = current;
    return current;
}

static bool track(const struct pass *pass, const struct flow *flow, struct recurrences *found,
                  struct recurrence *recurrence)
{
    const struct block *header = flow_block_of(flow, recurrence->phi);
    struct tracker t = {pass, found, recurrence, ARENA_NEW(pass->arena, LLVMValueRef, flow->count)};
    map_put(pass->arena, &found->accumulated, recurrence->phi, recurrence->phi);
    FOR_FLOW_BLOCKS (block, flow)
        if (block->loop == header && !track_block(&t, flow, block))
            return false;
    return t.at_ends[header->loop_exit->predecessors.items[0]->index] == recurrence->next;
}

static struct recurrence classify(const struct pass *pass, const struct flow *flow, LLVMValueRef phi, unsigned trips)
{
    const struct block *from = map_get(&flow->by_ir, LLVMGetIncomingBlock(phi, 0));
    unsigned back = from->loop == flow_block_of(flow, phi) ? 0 : 1;
    struct recurrence recurrence = {RECURRENCE_ACCUMULATOR, phi, LLVMGetIncomingValue(phi, 1 - back),
                                    LLVMGetIncomingValue(phi, back)};
    struct linear sum;
    if (linear_of(pass, recurrence.next, &sum) && sum.count == 1 && sum.terms[0].input == phi &&
        sum.terms[0].scale == 1) {
        recurrence.kind = RECURRENCE_COUNTER;
        recurrence.step = sum.constant;
    } else if (opcode_of(recurrence.next) == LLVMLShr && LLVMGetOperand(recurrence.next, 0) == phi &&
               is_constant_integer(LLVMGetOperand(recurrence.next, 1), &recurrence.step) && recurrence.step > 0 &&
               recurrence.step <= element_bits(pass, LLVMTypeOf(phi)) / trips) {
        recurrence.kind = RECURRENCE_SHIFTER;
    }
    return recurrence;
}

static bool is_last_value(const struct recurrences *found, LLVMValueRef value)
{
    for (size_t i = 0; i < found->all.count; i++)
        if (found->all.items[i].next == value)
            return found->all.items[i].kind == RECURRENCE_ACCUMULATOR;
    return false;
}

static inline bool leaves_by_phis(const struct flow *flow, const struct block *header, LLVMValueRef value)
{
    FOR_USES (use, value) {
        const struct block *block = flow_block_of(flow, LLVMGetUser(use));
        if (block && block->loop != header && !(block == header->loop_exit && LLVMIsAPHINode(LLVMGetUser(use))))
            return false;
    }
    return true;
}

bool find_recurrences(const struct pass *pass, const struct flow *flow, const struct block *header, unsigned trips,
                      struct recurrences *found)
{
    FOR_PHIS (phi, header->ir) {
        if (element_count(LLVMTypeOf(phi)) != 1 || is_aggregate_type(LLVMTypeOf(phi)))
            return false;
        struct recurrence recurrence = classify(pass, flow, phi, trips);
        if (recurrence.kind == RECURRENCE_ACCUMULATOR && !track(pass, flow, found, &recurrence))
            return false;
        LIST_PUSH(pass->arena, found->all, recurrence);
    }
    FOR_FLOW_BLOCKS (block, flow)
        if (block->loop == header)
            FOR_INSTRUCTIONS (instruction, block->ir)
                assert(leaves_by_phis(flow, header, instruction));
    FOR_PHIS (phi, header->loop_exit->ir) {
        LLVMValueRef value = LLVMIsAInstruction(LLVMGetIncomingValue(phi, 0));
        if (value && flow_block_of(flow, value)->loop == header && !is_last_value(found, value))
            return false;
    }
    return true;
}
