#include "compiler/transform/live_values.h"

#include <string.h>

#include "bridge/ir.h"
#include "compiler/analysis/guess.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { MAX_RECOMPUTED_DEPTH = 12, MAX_FORGOTTEN = 1000, MAX_SHARING_BARRIERS = 64 };

#define SAVE_METADATA "weft.save"

enum keeping { KEEP_ONCE, KEEP_RECOMPUTED, KEEP_BASE, KEEP_LANES };

struct kept {
    enum keeping how;
    unsigned depth;
    bool has_place;
    uint64_t offset;
    struct map live_in; /* blocks */
    LLVMValueRef slot;
    /* Another value whose place this one takes, or NULL. */
    struct kept *host;
    /* A bit for each barrier across which this value, or one that takes its place, is live. */
    uint64_t barriers;
};

struct step {
    LLVMValueRef value;
    const struct block *block; /* it is live on entry here */
};

static bool is_recomputable(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (is_integer_division(value))
        return LLVMIsConstant(LLVMGetOperand(value, 1));
    LLVMTypeRef type = LLVMTypeOf(value);
    return (is_kind(type, LLVMIntegerTypeKind) || is_kind(type, LLVMPointerTypeKind)) &&
           (LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value) ||
            opcode == LLVMICmp || opcode == LLVMSelect || is_integer_extremum(value));
}

static struct kept *kept_of(struct barriers *barriers, LLVMValueRef value)
{
    return map_get(&barriers->kept, value);
}

/* Definitions come before their uses, so the inputs are known. */
static struct kept classify(struct barriers *barriers, LLVMValueRef value)
{
    struct shape shape = shape_of(barriers->in_vector, value);
    struct kept stored = {shape.kind <= SHAPE_STRIDED && !shape.holds_where_accessed ? KEEP_BASE : KEEP_LANES};
    if (is_uniform(barriers->in_group, value))
        stored.how = KEEP_ONCE;
    /* An address is worth more than its bits: it tells which object it points into. */
    bool is_address = LLVMIsAGetElementPtrInst(value);
    if (!is_recomputable(value) || (stored.how == KEEP_ONCE && !is_address))
        return stored;
    struct kept recomputed = {KEEP_RECOMPUTED, 1};
    for (unsigned i = 0; i < input_count(value); i++) {
        const struct kept *input = kept_of(barriers, LLVMGetOperand(value, i));
        if (input && input->how == KEEP_LANES && !is_address && !LLVMIsACastInst(value))
            return stored;
        if (input && input->depth >= recomputed.depth)
            recomputed.depth = input->depth + 1;
    }
    return recomputed.depth <= MAX_RECOMPUTED_DEPTH ? recomputed : stored;
}

static void spread_liveness(struct barriers *barriers, struct step first)
{
    struct arena *arena = barriers->item->pass->arena;
    LIST(struct step) work = {0};
    LIST_PUSH(arena, work, first);
    while (work.count) {
        struct step step = work.items[--work.count];
        struct kept *kept = kept_of(barriers, step.value);
        if (!kept || flow_block_of(barriers->flow, step.value) == step.block || map_get(&kept->live_in, step.block))
            continue;
        map_put(arena, &kept->live_in, step.block, kept);
        struct barrier *barrier = barriers->resumed_at[step.block->index];
        if (barrier)
            LIST_PUSH(arena, barrier->live, (struct live_value){step.value});
        if (barrier && kept->how == KEEP_RECOMPUTED)
            for (unsigned i = 0; i < input_count(step.value); i++)
                LIST_PUSH(arena, work, (struct step){LLVMGetOperand(step.value, i), step.block});
        else
            for (size_t i = 0; i < step.block->predecessors.count; i++)
                LIST_PUSH(arena, work, (struct step){step.value, step.block->predecessors.items[i]});
    }
}

static struct kept *host_of(struct kept *kept)
{
    while (kept->host)
        kept = kept->host;
    return kept;
}

