#include "compiler/widen/atomics.h"

#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/widen/collectives.h"
#include "compiler/widen/forms.h"
#include "compiler/widen/per_lane.h"
#include "compiler/widen/vectors.h"

struct combination {
    LLVMAtomicRMWBinOp atomic;
    const char *operation;
    enum { ZEROS, ONES, SIGNED_MAX, SIGNED_MIN } identity;
};

/* Floating-point sums are left out: their result would depend on the width. */
static const struct combination combinations[] = {
    {LLVMAtomicRMWBinOpAdd, "add", ZEROS},      {LLVMAtomicRMWBinOpSub, "add", ZEROS},
    {LLVMAtomicRMWBinOpAnd, "and", ONES},       {LLVMAtomicRMWBinOpOr, "or", ZEROS},
    {LLVMAtomicRMWBinOpXor, "xor", ZEROS},      {LLVMAtomicRMWBinOpMin, "min", SIGNED_MAX},
    {LLVMAtomicRMWBinOpMax, "max", SIGNED_MIN}, {LLVMAtomicRMWBinOpUMin, "umin", ONES},
    {LLVMAtomicRMWBinOpUMax, "umax", ZEROS},
};

static LLVMValueRef identity_of(const struct combination *combination, LLVMTypeRef type)
{
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(type) - 1);
    const uint64_t values[] = {[ZEROS] = 0, [ONES] = UINT64_MAX, [SIGNED_MAX] = sign - 1, [SIGNED_MIN] = sign};
    return constant_of(type, (int64_t)values[combination->identity]);
}

static LLVMValueRef *combine(const struct widener *w, LLVMValueRef atomic, const struct combination *combination)
{
    const char *operation = combination->operation;
    LLVMValueRef identity = splat(w, identity_of(combination, LLVMTypeOf(atomic)));
    LLVMValueRef values = vector_of(w, LLVMGetOperand(atomic, 1));
    LLVMValueRef totals = reduce_lanes(w, operation, values, identity, w->width);
    LLVMValueRef inputs[] = {scalar_of(w, LLVMGetOperand(atomic, 0)),
                             LLVMBuildExtractElement(w->builder, totals, constant_i32(w->pass, 0), "")};
    LLVMValueRef old = splat(w, emit_copy(w->pass, atomic, inputs));
    LLVMValueRef earlier = prescan_lanes(w, operation, values, identity);
    LLVMValueRef *parts = new_parts(w, LLVMTypeOf(atomic));
    parts[0] = combination->atomic == LLVMAtomicRMWBinOpSub ? LLVMBuildSub(w->builder, old, earlier, "")
                                                            : combine_lanes(w, operation, old, earlier);
    return parts;
}

/* An update of owned memory takes no lock, and so costs less than the loop that finds the active lanes. */
static LLVMValueRef *unroll_if_all_are_active(const struct widener *w, LLVMValueRef atomic)
{
    const struct widener unmasked = under_mask(w, NULL);
    struct fork fork = fork_begin(w, all_lanes(w, w->mask));
    LLVMValueRef *parts = unroll_over_lanes(&unmasked, atomic);
    fork_otherwise(w, &fork);
    const LLVMValueRef *looped = loop_over_lanes(w, atomic);
    fork_end(w, &fork, parts, looped, LLVMGetFirstUse(atomic) ? 1 : 0);
    return parts;
}

LLVMValueRef *widen_atomic(const struct widener *w, LLVMValueRef atomic)
{
    if (LLVMIsAAtomicRMWInst(atomic) && is_uniform(w->shapes, accessed_pointer(atomic)))
        for (size_t i = 0; i < ARRAY_LEN(combinations); i++)
            if (combinations[i].atomic == LLVMGetAtomicRMWBinOp(atomic))
                return combine(w, atomic, &combinations[i]);
    pass_remark(w->pass, atomic,
                "atomic operation done lane by lane: only integer updates of one address can be combined");
    if (w->mask && w->is_hot && LLVMIsAAtomicRMWInst(atomic) && is_owned_memory(accessed_pointer(atomic)))
        return unroll_if_all_are_active(w, atomic);
    return !w->mask && w->is_hot ? unroll_over_lanes(w, atomic) : loop_over_lanes(w, atomic);
}
