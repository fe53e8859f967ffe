/*
 * Cut the work-item function at its barriers.
 *
 * Region 0 runs from the start, and region i from barrier i - 1, to the next barrier or the end. A block belongs to
 * every region that reaches it. A work-item that stops at a barrier writes down which region comes next.
 *
 * OpenCL has all work-items of a group reach a barrier or none, yet many kernels let some return early. Where that
 * cannot be ruled out, each work-item notes the region that it waits for and runs in no other, where its values
 * would be missing.
 *
 * Needs:  the work-item function without stack slots or local variables.
 * Leaves: a function for each region in its place. Each returns at once for a lane past the end of the work.
 */
#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/barrier_loops.h"
#include "compiler/transform/canonical.h"
#include "compiler/transform/live_values.h"

struct cutter {
    struct barriers barriers;
    /* The objects that the kernel may write. */
    struct map written;
    bool writes_anywhere;
    bool tracks_returns;
    uint64_t awaited_offset;
    const char **successors; /* by region */
};

static void isolate_barriers(const struct item *item)
{
    LIST(LLVMValueRef) calls = {0};
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function)
        if (calls_primitive(instruction, "barrier"))
            LIST_PUSH(item->pass->arena, calls, instruction);
    while (calls.count) {
        LLVMValueRef call = calls.items[--calls.count];
        bridge_split_block(LLVMGetNextInstruction(call));
        bridge_split_block(call);
    }
}

/*
 * A value that is kept across a barrier as one base must have its stride in every lane, and in a region that is
 * optimized on its own. So no stride may rest on a flag, which holds only where the value is used.
 */
static void forget_conditional_facts(const struct item *item)
{
    LLVMBuilderRef builder = item->pass->builder;
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function) {
        bool is_sum = opcode_of(instruction) == LLVMOr && LLVMGetIsDisjoint(instruction);
        if (!is_sum && !(opcode_of(instruction) == LLVMZExt && LLVMGetNNeg(instruction)))
            continue;
        LLVMValueRef first = LLVMGetOperand(instruction, 0);
        LLVMPositionBuilderBefore(builder, instruction);
        if (is_sum)
            replace_instruction(instruction, LLVMBuildAdd(builder, first, LLVMGetOperand(instruction, 1), ""));
        else if (!LLVMIsAArgument(first) || item_parameter_of(first) < 0)
            replace_instruction(instruction, LLVMBuildSExt(builder, first, LLVMTypeOf(instruction), ""));
    }
}

static void note_written(struct cutter *cutter, LLVMValueRef pointer)
{
    LLVMValueRef object = bridge_underlying_object(pointer);
    map_put(cutter->barriers.item->pass->arena, &cutter->written, object, object);
    cutter->writes_anywhere |= !LLVMIsAArgument(object) && !LLVMIsAGlobalVariable(object);
}

static void find_written_objects(struct cutter *cutter)
{
    FOR_FUNCTION_INSTRUCTIONS (instruction, cutter->barriers.item->function) {
        if (!bridge_may_write_memory(instruction))
            continue;
        if (accessed_pointer(instruction))
            note_written(cutter, accessed_pointer(instruction));
        for (unsigned i = 0; LLVMIsACallInst(instruction) && i < input_count(instruction); i++)
            if (is_kind(LLVMTypeOf(LLVMGetOperand(instruction, i)), LLVMPointerTypeKind))
                note_written(cutter, LLVMGetOperand(instruction, i));
    }
}

/* A kernel may well let all work-items read what one of them is about to change, and use it in that one alone. */
static bool is_stable_load(const void *context, LLVMValueRef load)
{
    const struct cutter *cutter = context;
    LLVMValueRef object = bridge_underlying_object(accessed_pointer(load));
    if (LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object))
        return true;
    /* Under a lock, it may change through another argument or by the host's hand without a race. */
    if (cutter->barriers.item->strategy->may_wait)
        return false;
    return is_plain_access(load) && LLVMIsAArgument(object) && !cutter->writes_anywhere &&
           !map_get(&cutter->written, object);
}

static void analyze(struct cutter *cutter)
{
    struct barriers *barriers = &cutter->barriers;
    const struct item *item = barriers->item;
    struct pass *pass = item->pass;
    const struct flow *flow = barriers->flow = flow_analyze(pass, item->function);
    if (pass->error)
        return;
    unsigned width = item->strategy->width > 1 ? item->strategy->width : native_width(pass);
    barriers->in_vector =
        shapes_analyze(pass, item->function, flow,
                       (struct shape_request){lane_parameters(pass, item->function, &item->strategy->geometry), width});
    barriers->in_group =
        shapes_analyze(pass, item->function, flow,
                       (struct shape_request){group_parameters(pass, item->function, &item->strategy->geometry), width,
                                              true, is_stable_load, cutter});
}