/*
 * A phi and its inputs are one variable to the author. They share a place unless both are live across one barrier, so
 * that a region which only passes the variable on need not copy it.
 */
static void share_places(struct barriers *barriers)
{
    for (unsigned b = 0; b < barriers->count; b++)
        for (size_t i = 0; i < barriers->items[b].live.count; i++)
            kept_of(barriers, barriers->items[b].live.items[i].value)->barriers |= UINT64_C(1) << b;
    FOR_FLOW_BLOCKS (block, barriers->flow) {
        FOR_PHIS (phi, block->ir) {
            for (unsigned i = 0; i < input_count(phi); i++) {
                struct kept *input = kept_of(barriers, LLVMGetOperand(phi, i));
                struct kept *host = host_of(kept_of(barriers, phi));
                input = input ? host_of(input) : host;
                if (input == host || host->how != KEEP_LANES || input->how != KEEP_LANES ||
                    (host->barriers & input->barriers))
                    continue;
                host->barriers |= input->barriers;
                input->host = host;
            }
        }
    }
}

void find_live_values(struct barriers *barriers)
{
    struct arena *arena = barriers->item->pass->arena;
    const struct flow *flow = barriers->flow;
    for (unsigned b = 0; b < flow->count; b++) {
        FOR_INSTRUCTIONS (value, flow->blocks[b].ir) {
            struct kept *kept = ARENA_NEW(arena, struct kept, 1);
            *kept = classify(barriers, value);
            map_put(arena, &barriers->kept, value, kept);
        }
    }
    for (unsigned b = 0; b < flow->count; b++) {
        FOR_INSTRUCTIONS (user, flow->blocks[b].ir) {
            for (unsigned i = 0; i < input_count(user); i++) {
                LLVMValueRef value = LLVMIsAInstruction(LLVMGetOperand(user, i));
                const struct block *block =
                    LLVMIsAPHINode(user) ? map_get(&flow->by_ir, LLVMGetIncomingBlock(user, i)) : &flow->blocks[b];
                if (value && LLVMGetInstructionParent(value) != block->ir)
                    spread_liveness(barriers, (struct step){value, block});
            }
        }
    }
    if (barriers->count <= MAX_SHARING_BARRIERS && !barriers->item->pass->is_debugged)
        share_places(barriers);
}

LLVMValueRef emit_lane_field(const struct item *item, LLVMValueRef function, uint64_t offset, uint64_t size)
{
    LLVMValueRef field = emit_offset(item->pass, item_parameter(function, ITEM_RECORD), (int64_t)offset);
    if (item->strategy->width == 1)
        return field;
    return emit_stepped(item->pass, field, item_parameter(function, ITEM_LANE_ID), (int64_t)size);
}

/* The elements of a vector type are kept apart, and flags as whole lanes, to be what the vectorizer makes of them. */
struct layout {
    LLVMTypeRef piece;
    unsigned count;
    uint64_t size; /* of one piece in one lane */
};

static struct layout layout_of(const struct item *item, LLVMValueRef value, const struct kept *kept)
{
    const struct pass *pass = item->pass;
    struct layout layout = {LLVMTypeOf(value), 1};
    bool is_flag = element_type(layout.piece) == integer_type(pass, 1);
    if (kept->how == KEEP_LANES && item->strategy->width > 1 &&
        (is_flag || !packs_vectors(pass, item->strategy->width))) {
        layout = (struct layout){element_type(layout.piece), element_count(layout.piece)};
        if (is_flag)
            layout.piece = integer_type(pass, 32);
    }
    layout.size = LLVMABISizeOfType(pass->layout, layout.piece);
    return layout;
}

