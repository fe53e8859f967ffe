#include "compiler/analysis/lockstep.h"

#include "bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

struct search {
    const struct shapes *shapes;
    LLVMValueRef function;
    /* A set of local objects has a bit for each of these. Any further ones share the last. */
    LLVMValueRef objects[63];
    LLVMValueRef found;
};

/* 0 for other memory. */
static uint64_t local_object_bit(struct search *search, LLVMValueRef pointer)
{
    LLVMValueRef object = bridge_underlying_object(pointer);
    int argument = parameter_index(object);
    if (argument >= 0 ? !is_local_argument(search->function, (unsigned)argument) : !is_local_variable(object))
        return 0;
    unsigned i = 0;
    while (i < ARRAY_LEN(search->objects) && search->objects[i] && search->objects[i] != object)
        i++;
    if (i < ARRAY_LEN(search->objects))
        search->objects[i] = object;
    return UINT64_C(1) << i;
}

/* Takes the objects that have been filled before a block, and gives those after it. */
static uint64_t follow_block(struct search *search, const struct block *block, uint64_t filled)
{
    FOR_INSTRUCTIONS (instruction, block->ir) {
        LLVMValueRef pointer = accessed_pointer(instruction);
        bool is_one_place = pointer && is_uniform(search->shapes, pointer);
        if (calls_primitive(instruction, "barrier"))
            filled = 0;
        else if (LLVMIsAStoreInst(instruction) && !is_one_place)
            filled |= local_object_bit(search, pointer);
        else if (LLVMIsALoadInst(instruction) && is_one_place && filled && (filled & local_object_bit(search, pointer)))
            search->found = instruction;
    }
    return filled;
}

LLVMValueRef find_unguarded_read(const struct shapes *shapes)
{
    const struct flow *flow = shapes->flow;
    struct search search = {shapes, LLVMGetBasicBlockParent(flow->blocks[0].ir)};
    uint64_t *filled_before = ARENA_NEW(shapes->pass->arena, uint64_t, flow->count);
    for (bool goes_round = true; goes_round && !search.found;) {
        goes_round = false;
        FOR_FLOW_BLOCKS (block, flow) {
            uint64_t filled = follow_block(&search, block, filled_before[block->index]);
            for (unsigned i = 0; i < block->successor_count; i++) {
                const struct block *next = block->successors[i];
                goes_round |= flow_is_back_edge(block, next) && (filled & ~filled_before[next->index]);
                filled_before[next->index] |= filled;
            }
        }
    }
    return search.found;
}
