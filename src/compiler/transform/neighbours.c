/*
 * Merge a work-item's accesses to neighbouring addresses, such as the fields of a struct, where other work-items' data
 * is far away. One move and a transposition then serve four values, instead of a gather for each.
 *
 *     x = p[i].x; y = p[i].y;   =>   (x, y) = *(float2 *)&p[i].x;
 *
 * Needs:  the canonical work-item function, with constant offsets split off.
 * Leaves: the same CFG.
 */
#include "bridge/ir.h"
#include "compiler/analysis/access.h"
#include "compiler/analysis/affine.h"
#include "compiler/analysis/sums.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/vectors.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

/* How many accesses apart two neighbours may be. */
enum { WINDOW = 64 };

/* An instruction of a block that touches memory. */
struct access {
    LLVMValueRef instruction;
    bool writes;
    /* NULL for anything but a plain load or store. */
    LLVMValueRef object;
    const struct address_sum *base;
    int64_t offset;
    int64_t bytes;
    bool gains;
};

struct merger {
    struct pass *pass;
    LIST(struct access) accesses;
};

static bool gains_from_merging(const struct shapes *shapes, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    if (is_uniform(shapes, accessed_pointer(access)) || is_kind(element_type(type), LLVMPointerTypeKind))
        return false;
    struct access_plan plan = plan_access(&(struct access_site){shapes, native_width(shapes->pass)}, access);
    return plan.word && (is_irregular_move(plan.move) ||
                         (plan.move == MOVE_STRIDED && plan.stride != (int64_t)plan.word_count * plan.word_bytes));
}

static struct access describe(const struct shapes *shapes, LLVMValueRef instruction)
{
    struct access access = {instruction, bridge_may_write_memory(instruction)};
    if (!is_plain_access(instruction))
        return access;
    access.object = bridge_underlying_object(accessed_pointer(instruction));
    access.bytes = (int64_t)LLVMStoreSizeOfType(shapes->pass->layout, accessed_type(instruction));
    access.gains = !LLVMIsAAllocaInst(access.object) && gains_from_merging(shapes, instruction);
    return access;
}

/* Most blocks have nothing to merge, and are spared the sums. */
static void describe_block(struct merger *merger, const struct shapes *shapes, LLVMBasicBlockRef block)
{
    size_t gaining = 0;
    FOR_INSTRUCTIONS (instruction, block) {
        if (!is_hint(instruction) && (bridge_may_read_memory(instruction) || bridge_may_write_memory(instruction))) {
            struct access access = describe(shapes, instruction);
            LIST_PUSH(shapes->pass->arena, merger->accesses, access);
            gaining += access.gains ? 1 : 0;
        }
    }
    if (gaining < 2)
        merger->accesses.count = 0;
    for (struct access *a = merger->accesses.items; a < merger->accesses.items + merger->accesses.count; a++) {
        if (a->object) {
            struct address_sum *sum = ARENA_NEW(shapes->pass->arena, struct address_sum, 1);
            *sum = address_sum_of(shapes, accessed_pointer(a->instruction));
            a->base = sum;
            a->offset = sum->offset;
        }
    }
}

/* Whether no other name leads to the object. No argument of a kernel can point to its local variables. */
static bool is_unaliased(LLVMValueRef object)
{
    int index = parameter_index(object);
    return LLVMIsAAllocaInst(object) || is_local_variable(object) ||
           (index >= 0 && has_attribute(LLVMGetParamParent(object), (unsigned)index + 1, "noalias"));
}

static bool is_named(LLVMValueRef object)
{
    return LLVMIsAAllocaInst(object) || LLVMIsAArgument(object) || LLVMIsAGlobalVariable(object);
}

static bool conflict(const struct access *a, const struct access *b)
{
    if (!a->object || !b->object)
        return true;
    if (!a->writes && !b->writes)
        return false;
    if (have_same_base(a->base, b->base))
        return a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
    if (a->object == b->object || !is_named(a->object) || !is_named(b->object))
        return true;
    return !is_unaliased(a->object) && !is_unaliased(b->object) &&
           !(LLVMIsAGlobalVariable(a->object) && LLVMIsAGlobalVariable(b->object));
}

/* Loads move up to the first of their group, and stores down to the last. Either way that is the anchor. */
static bool can_reach(const struct access *access, const struct access *anchor)
{
    int step = access < anchor ? 1 : -1;
    for (const struct access *other = access + step; other != anchor + step; other += step)
        if (conflict(access, other))
            return false;
    return true;
}

static unsigned bits_of(const struct pass *pass, const struct access *access)
{
    return element_bits(pass, accessed_type(access->instruction));
}