static LLVMValueRef place_of(const struct item *item, struct kept *kept, struct layout layout, unsigned piece,
                             enum item_parameter uniforms)
{
    kept = host_of(kept);
    uint64_t size = layout.size * (kept->how == KEEP_LANES ? item->strategy->width : 1);
    if (!kept->has_place) {
        uint64_t alignment = size & -size;
        kept->offset = item_take(
            item, kept->how == KEEP_ONCE ? ITEM_UNIFORMS_AFTER : ITEM_RECORD, size * layout.count,
            alignment && alignment < item->pass->unit.cache_line_bytes ? alignment : item->pass->unit.cache_line_bytes);
        kept->has_place = true;
    }
    if (kept->how == KEEP_LANES)
        return emit_lane_field(item, item->function, kept->offset + piece * size, layout.size);
    return emit_offset(item->pass, item_parameter(item->function, kept->how == KEEP_ONCE ? uniforms : ITEM_RECORD),
                       (int64_t)kept->offset);
}

/* Adds or takes away what the lane contributes to a strided value. */
static LLVMValueRef shift_by_lane(const struct barriers *barriers, LLVMValueRef original, LLVMValueRef value, int sign)
{
    const struct item *item = barriers->item;
    struct shape shape = shape_of(barriers->in_vector, original);
    if (!shape.stride || item->strategy->width == 1)
        return value;
    LLVMValueRef lane = item_parameter(item->function, ITEM_LANE_ID);
    return emit_stepped(item->pass, value, lane, (int64_t)((uint64_t)shape.stride * (uint64_t)sign));
}

static unsigned save_kind(const struct pass *pass)
{
    return LLVMGetMDKindIDInContext(pass->context, SAVE_METADATA, strlen(SAVE_METADATA));
}

/* Only saves write these places, and only where a region ends. */
void drop_needless_saves(const struct pass *pass, LLVMValueRef region)
{
    FOR_FUNCTION_INSTRUCTIONS (store, region) {
        if (!LLVMIsAStoreInst(store) || !LLVMGetMetadata(store, save_kind(pass)))
            continue;
        LLVMValueRef reload = LLVMIsALoadInst(LLVMGetOperand(store, 0));
        if (reload && accessed_pointer(reload) == accessed_pointer(store))
            LLVMInstructionEraseFromParent(store);
    }
}

static void save(struct barriers *barriers, LLVMValueRef value)
{
    const struct pass *pass = barriers->item->pass;
    struct kept *kept = kept_of(barriers, value);
    struct layout layout = layout_of(barriers->item, value, kept);
    for (unsigned i = 0; i < layout.count; i++) {
        LLVMValueRef piece = kept->how == KEEP_BASE ? shift_by_lane(barriers, value, value, -1) : value;
        if (LLVMTypeOf(piece) != layout.piece && is_kind(LLVMTypeOf(piece), LLVMVectorTypeKind))
            piece = LLVMBuildExtractElement(pass->builder, piece, constant_i32(pass, i), "");
        if (LLVMTypeOf(piece) != layout.piece)
            piece = LLVMBuildSExt(pass->builder, piece, layout.piece, "");
        LLVMValueRef store = emit_store(pass, piece, place_of(barriers->item, kept, layout, i, ITEM_UNIFORMS_AFTER), 1);
        if (kept->how == KEEP_LANES)
            LLVMSetMetadata(store, save_kind(pass),
                            LLVMMetadataAsValue(pass->context, LLVMMDNodeInContext2(pass->context, NULL, 0)));
    }
}

static LLVMValueRef reload(struct barriers *barriers, LLVMValueRef value, struct kept *kept)
{
    const struct pass *pass = barriers->item->pass;
    struct layout layout = layout_of(barriers->item, value, kept);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < layout.count; i++) {
        LLVMValueRef piece =
            emit_load(pass, layout.piece, place_of(barriers->item, kept, layout, i, ITEM_UNIFORMS_BEFORE), 1);
        int64_t stride;
        if (kept->how == KEEP_LANES && guessed_stride(barriers->in_vector, value, &stride))
            record_guess(pass, piece, layout.piece == type ? stride : 0);
        if (layout.piece != type && layout.piece != element_type(type))
            piece = LLVMBuildICmp(pass->builder, LLVMIntSLT, piece, LLVMConstNull(layout.piece), "");
        result = LLVMTypeOf(piece) == type
                     ? piece
                     : LLVMBuildInsertElement(pass->builder, result, piece, constant_i32(pass, i), "");
    }
    return kept->how == KEEP_BASE ? shift_by_lane(barriers, value, result, 1) : result;
}

