#include "compiler/transform/ladders.h"

#include "bridge/ir.h"
#include "compiler/analysis/flow.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

/* A longer rung is worth the branch that skips it. */
enum { MAX_RUNG_SIZE = 16 };

struct place {
    LLVMValueRef variable; /* NULL if the place is not constant, or not within a private variable */
    int64_t offset;
};

/* What a value in `block` is when that is entered from `from`, which may be NULL. */
static LLVMValueRef on_edge(LLVMValueRef value, LLVMBasicBlockRef block, LLVMBasicBlockRef from)
{
    return from && LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block ? incoming_from(value, from)
                                                                                     : value;
}

static struct place place_of(const struct pass *pass, LLVMValueRef access, LLVMBasicBlockRef from)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(access);
    LLVMValueRef pointer = accessed_pointer(access);
    int64_t offset = 0, count;
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        for (unsigned i = 1; i < input_count(pointer); i++) {
            struct address_term term = address_term(pass, pointer, i);
            bool is_extended = term.index && (LLVMIsASExtInst(term.index) || LLVMIsAZExtInst(term.index));
            LLVMValueRef index = is_extended ? LLVMGetOperand(term.index, 0) : term.index;
            count = 1;
            if (index && (!is_constant_integer(on_edge(index, block, from), &count) || (is_extended && count < 0)))
                return (struct place){0};
            offset = (int64_t)((uint64_t)offset + (uint64_t)count * (uint64_t)term.scale);
        }
    }
    if (!is_plain_access(access) || is_aggregate_type(accessed_type(access)) || !LLVMIsAAllocaInst(pointer))
        return (struct place){0};
    int64_t room = (int64_t)LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(pointer)) -
                   (int64_t)LLVMStoreSizeOfType(pass->layout, accessed_type(access));
    return (struct place){offset >= 0 && offset <= room ? pointer : NULL, offset};
}

static LLVMValueRef two_way_branch(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
    return branch && LLVMIsConditional(branch) && LLVMGetSuccessor(branch, 0) != LLVMGetSuccessor(branch, 1) ? branch
                                                                                                             : NULL;
}

static bool is_plain_branch(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
    return branch && !LLVMIsConditional(branch);
}

static LLVMValueRef emit_goes_to(const struct pass *pass, LLVMValueRef branch, LLVMBasicBlockRef target)
{
    LLVMValueRef condition = LLVMGetCondition(branch);
    return LLVMGetSuccessor(branch, 0) == target ? condition : LLVMBuildNot(pass->builder, condition, "");
}

static LLVMValueRef emit_kept_unless(const struct pass *pass, LLVMValueRef condition, LLVMValueRef value,
                                     LLVMValueRef pointer)
{
    return LLVMBuildSelect(pass->builder, condition, value, emit_load(pass, LLVMTypeOf(value), pointer, 1), "");
}

/* The first access of a block, if it is a store whose place depends on nothing but the way there. */
static LLVMValueRef store_by_edge(const struct pass *pass, LLVMBasicBlockRef block)
{
    LLVMValueRef store = LLVMGetFirstInstruction(block);
    while (store && !bridge_may_read_memory(store) && !bridge_may_write_memory(store))
        store = LLVMGetNextInstruction(store);
    if (!store || !LLVMIsAStoreInst(store) || place_of(pass, store, NULL).variable)
        return NULL;
    LLVMValueRef value = LLVMIsAInstruction(LLVMGetOperand(store, 0));
    if (value && !LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block)
        return NULL;
    FOR_USES (use, LLVMBasicBlockAsValue(block)) {
        LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(use));
        if (!(two_way_branch(from) || is_plain_branch(from)) || !place_of(pass, store, from).variable)
            return NULL;
    }
    return store;
}

static void move_to_edges(const struct pass *pass, LLVMValueRef store)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(store);
    FOR_USES (use, LLVMBasicBlockAsValue(block)) {
        LLVMValueRef branch = LLVMGetUser(use);
        LLVMBasicBlockRef from = LLVMGetInstructionParent(branch);
        struct place place = place_of(pass, store, from);
        LLVMPositionBuilderBefore(pass->builder, branch);
        LLVMValueRef pointer = emit_offset(pass, place.variable, place.offset);
        LLVMValueRef value = on_edge(LLVMGetOperand(store, 0), block, from);
        if (LLVMIsConditional(branch))
            value = emit_kept_unless(pass, emit_goes_to(pass, branch, block), value, pointer);
        emit_store(pass, value, pointer, 1);
    }
    LLVMInstructionEraseFromParent(store);
}

