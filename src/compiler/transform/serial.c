/*
 * Run the part of a region in which work-items wait for each other one lane after the other.
 *
 *     h = hash(i);                                         h = hash(i);
 *     while (atomic_xchg(lock, 1)) {}                 =>   for each lane: section(h);
 *     *sum += h; atomic_xchg(lock, 0);
 *
 * In step, the lane that holds a lock would wait for the others to leave their loop. The section reaches from the first
 * access that synchronizes to the last, with the loops around them, so whatever ends at width 1 ends here too. It
 * becomes a function, which the vectorizer calls once for each lane. Sub-group functions need their lanes in step, so
 * a section stops short of them.
 *
 * A loop that retries a compare-and-swap ends in step too, but lanes with one address would get through one in each
 * round. So it becomes a section of its own, with the read before it.
 *
 * Needs:  the regions, for one work-item. inline_waits follows once they are widened.
 */
#include <string.h>

#include "bridge/ir.h"
#include "bridge/outline.h"
#include "compiler/analysis/waits.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"

#define SECTION_PREFIX "weft.section"

/* In instructions, all of which would run lane by lane. */
enum { MAX_READ_DISTANCE = 16 };

/* Blocks that are entered only from `before` and left only for `after`. */
struct section {
    struct pass *pass;
    const struct flow *flow;
    bool *is_inside; /* by block index */
    const struct block *before;
    const struct block *after;
};

static bool takes_part(const struct pass *pass, const struct waits *waits, LLVMValueRef instruction)
{
    if (synchronizes_with_others(instruction))
        return true;
    for (size_t i = 0; i < waits->polls.count; i++)
        if (may_release(pass, instruction, waits->polls.items[i]))
            return true;
    return false;
}