static void find_barriers(struct cutter *cutter)
{
    struct barriers *barriers = &cutter->barriers;
    const struct pass *pass = barriers->item->pass;
    const struct flow *flow = barriers->flow;
    barriers->items = ARENA_NEW(pass->arena, struct barrier, flow->count);
    barriers->resumed_at = ARENA_NEW(pass->arena, struct barrier *, flow->count);
    FOR_FLOW_BLOCKS (block, flow) {
        LLVMValueRef first = LLVMGetFirstInstruction(block->ir);
        if (!calls_primitive(first, "barrier"))
            continue;
        LLVMInstructionEraseFromParent(first);
        struct barrier *barrier = &barriers->items[barriers->count++];
        *barrier = (struct barrier){block->parent, block};
        barriers->resumed_at[block->index] = barrier;
        cutter->tracks_returns |= !convergence_of(barriers->in_group, block).with_entry;
    }
}

/* Returns a region's ITEM_SUCCESSORS_ATTRIBUTE, and marks the live values there that it defines. */
static const char *survey_region(const struct barriers *barriers, const struct block *start)
{
    struct arena *arena = barriers->item->pass->arena;
    struct map inside = {0};
    LIST(unsigned) successors = {0};
    LIST(const struct block *) work = {0};
    LIST_PUSH(arena, work, start);
    while (work.count) {
        const struct block *block = work.items[--work.count];
        if (map_get(&inside, block->ir))
            continue;
        map_put(arena, &inside, block->ir, block->ir);
        for (unsigned i = 0; i < block->successor_count; i++) {
            const struct barrier *barrier = barriers->resumed_at[block->successors[i]->index];
            if (barrier)
                LIST_PUSH(arena, successors, (unsigned)(barrier - barriers->items) + 1);
            else
                LIST_PUSH(arena, work, block->successors[i]);
        }
    }
    const char *text = "";
    for (size_t s = 0; s < successors.count; s++) {
        text = arena_format(arena, "%s %u", text, successors.items[s]);
        const struct barrier *barrier = &barriers->items[successors.items[s] - 1];
        for (struct live_value *c = barrier->live.items; c < barrier->live.items + barrier->live.count; c++)
            c->is_fresh |= map_get(&inside, LLVMGetInstructionParent(c->value)) != NULL;
    }
    return text;
}

static LLVMValueRef awaited_region(const struct cutter *cutter, LLVMValueRef function)
{
    return emit_lane_field(cutter->barriers.item, function, cutter->awaited_offset, sizeof(int32_t));
}

/* Ends a block with a return, after which the work-item goes on in region `next`, or is done if that is 0. */
static void stop_at(const struct cutter *cutter, LLVMBasicBlockRef block, unsigned next)
{
    const struct item *item = cutter->barriers.item;
    const struct pass *pass = item->pass;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    LLVMPositionBuilderBefore(pass->builder, terminator);
    if (next || !cutter->tracks_returns)
        emit_store(pass, constant_i32(pass, next), item_parameter(item->function, ITEM_UNIFORMS_AFTER),
                   sizeof(int32_t));
    if (cutter->tracks_returns)
        emit_store(pass, constant_i32(pass, next), awaited_region(cutter, item->function), sizeof(int32_t));
    LLVMBuildRetVoid(pass->builder);
    LLVMInstructionEraseFromParent(terminator);
}

static void cut_at_barriers(struct cutter *cutter)
{
    struct barriers *barriers = &cutter->barriers;
    const struct item *item = barriers->item;
    struct pass *pass = item->pass;
    forget_conditional_facts(item);
    canonicalize(pass, item->function);
    find_written_objects(cutter);
    analyze(cutter);
    if (pass->error)
        return;
    frame_barrier_loops(item, barriers->in_group);
    isolate_barriers(item);
    analyze(cutter);
    find_barriers(cutter);
    find_live_values(barriers);
    cutter->successors = ARENA_NEW(pass->arena, const char *, barriers->count + 1);
    for (unsigned i = 0; i <= barriers->count; i++)
        cutter->successors[i] = survey_region(barriers, i ? barriers->items[i - 1].resume : barriers->flow->blocks);
    keep_live_values(barriers);
    if (!cutter->tracks_returns)
        forget_dead_uniforms(barriers);
    if (cutter->tracks_returns)
        cutter->awaited_offset =
            item_take(item, ITEM_RECORD, sizeof(int32_t) * item->strategy->width,
                      sizeof(int32_t) *
                          (item->strategy->width < native_width(pass) ? item->strategy->width : native_width(pass)));
    stop_at(cutter, barriers->flow->end->ir, 0);
    for (unsigned i = 0; i < barriers->count; i++)
        stop_at(cutter, barriers->items[i].before->ir, i + 1);
}

