#include "compiler/widen/per_lane.h"

#include "abi/kernel.h"
#include "bridge/ir.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"
#include "compiler/widen/forms.h"
#include "compiler/widen/vectors.h"

/* The gap keeps slots from lying a multiple of 4 KiB apart, where a load is taken to depend on a store. */
enum { MAX_LANE_BYTES = 16, SPILL_GAP_BYTES = 64 };

/* A vector that lanes are read from or written to; in a loop, its place on the stack. */
static LLVMValueRef spill_slot(const struct widener *w, size_t index)
{
    while (w->function->spill_slots.count <= index) {
        LLVMValueRef slot =
            emit_slot(w->pass, LLVMArrayType2(integer_type(w->pass, 8), w->width * MAX_LANE_BYTES + SPILL_GAP_BYTES));
        LLVMSetAlignment(slot, w->pass->unit.register_bytes);
        LIST_PUSH(w->pass->arena, w->function->spill_slots, slot);
    }
    return w->function->spill_slots.items[index];
}

/* Vectors of other integers are packed in memory, so that lanes have no addresses. */
static LLVMTypeRef spilled_type(const struct widener *w, LLVMTypeRef scalar)
{
    if (!is_kind(scalar, LLVMIntegerTypeKind))
        return scalar;
    return integer_type(w->pass, 8 * (unsigned)LLVMABISizeOfType(w->pass->layout, scalar));
}

static LLVMValueRef resized(const struct widener *w, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildIntCast2(w->builder, value, type, false, "");
}

static LLVMValueRef lane_place(const struct widener *w, LLVMValueRef slot, LLVMTypeRef scalar, LLVMValueRef lane)
{
    return LLVMBuildGEP2(w->builder, spilled_type(w, scalar), slot, &lane, 1, "");
}

static LLVMValueRef *spill(const struct widener *w, struct lane_reader *reader, LLVMValueRef value)
{
    LLVMBasicBlockRef body = LLVMGetInsertBlock(w->builder);
    position_before(w->pass, reader->loop_entry);
    LLVMTypeRef type = LLVMTypeOf(value);
    const LLVMValueRef *parts = parts_of(w, value);
    LLVMValueRef *slots = new_parts(w, type);
    for (unsigned i = 0; i < part_count(type); i++) {
        slots[i] = spill_slot(w, reader->slots_used++);
        LLVMTypeRef stored = wide_type(w, spilled_type(w, part_type(type, i)));
        emit_store(w->pass, resized(w, parts[i], stored), slots[i], w->pass->unit.register_bytes);
    }
    LLVMPositionBuilderAtEnd(w->builder, body);
    return slots;
}

LLVMValueRef fill_inactive(const struct widener *w, struct lane_reader *reader, LLVMValueRef vector)
{
    if (!w->mask)
        return vector;
    if (reader->fills_with_zero)
        return LLVMBuildSelect(w->builder, w->mask, vector, LLVMConstNull(LLVMTypeOf(vector)), "");
    if (!reader->last_active)
        reader->last_active = last_active_lane(w);
    LLVMValueRef active = LLVMBuildExtractElement(w->builder, vector, reader->last_active, "");
    return LLVMBuildSelect(w->builder, w->mask, vector, splat(w, active), "");
}

static LLVMValueRef *source_of(const struct widener *w, struct lane_reader *reader, LLVMValueRef value)
{
    LLVMValueRef *source = (LLVMValueRef *)map_get(&reader->sources, value);
    if (source)
        return source;
    if (reader->loop_entry) {
        source = spill(w, reader, value);
    } else {
        const LLVMValueRef *parts = parts_of(w, value);
        source = new_parts(w, LLVMTypeOf(value));
        for (unsigned i = 0; i < part_count(LLVMTypeOf(value)); i++)
            source[i] = fill_inactive(w, reader, parts[i]);
    }
    map_put(w->pass->arena, &reader->sources, value, (void *)source);
    return source;
}

static LLVMValueRef repeat_in_lane(const struct widener *w, struct lane_reader *reader, LLVMValueRef instruction,
                                   LLVMValueRef lane)
{
    unsigned count = input_count(instruction);
    LLVMValueRef *inputs = ARENA_NEW(w->pass->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = read_lane(w, reader, LLVMGetOperand(instruction, i), lane);
    return emit_copy(w->pass, instruction, inputs);
}

/* Addressing modes do this for free, and the vectors that remain to be read are narrower. */
static bool is_address_step(const struct widener *w, LLVMValueRef value)
{
    if (form_of(w, value).kind == FORM_FUSED)
        return false;
    if (LLVMIsAGetElementPtrInst(value))
        return !is_kind(LLVMTypeOf(value), LLVMVectorTypeKind);
    return (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) && is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) &&
           element_bits(w->pass, LLVMTypeOf(LLVMGetOperand(value, 0))) >= 8;
}

