#include "compiler/strategy/branches.h"

#include "compiler/analysis/operations.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

enum {
    /* Up to this many instructions cost less than the test that would skip them. */
    MAX_UNGUARDED_SIZE = 10,
    MAX_COPIED_SIZE = 1500,
    /* All copies together, in multiples of the function. */
    MAX_GROWTH = 3,
    /* All copies together before a kernel is hot: enough for the `if (i < n)` of a short one, whose masks cost most. */
    BASELINE_BUDGET = 60,
};

/* A block with all below it in the tree. */
struct subtree {
    unsigned size;
    /* A mask costs much in memory that other threads may use, and a little elsewhere. */
    bool has_accesses;
    bool has_shared_accesses;
    /* Some copy of the block is entered with all lanes active, and runs so. These differ for a loop's header. */
    bool is_entered_unmasked;
    bool runs_unmasked;
};

struct planner {
    const struct shapes *shapes;
    struct subtree *subtrees;
    struct branch_plan *plans;
    /* How many more instructions may be emitted twice. */
    size_t budget;
};

static void measure_subtrees(const struct planner *planner)
{
    const struct flow *flow = planner->shapes->flow;
    for (unsigned i = flow->count; i--;) {
        const struct block *block = &flow->blocks[i];
        struct subtree *subtree = &planner->subtrees[i];
        FOR_INSTRUCTIONS (instruction, block->ir) {
            LLVMValueRef pointer = accessed_pointer(instruction);
            subtree->size++;
            if (pointer && !is_uniform(planner->shapes, pointer)) {
                subtree->has_accesses = true;
                subtree->has_shared_accesses |= !is_owned_memory(pointer);
            }
        }
        if (!block->parent)
            continue;
        /* What follows a loop is emitted with the block before the loop. */
        struct subtree *above =
            &planner->subtrees[(block->is_loop_exit ? block->parent->parent : block->parent)->index];
        above->size += subtree->size;
        above->has_accesses |= subtree->has_accesses;
        above->has_shared_accesses |= subtree->has_shared_accesses;
    }
}

static bool is_cheap_leaf(const struct planner *planner, const struct block *block)
{
    if (block->children.count || block->successor_count != 1 || flow_is_back_edge(block, block->successors[0]) ||
        planner->subtrees[block->index].size > MAX_UNGUARDED_SIZE)
        return false;
    FOR_INSTRUCTIONS (instruction, block->ir) {
        LLVMOpcode opcode = opcode_of(instruction);
        bool is_slow = is_integer_division(instruction) || opcode == LLVMFDiv || opcode == LLVMFRem;
        if (is_slow || !(has_vector_form(instruction) || opcode == LLVMPHI || opcode == LLVMBr))
            return false;
    }
    return true;
}

/* `is_likely` says that the mask comes from comparing ids, which mostly leaves it full or empty. */
static bool spend_on_copy(struct planner *planner, const struct block *block, bool is_likely)
{
    const struct subtree *subtree = &planner->subtrees[block->index];
    bool gains = is_likely ? subtree->has_accesses : subtree->has_shared_accesses && !block->parent->loop;
    if (!gains || block->is_unlikely || subtree->size > MAX_COPIED_SIZE || subtree->size > planner->budget)
        return false;
    planner->budget -= subtree->size;
    return true;
}

static void plan_entry(struct planner *planner, const struct block *block)
{
    const struct shapes *shapes = planner->shapes;
    struct subtree *subtree = &planner->subtrees[block->index];
    struct branch_plan *plan = &planner->plans[block->index];
    if (block->is_loop_exit) {
        subtree->is_entered_unmasked = planner->subtrees[block->parent->index].is_entered_unmasked;
    } else if (block->parent && !block->is_direct && planner->subtrees[block->parent->index].runs_unmasked) {
        bool keeps_lanes = block->is_certain || convergence_of(shapes, block).with_parent;
        plan->tests_arrival = !keeps_lanes && spend_on_copy(planner, block, false);
        subtree->is_entered_unmasked = keeps_lanes || plan->tests_arrival;
    }
    subtree->runs_unmasked = subtree->is_entered_unmasked;
    if (subtree->is_entered_unmasked && flow_is_header(block) && !is_uniform_loop(shapes, block))
        subtree->runs_unmasked = plan->has_unmasked_loop =
            has_even_trips(shapes, block) && spend_on_copy(planner, block, true);
}

static void plan_ways_out(struct planner *planner, const struct block *block)
{
    enum shape_kind condition = shape_of(planner->shapes, flow_condition(block)).kind;
    for (unsigned side = 0; side < block->successor_count; side++) {
        const struct block *to = block->successors[side];
        bool *tests = &planner->plans[block->index].tests_agreement[side];
        if (flow_is_back_edge(block, to)) {
            *tests = planner->plans[to->index].has_unmasked_loop;
        } else if (to->is_direct) {
            *tests = condition != SHAPE_UNIFORM && spend_on_copy(planner, to, condition == SHAPE_LIKELY);
            planner->subtrees[to->index].is_entered_unmasked = condition == SHAPE_UNIFORM || *tests;
        } else {
            *tests = condition == SHAPE_LIKELY && !block->is_unlikely;
        }
    }
}

const struct branch_plan *plan_branches(const struct shapes *shapes, bool is_hot)
{
    struct arena *arena = shapes->pass->arena;
    unsigned count = shapes->flow->count;
    struct planner planner = {shapes, ARENA_NEW(arena, struct subtree, count),
                              ARENA_NEW(arena, struct branch_plan, count)};
    measure_subtrees(&planner);
    planner.budget = is_hot ? (size_t)MAX_GROWTH * planner.subtrees[0].size : BASELINE_BUDGET;
    planner.subtrees[0].is_entered_unmasked = is_hot || planner.subtrees[0].size <= 2 * BASELINE_BUDGET;
    FOR_FLOW_BLOCKS (block, shapes->flow) {
        planner.plans[block->index].is_skipped = !is_cheap_leaf(&planner, block);
        plan_entry(&planner, block);
        if (planner.subtrees[block->index].runs_unmasked)
            plan_ways_out(&planner, block);
    }
    return planner.plans;
}
