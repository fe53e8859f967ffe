/*
 * Keep masks in whole lanes from block to block.
 *
 * Before AVX-512 a vector of i1 has no register of its own. Within a block the back end keeps the result of a compare
 * as it comes, but between blocks it packs it into 16 or 32 bytes, and must unpack it for each use.
 *
 *     m = icmp ...; (other block) select m   =>   s = sext m; (other block) select (icmp slt s, 0)
 *
 * Needs:  optimized IR. InstCombine would undo this.
 * Leaves: no vector of i1 in a phi or used outside its block.
 */
#include "compiler/support/emit.h"
#include "compiler/support/inspect.h"
#include "compiler/support/walk.h"
#include "compiler/vectorize/vectorize.h"

struct masks {
    struct pass *pass;
    unsigned lane_bits;
    struct map widened;
};

static bool is_mask(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return is_kind(type, LLVMVectorTypeKind) &&
           LLVMGetElementType(type) == LLVMInt1TypeInContext(LLVMGetTypeContext(type));
}

/* Masks are as wide as most of the data that they come from and choose between. */
static unsigned usual_lane_bits(struct pass *pass, LLVMValueRef function)
{
    int vote = 0;
    FOR_FUNCTION_INSTRUCTIONS (instruction, function) {
        bool compares = LLVMIsACmpInst(instruction) && is_mask(instruction);
        bool chooses =
            LLVMIsASelectInst(instruction) && is_mask(LLVMGetOperand(instruction, 0)) && !is_mask(instruction);
        if (compares || chooses)
            vote += element_bits(pass, LLVMTypeOf(LLVMGetOperand(instruction, 1))) == 64 ? 1 : -1;
    }
    return vote > 0 ? 64 : 32;
}

static LLVMValueRef widened(struct masks *masks, LLVMValueRef mask)
{
    struct pass *pass = masks->pass;
    LLVMValueRef wide = map_get(&masks->widened, mask);
    if (wide)
        return wide;
    LLVMTypeRef type = LLVMVectorType(integer_type(pass, masks->lane_bits), element_count(LLVMTypeOf(mask)));
    if (LLVMIsAInstruction(mask))
        position_before(pass, LLVMIsAPHINode(mask) ? mask : LLVMGetNextInstruction(mask));
    wide = LLVMIsAPHINode(mask) ? LLVMBuildPhi(pass->builder, type, "") : LLVMBuildSExt(pass->builder, mask, type, "");
    map_put(pass->arena, &masks->widened, mask, wide);
    return wide;
}

static void narrow_foreign_inputs(struct masks *masks, LLVMValueRef user, struct map *narrowed)
{
    struct pass *pass = masks->pass;
    for (unsigned i = 0; i < input_count(user); i++) {
        LLVMValueRef mask = LLVMGetOperand(user, i);
        if (!LLVMIsAInstruction(mask) || !is_mask(mask) ||
            (!LLVMIsAPHINode(mask) && LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user)))
            continue;
        LLVMValueRef local = map_get(narrowed, mask);
        if (!local) {
            LLVMValueRef wide = widened(masks, mask);
            position_before(pass, user);
            local = LLVMBuildICmp(pass->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), "");
            map_put(pass->arena, narrowed, mask, local);
        }
        LLVMSetOperand(user, i, local);
    }
}

bool widen_masks(struct pass *pass, LLVMValueRef function)
{
    if (pass->unit.register_bytes >= 64)
        return false;
    struct masks masks = {pass, usual_lane_bits(pass, function)};
    LIST(LLVMValueRef) phis = {0};
    FOR_BLOCKS (block, function) {
        struct map narrowed = {0};
        FOR_INSTRUCTIONS (instruction, block) {
            if (!LLVMIsAPHINode(instruction))
                narrow_foreign_inputs(&masks, instruction, &narrowed);
            else if (is_mask(instruction))
                LIST_PUSH(pass->arena, phis, instruction);
        }
    }
    for (size_t i = 0; i < phis.count; i++) {
        for (unsigned edge = 0; edge < LLVMCountIncoming(phis.items[i]); edge++) {
            LLVMValueRef input = widened(&masks, LLVMGetIncomingValue(phis.items[i], edge));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(phis.items[i], edge);
            LLVMAddIncoming(widened(&masks, phis.items[i]), &input, &from, 1);
        }
    }
    for (size_t i = 0; i < phis.count; i++)
        replace_instruction(phis.items[i], LLVMGetPoison(LLVMTypeOf(phis.items[i])));
    return masks.widened.count != 0;
}