static bool may_change(const struct widener *w, LLVMValueRef buffer)
{
    bool is_disjoint = w->pass->variant.flags & VARIANT_DISJOINT_ARGUMENTS;
    FOR_FUNCTION_INSTRUCTIONS (instruction, LLVMGetParamParent(buffer)) {
        LLVMValueRef pointer = accessed_pointer(instruction);
        LLVMValueRef object = pointer ? bridge_underlying_object(pointer) : NULL;
        if (bridge_may_write_memory(instruction) && !(is_disjoint && object != buffer && LLVMIsAArgument(object)))
            return true;
    }
    return false;
}

/* Loading a lane's element costs less than taking it out of a vector. */
static bool can_load_again(const struct widener *w, LLVMValueRef value)
{
    /* After a release, another thread may write what was read before it. */
    if (!LLVMIsALoadInst(value) || !is_plain_access(value) || (w->pass->traits & KERNEL_SYNCHRONIZES) ||
        shape_of(w->shapes, accessed_pointer(value)).kind != SHAPE_STRIDED)
        return false;
    LLVMValueRef buffer = LLVMIsAArgument(bridge_underlying_object(accessed_pointer(value)));
    if (!buffer || is_owned_memory(buffer))
        return false;
    if (!map_get(&w->function->constant_buffers, buffer))
        map_put(w->pass->arena, &w->function->constant_buffers, buffer, may_change(w, buffer) ? value : buffer);
    return map_get(&w->function->constant_buffers, buffer) == buffer;
}

/* The lane's own offset comes last, where it is a displacement. Before the index it would take a register. */
static LLVMValueRef address_in_lane(const struct widener *w, struct lane_reader *reader, LLVMValueRef gep,
                                    LLVMValueRef lane)
{
    LLVMValueRef base = LLVMGetOperand(gep, 0);
    LLVMValueRef address = repeat_in_lane(w, reader, gep, lane);
    LLVMSetOperand(address, 0, scalar_of(w, base));
    bridge_drop_promises(address);
    return emit_stepped(w->pass, address, lane, shape_of(w->shapes, base).stride);
}

LLVMValueRef read_lane(const struct widener *w, struct lane_reader *reader, LLVMValueRef value, LLVMValueRef lane)
{
    struct shape shape = shape_of(w->shapes, value);
    if (map_get(&reader->own, value))
        return map_get(&reader->own, value);
    if (shape.kind == SHAPE_UNIFORM)
        return scalar_of(w, value);
    if (shape.kind == SHAPE_STRIDED && (reader->loop_entry || !w->mask))
        return emit_stepped(w->pass, scalar_of(w, value), lane, shape.stride);
    if (LLVMIsAGetElementPtrInst(value) && !w->mask && LLVMIsConstant(lane) &&
        shape_of(w->shapes, LLVMGetOperand(value, 0)).kind == SHAPE_STRIDED && is_address_step(w, value))
        return address_in_lane(w, reader, value, lane);
    if (is_address_step(w, value) || (!w->mask && can_load_again(w, value)))
        return repeat_in_lane(w, reader, value, lane);

    LLVMTypeRef type = LLVMTypeOf(value);
    const LLVMValueRef *source = source_of(w, reader, value);
    LLVMValueRef *scalars = new_parts(w, type);
    for (unsigned i = 0; i < part_count(type); i++) {
        LLVMTypeRef scalar = part_type(type, i);
        scalars[i] =
            reader->loop_entry
                ? resized(w, emit_load(w->pass, spilled_type(w, scalar), lane_place(w, source[i], scalar, lane), 1),
                          scalar)
                : LLVMBuildExtractElement(w->builder, source[i], lane, "");
    }
    return join_value(w, type, scalars);
}

unsigned lane_run_parts(const struct lane_run *run)
{
    unsigned count = 0;
    for (size_t i = 0; i < run->results.count; i++)
        count += part_count(LLVMTypeOf(run->results.items[i]));
    return count;
}