static bool is_rung(const struct pass *pass, LLVMBasicBlockRef block, LLVMBasicBlockRef end)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    bool leaves = two_way_branch(block) ? LLVMGetSuccessor(branch, 0) == end || LLVMGetSuccessor(branch, 1) == end
                                        : is_plain_branch(block) && LLVMGetSuccessor(branch, 0) == end;
    if (!leaves || LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(block))))
        return false;
    unsigned size = 0;
    FOR_INSTRUCTIONS (instruction, block) {
        if (instruction == branch || LLVMIsAGetElementPtrInst(instruction))
            continue;
        if (accessed_pointer(instruction)
                ? !is_plain_access(instruction) || !place_of(pass, instruction, NULL).variable
                : !has_vector_form(instruction) || is_integer_division(instruction) || ++size > MAX_RUNG_SIZE)
            return false;
    }
    return true;
}

static LLVMBasicBlockRef other_side(LLVMValueRef branch, LLVMBasicBlockRef side)
{
    return LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == side ? 1 : 0);
}

/* Makes a branch always go on to the rung, and the rung do nothing but leave if it should not have. */
static void enter_always(const struct pass *pass, LLVMValueRef branch, LLVMBasicBlockRef rung, LLVMBasicBlockRef end)
{
    LLVMTypeRef flag = integer_type(pass, 1);
    LLVMPositionBuilderBefore(pass->builder, branch);
    LLVMValueRef is_reached = emit_goes_to(pass, branch, rung);
    LLVMSetCondition(branch, constant_of(flag, LLVMGetSuccessor(branch, 0) == rung));
    FOR_INSTRUCTIONS (instruction, rung) {
        bridge_drop_promises(instruction);
        LLVMPositionBuilderBefore(pass->builder, instruction);
        if (LLVMIsAStoreInst(instruction))
            LLVMSetOperand(
                instruction, 0,
                emit_kept_unless(pass, is_reached, LLVMGetOperand(instruction, 0), accessed_pointer(instruction)));
    }
    FOR_PHIS (phi, end) {
        LLVMValueRef skipped = incoming_from(phi, LLVMGetInstructionParent(branch));
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) == rung)
                LLVMSetOperand(phi, i, LLVMBuildSelect(pass->builder, is_reached, LLVMGetOperand(phi, i), skipped, ""));
    }
    LLVMValueRef next = two_way_branch(rung);
    if (next)
        LLVMSetCondition(next, LLVMBuildSelect(pass->builder, is_reached, LLVMGetCondition(next),
                                               constant_of(flag, LLVMGetSuccessor(next, 0) == end), ""));
}

static void flatten_below(const struct pass *pass, LLVMBasicBlockRef first, LLVMBasicBlockRef end)
{
    for (LLVMValueRef branch = two_way_branch(first); branch && !LLVMIsConstant(LLVMGetCondition(branch));) {
        LLVMBasicBlockRef rung = other_side(branch, end);
        if (!is_rung(pass, rung, end))
            break;
        enter_always(pass, branch, rung, end);
        branch = two_way_branch(rung);
    }
}

void flatten_ladders(const struct item *item)
{
    struct pass *pass = item->pass;
    unsigned count;
    const struct bridge_block *blocks = describe_blocks(pass, item->function, &count);
    for (unsigned i = 1; i < count; i++)
        for (LLVMValueRef store;
             blocks[i].block != blocks[i].loop_header && (store = store_by_edge(pass, blocks[i].block));)
            move_to_edges(pass, store);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef branch = two_way_branch(blocks[i].block);
        for (unsigned side = 0; branch && side < 2; side++)
            if (is_rung(pass, LLVMGetSuccessor(branch, side), LLVMGetSuccessor(branch, 1 - side)))
                flatten_below(pass, LLVMGetSuccessor(branch, side), LLVMGetSuccessor(branch, 1 - side));
    }
}
