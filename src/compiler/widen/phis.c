#include "compiler/widen/phis.h"

#include "compiler/analysis/operations.h"
#include "compiler/ir/walk.h"
#include "compiler/widen/forms.h"
#include "compiler/widen/packed.h"
#include "compiler/widen/vectors.h"

struct phi_slots {
    LLVMValueRef scalar;
    LLVMValueRef guard;
    LLVMValueRef *parts;
    unsigned count;
    /* Then there is one part. */
    bool is_packed;
};

static struct phi_slots *slots_of(const struct widener *w, LLVMValueRef phi)
{
    struct phi_slots *slots = map_get(&w->function->phis, phi);
    if (slots)
        return slots;
    slots = ARENA_NEW(w->pass->arena, struct phi_slots, 1);
    map_put(w->pass->arena, &w->function->phis, phi, slots);
    struct shape shape = shape_of(w->shapes, phi);
    LLVMTypeRef type = LLVMTypeOf(phi);
    if (shape.kind != SHAPE_VARYING)
        slots->scalar = emit_slot(w->pass, type);
    if (shape.has_guard)
        slots->guard = emit_slot(w->pass, integer_type(w->pass, 1));
    slots->is_packed = shape.kind == SHAPE_VARYING && is_packed_type(w->pass, w->width, type);
    slots->count = slots->is_packed ? 1 : shape.kind >= SHAPE_LIKELY ? part_count(type) : 0;
    slots->parts = new_parts(w, type);
    for (unsigned i = 0; i < slots->count; i++)
        slots->parts[i] =
            emit_slot(w->pass, slots->is_packed ? packed_type(w, type) : wide_type(w, part_type(type, i)));
    return slots;
}

static void clear_slot(const struct widener *w, LLVMValueRef slot)
{
    if (slot)
        LLVMBuildStore(w->builder, LLVMGetPoison(LLVMGetAllocatedType(slot)), slot);
}

/* Without this, an enclosing loop would carry the old values around. */
void clear_phis(const struct widener *w, const struct block *block)
{
    FOR_PHIS (phi, block->ir) {
        const struct phi_slots *slots = slots_of(w, phi);
        clear_slot(w, slots->scalar);
        clear_slot(w, slots->guard);
        for (unsigned i = 0; i < slots->count; i++)
            clear_slot(w, slots->parts[i]);
    }
}

static void assign_slot(const struct widener *w, LLVMValueRef slot, LLVMValueRef value, LLVMValueRef mask)
{
    LLVMBuildStore(w->builder,
                   mask ? LLVMBuildSelect(w->builder, mask, value, emit_read_slot(w->pass, slot), "") : value, slot);
}

/* For every active lane: one that takes another edge either never comes to this block or is assigned again later. */
void assign_phis(const struct widener *w, const struct block *from, const struct block *to)
{
    bool blends = w->mask && !convergence_of(w->shapes, to).on_arrival;
    FOR_PHIS (phi, to->ir) {
        LLVMValueRef value = incoming_from(phi, from->ir);
        if (LLVMIsUndef(value) && blends)
            continue;
        const struct phi_slots *slots = slots_of(w, phi);
        if (slots->scalar)
            LLVMBuildStore(w->builder, scalar_of(w, value), slots->scalar);
        if (slots->guard) {
            LLVMValueRef guard = guard_of(w, value);
            LLVMBuildStore(w->builder, guard ? guard : constant_of(integer_type(w->pass, 1), 1), slots->guard);
        }
        if (slots->is_packed) {
            LLVMValueRef mask = blends ? spread_lanes(w, w->mask, element_count(LLVMTypeOf(phi))) : NULL;
            assign_slot(w, slots->parts[0], packed_of(w, value), mask);
            continue;
        }
        const LLVMValueRef *parts = slots->count ? parts_of(w, value) : NULL;
        for (unsigned i = 0; i < slots->count; i++)
            assign_slot(w, slots->parts[i], parts[i], blends ? w->mask : NULL);
    }
}

void read_phi(const struct widener *w, LLVMValueRef phi)
{
    const struct phi_slots *slots = slots_of(w, phi);
    struct form form = {.parts = new_parts(w, LLVMTypeOf(phi))};
    form.base = slots->scalar ? emit_read_slot(w->pass, slots->scalar) : NULL;
    form.guard = slots->guard ? emit_read_slot(w->pass, slots->guard) : NULL;
    for (unsigned i = 0; i < slots->count; i++)
        form.parts[i] = emit_read_slot(w->pass, slots->parts[i]);
    if (slots->is_packed)
        form = (struct form){FORM_PACKED, .packed = form.parts[0]};
    else if (slots->scalar)
        form.kind = slots->count ? FORM_BASE_AND_PARTS : FORM_BASE;
    else
        form.kind = FORM_PARTS;
    set_form(w, phi, form);
}