/* Gives the scalars of all results. */
static LLVMValueRef *run_in_lane(const struct widener *w, struct lane_reader *reader, const struct lane_run *run,
                                 LLVMValueRef lane)
{
    for (size_t i = 0; i < run->instructions.count; i++)
        map_put(w->pass->arena, &reader->own, run->instructions.items[i],
                repeat_in_lane(w, reader, run->instructions.items[i], lane));
    LLVMValueRef *scalars = ARENA_NEW(w->pass->arena, LLVMValueRef, lane_run_parts(run));
    for (size_t i = 0, next = 0; i < run->results.count; i++) {
        LLVMValueRef result = map_get(&reader->own, run->results.items[i]);
        const LLVMValueRef *pieces = split_value(w, result);
        for (unsigned part = 0; part < part_count(LLVMTypeOf(result)); part++)
            scalars[next++] = pieces[part];
    }
    return scalars;
}

LLVMValueRef *loop_over_run(const struct widener *w, const struct lane_run *run)
{
    unsigned count = lane_run_parts(run);
    LLVMTypeRef word = integer_type(w->pass, 64);
    /* The loop's state is the set of lanes that are left or, when all are active, the lane itself. */
    LLVMValueRef start =
        w->mask ? LLVMBuildZExtOrBitCast(w->builder, mask_bits(w, w->mask), word, "") : constant_of(word, 0);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(w->builder);
    LLVMBasicBlockRef body = append_block(w->pass);
    struct lane_reader reader = {.loop_entry = LLVMBuildBr(w->builder, body), .slots_used = count};
    LLVMPositionBuilderAtEnd(w->builder, body);

    LLVMValueRef state = LLVMBuildPhi(w->builder, word, "");
    LLVMValueRef lane = !w->mask ? state
                                 : emit_intrinsic(w->pass, "llvm.cttz", word,
                                                  (LLVMValueRef[]){state, constant_of(integer_type(w->pass, 1), 1)}, 2);
    LLVMValueRef *results = run_in_lane(w, &reader, run, lane);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef scalar = LLVMTypeOf(results[i]);
        emit_store(w->pass, resized(w, results[i], spilled_type(w, scalar)),
                   lane_place(w, spill_slot(w, i), scalar, lane), 1);
    }
    LLVMValueRef next = LLVMBuildAdd(w->builder, state, constant_of(word, w->mask ? -1 : 1), "");
    next = w->mask ? LLVMBuildAnd(w->builder, state, next, "") : next;
    LLVMAddIncoming(state, (LLVMValueRef[]){start, next}, (LLVMBasicBlockRef[]){before, body}, 2);
    LLVMBasicBlockRef after = append_block(w->pass);
    LLVMValueRef goes_on = LLVMBuildICmp(w->builder, LLVMIntNE, next, constant_of(word, w->mask ? 0 : w->width), "");
    bridge_mark_loop(LLVMBuildCondBr(w->builder, goes_on, body, after), "llvm.loop.unroll.disable");

    LLVMPositionBuilderAtEnd(w->builder, after);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef scalar = LLVMTypeOf(results[i]);
        LLVMValueRef stored =
            emit_load(w->pass, wide_type(w, spilled_type(w, scalar)), spill_slot(w, i), w->pass->unit.register_bytes);
        results[i] = resized(w, stored, wide_type(w, scalar));
    }
    return results;
}

LLVMValueRef *unroll_run(const struct widener *w, const struct lane_run *run)
{
    unsigned count = lane_run_parts(run);
    LLVMValueRef *parts = ARENA_NEW(w->pass->arena, LLVMValueRef, count);
    struct lane_reader reader = {0};
    for (unsigned i = 0; i < w->width; i++) {
        LLVMValueRef lane = constant_i32(w->pass, i);
        const LLVMValueRef *results = run_in_lane(w, &reader, run, lane);
        for (unsigned part = 0; part < count; part++) {
            LLVMValueRef so_far = i ? parts[part] : LLVMGetPoison(wide_type(w, LLVMTypeOf(results[part])));
            parts[part] = LLVMBuildInsertElement(w->builder, so_far, results[part], lane, "");
        }
    }
    return parts;
}

static struct lane_run run_of(const struct widener *w, LLVMValueRef instruction)
{
    struct lane_run run = {0};
    LIST_PUSH(w->pass->arena, run.instructions, instruction);
    if (LLVMGetFirstUse(instruction) || !LLVMIsAAtomicRMWInst(instruction))
        LIST_PUSH(w->pass->arena, run.results, instruction);
    return run;
}

LLVMValueRef *loop_over_lanes(const struct widener *w, LLVMValueRef instruction)
{
    struct lane_run run = run_of(w, instruction);
    return loop_over_run(w, &run);
}

LLVMValueRef *unroll_over_lanes(const struct widener *w, LLVMValueRef instruction)
{
    struct lane_run run = run_of(w, instruction);
    return unroll_run(w, &run);
}