static void go_on_if(const struct pass *pass, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef next = append_block(pass);
    LLVMBuildCondBr(pass->builder, condition, next, otherwise);
    LLVMPositionBuilderAtEnd(pass->builder, next);
}

static bool fills_vectors(const struct item *item)
{
    const struct geometry *geometry = &item->strategy->geometry;
    uint64_t items = geometry->is_linear ? geometry_items(geometry) : 0;
    return (items ? items : geometry->row_multiple) % item->strategy->width == 0;
}

static void emit_admission(const struct cutter *cutter, LLVMValueRef function, unsigned region)
{
    const struct item *item = cutter->barriers.item;
    const struct pass *pass = item->pass;
    LLVMBasicBlockRef entry = LLVMGetInsertBlock(pass->builder);
    LLVMBasicBlockRef idle = append_block(pass);
    LLVMPositionBuilderAtEnd(pass->builder, idle);
    LLVMBuildRetVoid(pass->builder);
    LLVMPositionBuilderAtEnd(pass->builder, entry);
    if (!fills_vectors(item)) {
        LLVMValueRef size[3];
        for (int d = 0; d < 3; d++)
            size[d] = item_parameter(function, ITEM_LOCAL_SIZE + d);
        LLVMValueRef id = item_parameter(function, item->strategy->geometry.is_linear ? ITEM_LINEAR_ID : ITEM_LOCAL_ID);
        LLVMValueRef end = item->strategy->geometry.is_linear ? emit_group_items(pass, size) : size[0];
        go_on_if(pass, LLVMBuildICmp(pass->builder, LLVMIntSLT, id, end, ""), idle);
    }
    if (region && cutter->tracks_returns) {
        LLVMValueRef awaited =
            emit_load(pass, integer_type(pass, 32), awaited_region(cutter, function), sizeof(int32_t));
        go_on_if(pass, LLVMBuildICmp(pass->builder, LLVMIntEQ, awaited, constant_i32(pass, region), ""), idle);
    }
}

static void extract_region(const struct cutter *cutter, LLVMBasicBlockRef start, unsigned region)
{
    const struct item *item = cutter->barriers.item;
    struct pass *pass = item->pass;
    struct map seen = {0};
    LIST(LLVMBasicBlockRef) blocks = {0};
    LIST_PUSH(pass->arena, blocks, start);
    for (size_t i = 0; i < blocks.count; i++) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(blocks.items[i]);
        for (unsigned s = 0; s < LLVMGetNumSuccessors(terminator); s++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, s);
            if (!map_get(&seen, next))
                LIST_PUSH(pass->arena, blocks, next);
            map_put(pass->arena, &seen, next, next);
        }
    }
    LLVMValueRef function = add_function_like(pass, region_name(pass, region), item->function);
    if (cutter->successors)
        set_string_attribute(pass, function, LLVMAttributeFunctionIndex, ITEM_SUCCESSORS_ATTRIBUTE,
                             cutter->successors[region]);
    emit_admission(cutter, function, region);
    LLVMBasicBlockRef *copies = ARENA_NEW(pass->arena, LLVMBasicBlockRef, blocks.count);
    bridge_copy_blocks(blocks.items, (unsigned)blocks.count, function, copies);
    LLVMBuildBr(pass->builder, copies[0]);
    if (cutter->barriers.count) {
        bridge_promote_slots(function);
        pass_run_llvm(pass, function, "early-cse,simplifycfg,adce");
        drop_needless_saves(pass, function);
    }
}

/* Stack slots stay behind in a block of their own; each region takes those that it uses. */
static LLVMBasicBlockRef split_off_slots(LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMBasicBlockRef rest = bridge_split_block(LLVMGetFirstInstruction(entry));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(function)));
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(entry));
    FOR_INSTRUCTIONS (instruction, rest) {
        if (LLVMIsAAllocaInst(instruction)) {
            LLVMInstructionRemoveFromParent(instruction);
            LLVMInsertIntoBuilder(builder, instruction);
        }
    }
    LLVMDisposeBuilder(builder);
    return rest;
}

static bool split_regions(const struct item *item)
{
    struct cutter cutter = {.barriers.item = item};
    /* The number of the next region, or 0 for none, comes first. */
    item_take(item, ITEM_UNIFORMS_AFTER, sizeof(int32_t), sizeof(int32_t));
    if (has_barriers(item->function))
        cut_at_barriers(&cutter);
    if (item->pass->error)
        return true;
    extract_region(&cutter, split_off_slots(item->function), 0);
    for (unsigned i = 0; i < cutter.barriers.count; i++)
        extract_region(&cutter, cutter.barriers.items[i].resume->ir, i + 1);
    /* Only its parameters are still needed, for what their attributes say. */
    bridge_delete_body(item->function);
    return true;
}

NAMED_PASS(split_regions, .on_item = split_regions);