static const struct block *common_dominator(const struct block *a, const struct block *b)
{
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

static void find_ends(struct section *section)
{
    const struct flow *flow = section->flow;
    LIST(LLVMBasicBlockRef) blocks = {0};
    section->before = NULL;
    FOR_FLOW_BLOCKS (block, flow) {
        if (section->is_inside[block->index]) {
            section->before = section->before ? common_dominator(section->before, block->parent) : block->parent;
            LIST_PUSH(section->pass->arena, blocks, block->ir);
        }
    }
    LIST_PUSH(section->pass->arena, blocks, section->before->ir);
    section->after = map_get(&flow->by_ir, bridge_post_dominator(blocks.items, (unsigned)blocks.count));
}

/* Returns whether the block is new. */
static bool take_in(const struct section *section, const struct block *block)
{
    bool is_new = !section->is_inside[block->index];
    section->is_inside[block->index] = true;
    return is_new;
}

/* Each of these two returns whether the section has grown. */
static bool take_in_ways_out(const struct section *section)
{
    bool has_grown = false;
    FOR_FLOW_BLOCKS (block, section->flow)
        if (section->is_inside[block->index] || block == section->before)
            for (unsigned i = 0; i < block->successor_count; i++)
                if (block->successors[i] != section->after)
                    has_grown |= take_in(section, block->successors[i]);
    return has_grown;
}

static bool take_in_ways_in(const struct section *section)
{
    bool has_grown = false;
    FOR_FLOW_BLOCKS (block, section->flow)
        if (section->is_inside[block->index])
            for (size_t i = 0; i < block->predecessors.count; i++)
                if (block->predecessors.items[i] != section->before)
                    has_grown |= take_in(section, block->predecessors.items[i]);
    return has_grown;
}

static void enclose(struct section *section)
{
    do
        find_ends(section);
    while (take_in_ways_out(section) || take_in_ways_in(section));
}

static bool needs_lanes_in_step(const struct section *section)
{
    for (unsigned i = 0; i < section->flow->count; i++)
        if (section->is_inside[i])
            FOR_INSTRUCTIONS (instruction, section->flow->blocks[i].ir)
                if (calls_primitive(instruction, "lanes_"))
                    return true;
    return false;
}

/* Takes in some blocks and what lies between, unless that would be a sub-group function. Returns whether it did. */
static bool grow(struct section *section, const LLVMBasicBlockRef *blocks, size_t count)
{
    struct section larger = *section;
    larger.is_inside = ARENA_NEW(section->pass->arena, bool, section->flow->count);
    memcpy(larger.is_inside, section->is_inside, section->flow->count * sizeof(bool));
    bool is_new = false;
    for (size_t i = 0; i < count; i++)
        is_new |= take_in(&larger, map_get(&section->flow->by_ir, blocks[i]));
    if (!is_new)
        return true;
    enclose(&larger);
    if (needs_lanes_in_step(&larger))
        return false;
    *section = larger;
    return true;
}

static LLVMValueRef outline(const struct section *section)
{
    struct arena *arena = section->pass->arena;
    LIST(LLVMBasicBlockRef) blocks = {0};
    LIST(LLVMBasicBlockRef) ways_out = {0};
    LLVMBasicBlockRef first = bridge_split_block(LLVMGetBasicBlockTerminator(section->before->ir));
    LIST_PUSH(arena, blocks, first);
    for (unsigned i = 0; i < section->flow->count; i++)
        if (section->is_inside[i])
            LIST_PUSH(arena, blocks, section->flow->blocks[i].ir);
    for (size_t i = 0; i < section->after->predecessors.count; i++) {
        const struct block *from = section->after->predecessors.items[i];
        if (from == section->before || section->is_inside[from->index])
            LIST_PUSH(arena, ways_out, from == section->before ? first : from->ir);
    }
    LLVMBasicBlockRef last = bridge_split_predecessors(section->after->ir, ways_out.items, (unsigned)ways_out.count);
    LIST_PUSH(arena, blocks, last);
    return bridge_outline(blocks.items, (unsigned)blocks.count);
}

/* The function that is made of the section around one waiting loop, or NULL if no loop can have one. */
static LLVMValueRef outline_next_section(const struct item *item, LLVMValueRef region)
{
    struct pass *pass = item->pass;
    canonicalize(pass, region);
    const struct flow *flow = flow_analyze(pass, region);
    struct waits waits = pass->error ? (struct waits){0} : find_waits(pass, flow);
    LIST(LLVMValueRef) accesses = {0};
    FOR_FUNCTION_INSTRUCTIONS (instruction, region)
        if (waits.headers.count && takes_part(pass, &waits, instruction))
            LIST_PUSH(pass->arena, accesses, instruction);
    LLVMBasicBlockRef *parts = ARENA_NEW(pass->arena, LLVMBasicBlockRef, accesses.count);
    for (size_t i = accesses.count; i--;) {
        bridge_split_block(LLVMGetNextInstruction(accesses.items[i]));
        parts[i] = bridge_split_block(accesses.items[i]);
    }
    flow = flow_analyze(pass, region);

    for (size_t w = 0; w < waits.headers.count; w++) {
        struct section section = {pass, flow, ARENA_NEW(pass->arena, bool, flow->count)};
        if (!grow(&section, &waits.headers.items[w], 1))
            continue;
        if (!grow(&section, parts, accesses.count))
            for (size_t i = 0; i < accesses.count; i++)
                grow(&section, &parts[i], 1);
        while (section.before->loop && grow(&section, &section.before->loop->ir, 1))
            continue;
        pass_remark(pass, LLVMGetBasicBlockTerminator(waits.headers.items[w]),
                    "waiting loop run lane by lane: it polls memory that another work-item may write");
        return outline(&section);
    }
    return NULL;
}

/* The block that starts with the read of the value to be updated, if that comes just before the loop. */
static LLVMBasicBlockRef split_at_first_read(const struct block *header, LLVMValueRef exchange)
{
    LLVMValueRef at = LLVMGetLastInstruction(header->parent->ir);
    for (unsigned distance = 0; at && distance < MAX_READ_DISTANCE; distance++, at = LLVMGetPreviousInstruction(at))
        if (LLVMIsALoadInst(at) && accessed_pointer(at) == accessed_pointer(exchange))
            return bridge_split_block(at);
    return header->ir;
}

static LLVMValueRef outline_next_retry(const struct item *item, LLVMValueRef region)
{
    struct pass *pass = item->pass;
    canonicalize(pass, region);
    const struct flow *flow = flow_analyze(pass, region);
    struct waits waits = pass->error ? (struct waits){0} : find_waits(pass, flow);
    for (size_t i = 0; i < waits.retried.count; i++) {
        LLVMValueRef exchange = waits.retried.items[i];
        const struct block *header = flow_block_of(flow, exchange)->loop;
        LLVMBasicBlockRef blocks[] = {header->ir, split_at_first_read(header, exchange)};
        flow = flow_analyze(pass, region);
        struct section section = {pass, flow, ARENA_NEW(pass->arena, bool, flow->count)};
        if (grow(&section, blocks, ARRAY_LEN(blocks))) {
            pass_remark(pass, exchange, "retrying loop run lane by lane: lanes in step would fail each other's swaps");
            return outline(&section);
        }
    }
    return NULL;
}

static bool outline_all(const struct item *item, LLVMValueRef (*outline_next)(const struct item *, LLVMValueRef))
{
    bool changed = false;
    for (unsigned number = 0; find_region(item->pass, number); number++) {
        for (LLVMValueRef section; (section = outline_next(item, find_region(item->pass, number)));) {
            LLVMSetValueName2(section, SECTION_PREFIX, strlen(SECTION_PREFIX));
            changed = true;
        }
    }
    return changed;
}

static bool outline_waits(const struct item *item)
{
    const struct strategy *strategy = item->strategy;
    if (strategy->width == 1)
        return false;
    bool changed = strategy->may_wait && outline_all(item, outline_next_section);
    return (strategy->retries && !item->pass->variant.checks && outline_all(item, outline_next_retry)) || changed;
}

static bool inline_waits(const struct item *item)
{
    bool changed = false;
    FOR_FUNCTIONS (section, item->pass->module) {
        if (!ir_name_starts(section, SECTION_PREFIX))
            continue;
        FOR_USES (use, section)
            bridge_inline_call(LLVMGetUser(use));
        LLVMDeleteFunction(section);
        changed = true;
    }
    return changed;
}

NAMED_PASS(outline_waits, .on_item = outline_waits);
NAMED_PASS(inline_waits, .on_item = inline_waits);