/* An access that lies right below `low` or from `high` on, and fits into one block with them. */
static struct access *find_neighbour(const struct merger *merger, struct access *anchor, int64_t low, int64_t high)
{
    ptrdiff_t step = anchor->writes ? -1 : 1;
    ptrdiff_t at = anchor - merger->accesses.items + step;
    for (int i = 0; i < WINDOW && at >= 0 && (size_t)at < merger->accesses.count; i++, at += step) {
        struct access *other = &merger->accesses.items[at];
        if (other->gains && other->writes == anchor->writes &&
            (other->offset == high || other->offset + other->bytes == low) &&
            high - low + other->bytes <= merger->pass->unit.block_bytes &&
            bits_of(merger->pass, other) == bits_of(merger->pass, anchor) &&
            have_same_base(other->base, anchor->base) && can_reach(other, anchor))
            return other;
    }
    return NULL;
}

static void replace_members(const struct pass *pass, struct access **members, size_t count, int64_t low, int64_t high)
{
    const struct access *anchor = members[0];
    LLVMTypeRef element = element_type(accessed_type(anchor->instruction));
    int64_t element_bytes = bits_of(pass, anchor) / 8;
    LLVMTypeRef type = LLVMVectorType(element, (unsigned)((high - low) / element_bytes));
    LLVMPositionBuilderBefore(pass->builder, anchor->instruction);
    int64_t offset;
    LLVMValueRef base = without_constant_offset(pass, accessed_pointer(anchor->instruction), &offset);
    LLVMValueRef address = emit_offset(pass, base, offset + low - anchor->offset);
    LLVMValueRef whole = anchor->writes ? LLVMGetPoison(type) : emit_load(pass, type, address, 1);
    for (size_t m = 0; m < count; m++) {
        LLVMValueRef member = members[m]->instruction;
        int first = (int)((members[m]->offset - low) / element_bytes);
        unsigned length = element_count(accessed_type(member));
        if (!anchor->writes) {
            LLVMValueRef part = length > 1
                                    ? slice(pass, whole, first, 1, length)
                                    : LLVMBuildExtractElement(pass->builder, whole, constant_i32(pass, first), "");
            LLVMReplaceAllUsesWith(member, LLVMBuildBitCast(pass->builder, part, LLVMTypeOf(member), ""));
        }
        for (unsigned i = 0; anchor->writes && i < length; i++) {
            LLVMValueRef value = LLVMGetOperand(member, 0);
            if (is_kind(LLVMTypeOf(value), LLVMVectorTypeKind))
                value = LLVMBuildExtractElement(pass->builder, value, constant_i32(pass, i), "");
            value = LLVMBuildBitCast(pass->builder, value, element, "");
            whole = LLVMBuildInsertElement(pass->builder, whole, value, constant_i32(pass, first + i), "");
        }
    }
    if (anchor->writes)
        emit_store(pass, whole, address, 1);
    for (size_t m = 0; m < count; m++)
        LLVMInstructionEraseFromParent(members[m]->instruction);
}

static bool merge_around(const struct merger *merger, struct access *anchor)
{
    LIST(struct access *) members = {0};
    int64_t low = anchor->offset;
    int64_t high = low;
    for (struct access *next = anchor; next; next = find_neighbour(merger, anchor, low, high)) {
        LIST_PUSH(merger->pass->arena, members, next);
        next->gains = false;
        if (next->offset == high)
            high += next->bytes;
        else
            low = next->offset;
    }
    if (members.count == 1)
        return false;
    replace_members(merger->pass, members.items, members.count, low, high);
    /* The members keep their places in the list, which can only hold back a later move. */
    anchor->offset = low;
    anchor->bytes = high - low;
    return true;
}

static bool merge_neighbours(const struct item *item)
{
    const struct strategy *strategy = item->strategy;
    if (!strategy_restructures(strategy) || item->pass->variant.width == 1 ||
        is_too_large_to_polish(strategy->tier, item->function))
        return false;
    const struct shapes *shapes = item_shapes(item);
    if (!shapes)
        return false;
    /* A merged load has no shape yet, so all is described first. */
    struct merger *mergers = ARENA_NEW(item->pass->arena, struct merger, shapes->flow->count);
    FOR_FLOW_BLOCKS (block, shapes->flow) {
        mergers[block->index].pass = item->pass;
        describe_block(&mergers[block->index], shapes, block->ir);
    }
    bool changed = false;
    for (const struct merger *merger = mergers; merger < mergers + shapes->flow->count; merger++) {
        struct access *accesses = merger->accesses.items;
        for (size_t i = 0; i < merger->accesses.count; i++)
            changed |= accesses[i].gains && !accesses[i].writes && merge_around(merger, &accesses[i]);
        for (size_t i = merger->accesses.count; i--;)
            changed |= accesses[i].gains && merge_around(merger, &accesses[i]);
    }
    if (changed)
        pass_run_llvm(item->pass, item->function, "dce");
    return changed;
}

NAMED_PASS(merge_neighbours, .on_item = merge_neighbours);
