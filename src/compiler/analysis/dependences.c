#include "compiler/analysis/dependences.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

/* Pairs of them are compared. */
enum { MAX_ACCESSES = 256 };

/* An address as `object + offset + indices`. */
struct place {
    LLVMValueRef access;
    LLVMValueRef object;
    int64_t offset;
    int64_t bytes;
    LIST(struct address_term) indices;
};

/* False if a constant is too large to reckon with. */
static bool find_place(const struct pass *pass, LLVMValueRef access, struct place *place)
{
    *place = (struct place){access, accessed_pointer(access), 0,
                            (int64_t)LLVMStoreSizeOfType(pass->layout, accessed_type(access))};
    for (; LLVMIsAGetElementPtrInst(place->object); place->object = LLVMGetOperand(place->object, 0)) {
        for (unsigned i = 1; i < input_count(place->object); i++) {
            struct address_term term = address_term(pass, place->object, i);
            if (term.scale != (int32_t)term.scale)
                return false;
            if (term.index)
                LIST_PUSH(pass->arena, place->indices, term);
            else
                place->offset += term.scale;
        }
    }
    return true;
}

static bool have_same_indices(const struct place *a, const struct place *b)
{
    for (size_t i = 0; i < a->indices.count && a->indices.count == b->indices.count; i++)
        if (a->indices.items[i].index != b->indices.items[i].index ||
            a->indices.items[i].scale != b->indices.items[i].scale)
            return false;
    return a->indices.count == b->indices.count;
}

static bool is_by_itself(LLVMValueRef object)
{
    int index = parameter_index(object);
    if (index < 0)
        return LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object);
    return has_attribute(LLVMGetParamParent(object), (unsigned)index + 1, "noalias");
}

static bool stays_in_iteration(const struct shapes *shapes, const struct place *store, const struct place *other)
{
    if (store->object != other->object)
        return is_by_itself(store->object) || is_by_itself(other->object);
    struct shape address = shape_of(shapes, accessed_pointer(store->access));
    if (!have_same_indices(store, other) || address.kind != SHAPE_STRIDED || address.stride != (int32_t)address.stride)
        return false;
    /* The vectors run in order, so only iterations that share one can be put out of order. */
    for (int64_t apart = 1 - (int64_t)shapes->request.width; apart < shapes->request.width; apart++) {
        int64_t offset = other->offset + apart * address.stride;
        if (apart && offset < store->offset + store->bytes && store->offset < offset + other->bytes)
            return false;
    }
    return true;
}

bool are_iterations_independent(const struct shapes *shapes, LLVMValueRef body)
{
    LIST(struct place) places = {0};
    FOR_FUNCTION_INSTRUCTIONS (instruction, body) {
        if (!accessed_pointer(instruction))
            continue;
        struct place place;
        if (places.count == MAX_ACCESSES || !find_place(shapes->pass, instruction, &place) ||
            !(LLVMIsAArgument(place.object) || is_by_itself(place.object)))
            return false;
        LIST_PUSH(shapes->pass->arena, places, place);
    }
    for (size_t i = 0; i < places.count; i++)
        for (size_t j = 0; LLVMIsAStoreInst(places.items[i].access) && j < places.count; j++)
            if (!stays_in_iteration(shapes, &places.items[i], &places.items[j]))
                return false;
    return true;
}
