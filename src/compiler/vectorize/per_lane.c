/* The way out for whatever has no vector form: do it for one lane after the other. */
#include "bridge/ir.h"
#include "compiler/vectorize/widener.h"

enum { SPILL_BYTES = KERNEL_MAX_WIDTH * 16 };

/* A vector that lanes are read from or written to; in a loop, its place on the stack. */
static LLVMValueRef spill_slot(struct widener *w, size_t index)
{
    while (w->spill_slots.count <= index) {
        LLVMValueRef slot = emit_slot(w->pass, LLVMArrayType2(integer_type(w->pass, 8), SPILL_BYTES));
        LLVMSetAlignment(slot, w->pass->unit.register_bytes);
        LIST_PUSH(w->pass->arena, w->spill_slots, slot);
    }
    return w->spill_slots.items[index];
}

/* Vectors of other integers are packed in memory, so that lanes have no addresses. */
static LLVMTypeRef spilled_type(struct widener *w, LLVMTypeRef scalar)
{
    if (!is_kind(scalar, LLVMIntegerTypeKind))
        return scalar;
    return integer_type(w->pass, 8 * (unsigned)LLVMABISizeOfType(w->pass->layout, scalar));
}

static LLVMValueRef resized(struct widener *w, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildIntCast2(w->builder, value, type, false, "");
}

static LLVMValueRef lane_place(struct widener *w, LLVMValueRef slot, LLVMTypeRef scalar, LLVMValueRef lane)
{
    return LLVMBuildGEP2(w->builder, spilled_type(w, scalar), slot, &lane, 1, "");
}

static LLVMValueRef *spill(struct widener *w, struct lane_reader *reader, LLVMValueRef value)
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

LLVMValueRef fill_inactive(struct widener *w, struct lane_reader *reader, LLVMValueRef vector)
{
    if (!w->mask)
        return vector;
    if (!reader->last_active)
        reader->last_active = last_active_lane(w);
    LLVMValueRef active = LLVMBuildExtractElement(w->builder, vector, reader->last_active, "");
    return LLVMBuildSelect(w->builder, w->mask, vector, splat(w, active), "");
}

static LLVMValueRef *source_of(struct widener *w, struct lane_reader *reader, LLVMValueRef value)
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

static LLVMValueRef repeat_in_lane(struct widener *w, struct lane_reader *reader, LLVMValueRef instruction,
                                   LLVMValueRef lane)
{
    unsigned count = input_count(instruction);
    LLVMValueRef *inputs = ARENA_NEW(w->pass->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = read_lane(w, reader, LLVMGetOperand(instruction, i), lane);
    return emit_copy(w->pass, instruction, inputs);
}

/* Addressing modes do this for free, and the vectors that remain to be read are narrower. */
static bool is_address_step(struct widener *w, LLVMValueRef value)
{
    if (LLVMIsAGetElementPtrInst(value))
        return !is_kind(LLVMTypeOf(value), LLVMVectorTypeKind);
    return (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) && is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) &&
           element_bits(w->pass, LLVMTypeOf(LLVMGetOperand(value, 0))) >= 8;
}

LLVMValueRef read_lane(struct widener *w, struct lane_reader *reader, LLVMValueRef value, LLVMValueRef lane)
{
    struct shape shape = shape_of(w->shapes, value);
    if (shape.kind == SHAPE_UNIFORM)
        return scalar_of(w, value);
    if (shape.kind == SHAPE_STRIDED && (reader->loop_entry || !w->mask))
        return emit_stepped(w->pass, scalar_of(w, value), lane, shape.stride);
    if (is_address_step(w, value))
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

LLVMValueRef *loop_over_lanes(struct widener *w, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned count = part_count(type);
    LLVMTypeRef word = integer_type(w->pass, 64);
    LLVMValueRef active = LLVMBuildZExtOrBitCast(w->builder, mask_bits(w, w->mask), word, "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(w->builder);
    LLVMBasicBlockRef body = append_block(w->pass);
    struct lane_reader reader = {.loop_entry = LLVMBuildBr(w->builder, body), .slots_used = count};
    LLVMPositionBuilderAtEnd(w->builder, body);

    LLVMValueRef left = LLVMBuildPhi(w->builder, word, "");
    LLVMValueRef lane =
        emit_intrinsic(w->pass, "llvm.cttz", word, (LLVMValueRef[]){left, constant_of(integer_type(w->pass, 1), 1)}, 2);
    LLVMValueRef *results = split_value(w, repeat_in_lane(w, &reader, instruction, lane));
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef scalar = part_type(type, i);
        emit_store(w->pass, resized(w, results[i], spilled_type(w, scalar)),
                   lane_place(w, spill_slot(w, i), scalar, lane), 1);
    }
    LLVMValueRef rest = LLVMBuildAnd(w->builder, left, LLVMBuildAdd(w->builder, left, constant_of(word, -1), ""), "");
    LLVMAddIncoming(left, (LLVMValueRef[]){active, rest}, (LLVMBasicBlockRef[]){before, body}, 2);
    LLVMBasicBlockRef after = append_block(w->pass);
    LLVMValueRef again = LLVMBuildCondBr(w->builder, LLVMBuildIsNotNull(w->builder, rest, ""), body, after);
    bridge_mark_loop(again, "llvm.loop.unroll.disable");

    LLVMPositionBuilderAtEnd(w->builder, after);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef scalar = part_type(type, i);
        LLVMValueRef stored =
            emit_load(w->pass, wide_type(w, spilled_type(w, scalar)), spill_slot(w, i), w->pass->unit.register_bytes);
        results[i] = resized(w, stored, wide_type(w, scalar));
    }
    return results;
}

LLVMValueRef *unroll_over_lanes(struct widener *w, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef *parts = new_parts(w, type);
    for (unsigned i = 0; i < part_count(type); i++)
        parts[i] = LLVMGetPoison(wide_type(w, part_type(type, i)));
    struct lane_reader reader = {0};
    for (unsigned i = 0; i < w->width; i++) {
        LLVMValueRef lane = constant_i32(w->pass, i);
        const LLVMValueRef *results = split_value(w, repeat_in_lane(w, &reader, instruction, lane));
        for (unsigned part = 0; part < part_count(type); part++)
            parts[part] = LLVMBuildInsertElement(w->builder, parts[part], results[part], lane, "");
    }
    return parts;
}
