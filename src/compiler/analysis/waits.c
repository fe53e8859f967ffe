#include "compiler/analysis/waits.h"

#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

enum { MAX_TRACED_DEPTH = 6 };

struct loop {
    const struct pass *pass;
    const struct flow *flow;
    const struct block *header;
    const struct block *latch;
    LIST(const struct block *) blocks;
    /* The reads that may give something new in each iteration. */
    LIST(LLVMValueRef) polls;
    /* The values that depend on them. */
    struct map polled;
    bool has_polled_branch;
};

static bool is_private(LLVMValueRef access)
{
    LLVMValueRef object = bridge_underlying_object(accessed_pointer(access));
    return LLVMIsAAllocaInst(object) || item_parameter_of(object) == ITEM_RECORD;
}

bool synchronizes_with_others(LLVMValueRef instruction)
{
    return is_synchronizing(instruction) && !(accessed_pointer(instruction) && is_private(instruction));
}

static bool is_identified(LLVMValueRef object)
{
    return LLVMIsAArgument(object) || LLVMIsAGlobalVariable(object) || LLVMIsAAllocaInst(object);
}

/* Two arguments may be one buffer, but a plain store to a lock through another name would be a race. */
bool may_release(const struct pass *pass, LLVMValueRef instruction, LLVMValueRef poll)
{
    if (!accessed_pointer(instruction) || LLVMIsALoadInst(instruction))
        return false;
    LLVMValueRef written = bridge_underlying_object(accessed_pointer(instruction));
    LLVMValueRef read = bridge_underlying_object(accessed_pointer(poll));
    if (written == read || !is_identified(written) || !is_identified(read))
        return !is_private(instruction);
    return synchronizes_with_others(instruction) && !(pass->variant.flags & VARIANT_DISJOINT_ARGUMENTS);
}

static bool is_in_loop(const struct loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && flow_loop_contains(loop->header, flow_block_of(loop->flow, value));
}

static bool runs_in_each_iteration(const struct loop *loop, const struct block *block)
{
    return flow_is_above(block, loop->latch);
}

/* Beside a fence, a plain load is repeated too. */
static void find_polls(struct loop *loop)
{
    bool has_fence = false;
    for (size_t i = 0; i < loop->blocks.count; i++)
        FOR_INSTRUCTIONS (instruction, loop->blocks.items[i]->ir)
            has_fence |= LLVMIsAFenceInst(instruction) != NULL;
    for (size_t i = 0; i < loop->blocks.count; i++)
        FOR_INSTRUCTIONS (read, loop->blocks.items[i]->ir)
            if (accessed_pointer(read) && LLVMGetFirstUse(read) && (has_fence || is_synchronizing(read)) &&
                !is_private(read))
                LIST_PUSH(loop->pass->arena, loop->polls, read);
}

