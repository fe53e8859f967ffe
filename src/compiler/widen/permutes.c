#include "compiler/widen/permutes.h"

#include "abi/kernel.h"
#include "compiler/widen/forms.h"
#include "compiler/widen/vectors.h"

enum { WORD_BYTES = 4 };

LLVMValueRef emit_starts_aligned(const struct widener *w, const struct access_plan *plan)
{
    LLVMValueRef id = scalar_of(w, plan->id);
    return LLVMBuildIsNull(w->builder, LLVMBuildAnd(w->builder, id, constant_of(LLVMTypeOf(id), w->width - 1), ""), "");
}

/* Where the partners of the register that starts at a lane lie. */
static LLVMValueRef stretch(const struct widener *w, const struct access_plan *plan, LLVMValueRef pointer,
                            unsigned first_lane)
{
    LLVMTypeRef type = LLVMTypeOf(plan->id);
    LLVMValueRef id = LLVMBuildAdd(w->builder, scalar_of(w, plan->id), constant_of(type, first_lane), "");
    LLVMValueRef far = LLVMBuildAnd(w->builder, scalar_of(w, plan->distance),
                                    constant_of(type, -(int64_t)w->pass->unit.permute.lanes), "");
    LLVMValueRef index = LLVMBuildIntCast2(w->builder, LLVMBuildXor(w->builder, id, far, ""), integer_type(w->pass, 64),
                                           !LLVMIsAZExtInst(LLVMGetOperand(pointer, 1)), "");
    return emit_indexed(w->pass, scalar_of(w, LLVMGetOperand(pointer, 0)), index, WORD_BYTES);
}

/* It undoes itself. */
static LLVMValueRef exchange(const struct widener *w, const struct access_plan *plan, LLVMValueRef piece)
{
    const struct intrinsic *permute = &w->pass->unit.permute;
    LLVMTypeRef word = integer_type(w->pass, 32);
    LLVMValueRef distance = splat(w, LLVMBuildIntCast2(w->builder, scalar_of(w, plan->distance), word, false, ""));
    LLVMValueRef order =
        slice(w->pass, LLVMBuildXor(w->builder, lane_steps(w, word, 1), distance, ""), 0, 1, permute->lanes);
    LLVMValueRef arguments[] = {LLVMBuildBitCast(w->builder, piece, LLVMTypeOf(order), ""), order};
    return LLVMBuildBitCast(w->builder, emit_intrinsic(w->pass, permute->name, LLVMTypeOf(order), arguments, 2),
                            LLVMTypeOf(piece), "");
}

LLVMValueRef load_permuted(const struct widener *w, const struct access_plan *plan, LLVMValueRef pointer)
{
    unsigned lanes = w->pass->unit.permute.lanes;
    LLVMValueRef pieces[KERNEL_MAX_WIDTH];
    for (unsigned i = 0; i < w->width / lanes; i++)
        pieces[i] = exchange(
            w, plan, emit_load(w->pass, LLVMVectorType(plan->word, lanes), stretch(w, plan, pointer, i * lanes), 1));
    return concatenate(w->pass, pieces, w->width / lanes);
}

void store_permuted(const struct widener *w, const struct access_plan *plan, LLVMValueRef pointer, LLVMValueRef words)
{
    unsigned lanes = w->pass->unit.permute.lanes;
    LLVMValueRef mask =
        w->mask ? LLVMBuildSExt(w->builder, w->mask, wide_type(w, integer_type(w->pass, 32)), "") : NULL;
    for (unsigned lane = 0; lane < w->width; lane += lanes) {
        LLVMValueRef place = stretch(w, plan, pointer, lane);
        LLVMValueRef piece = exchange(w, plan, slice(w->pass, words, (int)lane, 1, lanes));
        /* What is there has often just been stored, and would come late if it were exchanged to meet the mask. */
        if (mask) {
            LLVMValueRef active = exchange(w, plan, slice(w->pass, mask, (int)lane, 1, lanes));
            active = LLVMBuildICmp(w->builder, LLVMIntSLT, active, LLVMConstNull(LLVMTypeOf(active)), "");
            piece = LLVMBuildSelect(w->builder, active, piece, emit_load(w->pass, LLVMTypeOf(piece), place, 1), "");
        }
        emit_store(w->pass, piece, place, 1);
    }
}
