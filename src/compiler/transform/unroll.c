#include "compiler/transform/unroll.h"

#include "bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum {
    /* A private array up to this size may end up in registers. */
    MAX_REGISTER_ARRAY_BYTES = 1024,
    MAX_INDEX_DEPTH = 8,
    /* Of a loop that may end early. Unrolled, it does the work of all its iterations. */
    MAX_UNCERTAIN_TRIPS = 16,
    /* What a call that has not been inlined yet counts for. */
    CALL_SIZE = 40,
};

struct loop_facts {
    uint64_t size;
    bool indexes_private_array;
    /* It holds a barrier or a loop that stays. */
    bool is_complex;
};

struct unroller {
    struct pass *pass;
    struct map headers;
    struct map counted_headers;
    /* Some of those have only a bound on their trips. */
    bool counts_uncertain_loops;
    /* Private arrays that no unrolling gets into registers. */
    struct map arrays_in_memory;
};

/* Whether a value is a constant once the loops with constant trip counts are unrolled. */
static bool is_countable(const struct unroller *unroller, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value))
        return LLVMIsConstant(value);
    bool is_counter = LLVMIsAPHINode(value) && map_get(&unroller->counted_headers, LLVMGetInstructionParent(value));
    /* Such as the counter with which a loop was left, which is another constant on each way out. */
    bool is_choice = unroller->counts_uncertain_loops && LLVMIsAPHINode(value) &&
                     !map_get(&unroller->headers, LLVMGetInstructionParent(value));
    /* A counter's step leads back to the counter. */
    if (!depth)
        return true;
    if (!is_counter && !is_choice && !LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value))
        return false;
    for (unsigned i = 0; i < input_count(value); i++)
        if (!is_countable(unroller, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

/* The small private array that an instruction indexes by a variable. */
static LLVMValueRef indexed_array(const struct pass *pass, LLVMValueRef instruction)
{
    if (!LLVMIsAGetElementPtrInst(instruction) ||
        LLVMIsConstant(LLVMGetOperand(instruction, input_count(instruction) - 1)))
        return NULL;
    LLVMValueRef array = LLVMIsAAllocaInst(bridge_underlying_object(instruction));
    return array && LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(array)) <= MAX_REGISTER_ARRAY_BYTES ? array
                                                                                                             : NULL;
}

static void find_arrays_in_memory(struct unroller *unroller, LLVMValueRef function)
{
    FOR_FUNCTION_INSTRUCTIONS (instruction, function) {
        LLVMValueRef array = indexed_array(unroller->pass, instruction);
        if (array &&
            !is_countable(unroller, LLVMGetOperand(instruction, input_count(instruction) - 1), MAX_INDEX_DEPTH))
            map_put(unroller->pass->arena, &unroller->arrays_in_memory, array, array);
    }
}

static uint64_t registers_filled(const struct pass *pass, LLVMTypeRef type)
{
    uint64_t bytes = is_kind(type, LLVMVectorTypeKind) ? LLVMABISizeOfType(pass->layout, type) : 1;
    return (bytes + pass->unit.register_bytes - 1) / pass->unit.register_bytes;
}

static void count_block(const struct unroller *unroller, LLVMBasicBlockRef block, struct loop_facts *loop)
{
    FOR_INSTRUCTIONS (instruction, block) {
        bool is_call = LLVMIsACallInst(instruction) && !intrinsic_of(instruction);
        uint64_t size = is_call ? CALL_SIZE : !LLVMIsAPHINode(instruction) && !LLVMIsACastInst(instruction);
        loop->size += size * registers_filled(unroller->pass, LLVMTypeOf(instruction));
        LLVMValueRef array = indexed_array(unroller->pass, instruction);
        loop->indexes_private_array |= array && !map_get(&unroller->arrays_in_memory, array);
        loop->is_complex |= calls_primitive(instruction, "barrier");
    }
}

static struct loop_facts *facts_of(struct pass *pass, struct map *loops, LLVMBasicBlockRef header)
{
    struct loop_facts *loop = map_get(loops, header);
    if (!loop)
        map_put(pass->arena, loops, header, loop = ARENA_NEW(pass->arena, struct loop_facts, 1));
    return loop;
}

static unsigned most_trips(const struct bridge_block *header)
{
    return header->trip_count ? header->trip_count : header->max_trip_count;
}

static bool should_unroll(const struct item *item, const struct loop_facts *loop, const struct bridge_block *header)
{
    uint64_t limit = item->strategy->tier->unrolled_size;
    if (loop->is_complex || !header->trip_count)
        limit = 0;
    if (loop->indexes_private_array)
        limit = item->strategy->tier->unrolled_size_for_registers;
    return loop->size * most_trips(header) <= limit;
}

/* From the inner loops outwards. Only the loops to unroll stay counted. Returns whether any other was. */
static bool choose_loops(const struct item *item, struct unroller *unroller, const struct bridge_block *blocks,
                         unsigned count)
{
    struct pass *pass = item->pass;
    struct map loops = {0};
    bool gives_up = false;
    find_arrays_in_memory(unroller, item->function);
    for (unsigned i = count; i--;) {
        const struct bridge_block *block = &blocks[i];
        if (!block->loop_header)
            continue;
        struct loop_facts *loop = facts_of(pass, &loops, block->loop_header);
        count_block(unroller, block->block, loop);
        if (block->block != block->loop_header)
            continue;
        bool is_counted = map_get(&unroller->counted_headers, block->block);
        bool unrolls = is_counted && should_unroll(item, loop, block);
        if (is_counted && !unrolls) {
            map_put(pass->arena, &unroller->counted_headers, block->block, NULL);
            gives_up = true;
        }
        if (block->outer_header) {
            struct loop_facts *outer = facts_of(pass, &loops, block->outer_header);
            outer->size += loop->size * (unrolls ? most_trips(block) : 1);
            outer->is_complex |= loop->is_complex || !unrolls;
        }
    }
    return gives_up;
}

struct unrolling mark_loops_to_unroll(const struct item *item)
{
    struct pass *pass = item->pass;
    struct bridge_block *blocks = ARENA_NEW(pass->arena, struct bridge_block, LLVMCountBasicBlocks(item->function));
    struct unroller unroller = {pass};
    unsigned count = bridge_describe_blocks(item->function, true, blocks);
    unsigned max_uncertain_trips = item->strategy->tier->is_hot ? MAX_UNCERTAIN_TRIPS : 0;
    for (struct bridge_block *block = blocks; block < blocks + count; block++) {
        if (block->block != block->loop_header)
            continue;
        map_put(pass->arena, &unroller.headers, block->block, block);
        if (most_trips(block) &&
            most_trips(block) <= (block->trip_count ? MAX_REGISTER_ARRAY_BYTES : max_uncertain_trips)) {
            map_put(pass->arena, &unroller.counted_headers, block->block, block);
            unroller.counts_uncertain_loops |= !block->trip_count;
        }
    }
    /* One loop that stays keeps its arrays in memory, and then the others would be unrolled in vain. */
    if (choose_loops(item, &unroller, blocks, count))
        choose_loops(item, &unroller, blocks, count);

    struct map passed = {0};
    struct unrolling unrolling = {0};
    for (unsigned i = count; i--;) {
        LLVMBasicBlockRef block = blocks[i].block;
        map_put(pass->arena, &passed, block, block);
        if (block != blocks[i].loop_header)
            continue;
        bool unrolls = map_get(&unroller.counted_headers, block);
        unrolling.has_loops = true;
        unrolling.leaves_ladders |= unrolls && !blocks[i].trip_count;
        FOR_USES (use, LLVMBasicBlockAsValue(block))
            if (map_get(&passed, LLVMGetInstructionParent(LLVMGetUser(use))))
                bridge_mark_loop(LLVMGetUser(use), unrolls ? "llvm.loop.unroll.full" : "llvm.loop.disable_nonforced");
    }
    return unrolling;
}