static bool depends_on_poll(const struct loop *loop, const struct block *block, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) && is_private(instruction))
        return true;
    if (LLVMIsAPHINode(instruction) && block != loop->header && loop->has_polled_branch)
        return true;
    for (unsigned i = 0; i < input_count(instruction); i++)
        if (map_get(&loop->polled, LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

static void spread_dependence(struct loop *loop)
{
    struct arena *arena = loop->pass->arena;
    for (size_t i = 0; i < loop->polls.count; i++)
        map_put(arena, &loop->polled, loop->polls.items[i], loop->polls.items[i]);
    for (size_t known = 0; known != loop->polled.count;) {
        known = loop->polled.count;
        for (size_t i = 0; i < loop->blocks.count; i++) {
            FOR_INSTRUCTIONS (instruction, loop->blocks.items[i]->ir) {
                if (!depends_on_poll(loop, loop->blocks.items[i], instruction))
                    continue;
                map_put(arena, &loop->polled, instruction, instruction);
                loop->has_polled_branch |= LLVMIsABranchInst(instruction) != NULL;
            }
        }
    }
}

static bool end_depends_on_poll(struct loop *loop)
{
    spread_dependence(loop);
    const struct block *exit = loop->header->loop_exit;
    for (size_t i = 0; i < exit->predecessors.count; i++) {
        const struct block *from = exit->predecessors.items[i];
        if (map_get(&loop->polled, LLVMGetBasicBlockTerminator(from->ir)) ||
            (loop->has_polled_branch && !runs_in_each_iteration(loop, from)))
            return true;
    }
    return false;
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_member_of(LLVMValueRef value, LLVMValueRef exchange, unsigned member)
{
    return LLVMIsAExtractValueInst(value) && LLVMGetOperand(value, 0) == exchange && *LLVMGetIndices(value) == member;
}

/* Whether, from the second iteration on, a value is what the loop last read where it exchanges. */
static bool is_last_seen(const struct loop *loop, LLVMValueRef value, LLVMValueRef exchange, unsigned depth)
{
    value = without_casts(value);
    if (!depth || !is_in_loop(loop, value))
        return false;
    if (LLVMIsALoadInst(value))
        return !is_plain_access(value) && accessed_pointer(value) == accessed_pointer(exchange);
    /* Only a failed exchange leads to another iteration. */
    if (LLVMIsASelectInst(value) && is_member_of(LLVMGetOperand(value, 0), exchange, 1))
        return is_last_seen(loop, LLVMGetOperand(value, 2), exchange, depth - 1);
    if (!LLVMIsAPHINode(value))
        return is_member_of(value, exchange, 0);
    for (unsigned i = 0; i < input_count(value); i++)
        if (is_in_loop(loop, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(value, i))) &&
            !is_last_seen(loop, LLVMGetOperand(value, i), exchange, depth - 1))
            return false;
    return true;
}

static bool compares_old_with_expected(LLVMValueRef comparison, LLVMValueRef exchange)
{
    LLVMValueRef a = without_casts(LLVMGetOperand(comparison, 0));
    LLVMValueRef b = without_casts(LLVMGetOperand(comparison, 1));
    LLVMValueRef expected = without_casts(LLVMGetOperand(exchange, 1));
    return (is_member_of(a, exchange, 0) && b == expected) || (is_member_of(b, exchange, 0) && a == expected);
}

/* Whether a condition gives `outcome` whenever the exchange succeeds. */
static bool follows_from_success(LLVMValueRef condition, bool outcome, LLVMValueRef exchange, unsigned depth)
{
    if (!depth)
        return false;
    LLVMValueRef decided = constant_of(LLVMTypeOf(condition), outcome);
    switch (opcode_of(condition)) {
    case LLVMExtractValue: return outcome && is_member_of(condition, exchange, 1);
    case LLVMICmp:
        return LLVMGetICmpPredicate(condition) == (outcome ? LLVMIntEQ : LLVMIntNE) &&
               compares_old_with_expected(condition, exchange);
    case LLVMFCmp:
        return LLVMGetFCmpPredicate(condition) == (outcome ? LLVMRealOEQ : LLVMRealUNE) &&
               compares_old_with_expected(condition, exchange);
    case LLVMXor:
        return LLVMGetOperand(condition, 1) == constant_of(LLVMTypeOf(condition), 1) &&
               follows_from_success(LLVMGetOperand(condition, 0), !outcome, exchange, depth - 1);
    case LLVMSelect:
        return LLVMGetOperand(condition, outcome ? 1 : 2) == decided &&
               (follows_from_success(LLVMGetOperand(condition, 0), outcome, exchange, depth - 1) ||
                follows_from_success(LLVMGetOperand(condition, outcome ? 2 : 1), outcome, exchange, depth - 1));
    default:
        return opcode_of(condition) == (outcome ? LLVMOr : LLVMAnd) &&
               (follows_from_success(LLVMGetOperand(condition, 0), outcome, exchange, depth - 1) ||
                follows_from_success(LLVMGetOperand(condition, 1), outcome, exchange, depth - 1));
    }
}

static bool retries_with(const struct loop *loop, LLVMValueRef exchange)
{
    if (!LLVMIsAAtomicCmpXchgInst(exchange) || is_in_loop(loop, accessed_pointer(exchange)) ||
        !is_last_seen(loop, LLVMGetOperand(exchange, 1), exchange, MAX_TRACED_DEPTH))
        return false;
    const struct block *exit = loop->header->loop_exit;
    for (size_t i = 0; i < exit->predecessors.count; i++) {
        const struct block *from = exit->predecessors.items[i];
        if (flow_condition(from) && runs_in_each_iteration(loop, from) &&
            follows_from_success(flow_condition(from), from->successors[0] == exit, exchange, MAX_TRACED_DEPTH))
            return true;
    }
    return false;
}

static LLVMValueRef retried_exchange(const struct loop *loop)
{
    for (size_t i = 0; i < loop->polls.count; i++)
        if (retries_with(loop, loop->polls.items[i]))
            return loop->polls.items[i];
    return NULL;
}

/* A poll that writes can release the lanes that are still with it, but not once its own lane has left the loop. */
static bool can_be_released(const struct loop *loop)
{
    bool is_only_write = !loop->header->parent->loop && loop->polls.count == 1;
    for (size_t i = 0; i < loop->polls.count; i++) {
        LLVMValueRef poll = loop->polls.items[i];
        FOR_FUNCTION_INSTRUCTIONS (instruction, LLVMGetBasicBlockParent(loop->header->ir))
            if (may_release(loop->pass, instruction, poll) && !(instruction == poll && is_only_write))
                return true;
    }
    return false;
}

struct waits find_waits(const struct pass *pass, const struct flow *flow)
{
    struct arena *arena = pass->arena;
    struct loop *loops = ARENA_NEW(arena, struct loop, flow->count);
    for (const struct block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
        for (const struct block *header = block->loop; header; header = header->parent->loop)
            LIST_PUSH(arena, loops[header->index].blocks, block);
        for (unsigned i = 0; i < block->successor_count; i++)
            if (flow_is_back_edge(block, block->successors[i]))
                loops[block->successors[i]->index].latch = block;
    }
    struct waits waits = {0};
    for (unsigned i = 0; i < flow->count; i++) {
        struct loop *loop = &loops[i];
        loop->pass = pass;
        loop->flow = flow;
        loop->header = &flow->blocks[i];
        find_polls(loop);
        if (!loop->polls.count || !end_depends_on_poll(loop))
            continue;
        LLVMValueRef exchange = retried_exchange(loop);
        if (exchange)
            LIST_PUSH(arena, waits.retried, exchange);
        if (exchange || !can_be_released(loop))
            continue;
        LIST_PUSH(arena, waits.headers, loop->header->ir);
        for (size_t p = 0; p < loop->polls.count; p++)
            LIST_PUSH(arena, waits.polls, loop->polls.items[p]);
    }
    return waits;
}