static LLVMValueRef restore(struct barriers *barriers, LLVMValueRef value, struct map *restored)
{
    const struct pass *pass = barriers->item->pass;
    struct kept *kept = kept_of(barriers, value);
    LLVMValueRef result = kept ? map_get(restored, value) : value;
    if (result)
        return result;
    if (kept->how == KEEP_RECOMPUTED) {
        LLVMValueRef *inputs = ARENA_NEW(pass->arena, LLVMValueRef, input_count(value));
        for (unsigned i = 0; i < input_count(value); i++)
            inputs[i] = restore(barriers, LLVMGetOperand(value, i), restored);
        result = emit_copy(pass, value, inputs);
    } else {
        result = reload(barriers, value, kept);
    }
    map_put(pass->arena, restored, value, result);
    return result;
}

void keep_live_values(struct barriers *barriers)
{
    const struct pass *pass = barriers->item->pass;
    struct map *restored = ARENA_NEW(pass->arena, struct map, barriers->count);
    for (unsigned b = 0; b < barriers->count; b++) {
        const struct barrier *barrier = &barriers->items[b];
        for (size_t i = 0; i < barrier->live.count; i++) {
            struct live_value live = barrier->live.items[i];
            LLVMPositionBuilderBefore(pass->builder, LLVMGetBasicBlockTerminator(barrier->before->ir));
            if (live.is_fresh && kept_of(barriers, live.value)->how != KEEP_RECOMPUTED)
                save(barriers, live.value);
            LLVMPositionBuilderBefore(pass->builder, LLVMGetBasicBlockTerminator(barrier->resume->ir));
            restore(barriers, live.value, &restored[b]);
        }
    }
    for (unsigned b = 0; b < barriers->count; b++) {
        const struct barrier *barrier = &barriers->items[b];
        for (size_t i = 0; i < barrier->live.count; i++) {
            LLVMValueRef value = barrier->live.items[i].value;
            struct kept *kept = kept_of(barriers, value);
            if (!kept->slot && kept->how == KEEP_ONCE)
                LIST_PUSH(pass->arena, barriers->uniform_values, value);
            kept->slot = kept->slot ? kept->slot : bridge_demote_to_stack(value);
            LLVMPositionBuilderBefore(pass->builder, LLVMGetBasicBlockTerminator(barrier->resume->ir));
            LLVMBuildStore(pass->builder, map_get(&restored[b], value), kept->slot);
        }
    }
}

static void forget_at(struct barriers *barriers, const struct block *end, const struct block *resume)
{
    const struct pass *pass = barriers->item->pass;
    LLVMPositionBuilderBefore(pass->builder, LLVMGetBasicBlockTerminator(end->ir));
    for (size_t i = 0; i < barriers->uniform_values.count; i++) {
        LLVMValueRef value = barriers->uniform_values.items[i];
        struct kept *kept = kept_of(barriers, value);
        if (!resume || !map_get(&kept->live_in, resume))
            emit_store(pass, LLVMGetPoison(LLVMTypeOf(value)),
                       place_of(barriers->item, kept, layout_of(barriers->item, value, kept), 0, ITEM_UNIFORMS_AFTER),
                       1);
    }
}

/* A value of the whole group that only some ways out of a region set would have to be carried from each vector to the
 * next. */
void forget_dead_uniforms(struct barriers *barriers)
{
    if (barriers->uniform_values.count * barriers->count > MAX_FORGOTTEN)
        return;
    for (unsigned b = 0; b < barriers->count; b++)
        forget_at(barriers, barriers->items[b].before, barriers->items[b].resume);
    forget_at(barriers, barriers->flow->end, NULL);
}
