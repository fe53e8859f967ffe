/*
 * Fit each access to the memory that it really meets.
 *
 * Needs:  for relax_owned, the widened regions; for relax_accesses, optimized functions.
 * Leaves: no lock on memory that one thread owns, and no access that faults on a buffer that the host allocated with
 *         less than OpenCL's alignment.
 */
#include <string.h>

#include "bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/widen/memory.h"

/* The back end makes a masked store of a load, a blend and a store, even where that is several times slower. */
static bool keep_blend(const struct pass *pass, LLVMValueRef store)
{
    LLVMValueRef blend = LLVMIsASelectInst(LLVMGetOperand(store, 0));
    for (unsigned side = 1; blend && side <= 2 && element_count(LLVMTypeOf(blend)) > 1; side++) {
        LLVMValueRef old = LLVMIsALoadInst(LLVMGetOperand(blend, side));
        if (old && accessed_pointer(old) == accessed_pointer(store)) {
            LLVMPositionBuilderBefore(pass->builder, blend);
            LLVMSetOperand(blend, side, LLVMBuildFreeze(pass->builder, old, ""));
            return true;
        }
    }
    return false;
}

static bool is_on_stack(LLVMValueRef pointer)
{
    return LLVMIsAAllocaInst(bridge_underlying_object(pointer));
}

static bool relax_block_move(LLVMValueRef call)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    bool changed = false;
    for (unsigned i = 0; i < (LLVMIsAMemSetInst(call) ? 1 : 2); i++) {
        if (LLVMGetCallSiteEnumAttribute(call, i + 1, kind) && !is_on_stack(LLVMGetOperand(call, i))) {
            LLVMRemoveCallSiteEnumAttribute(call, i + 1, kind);
            changed = true;
        }
    }
    return changed;
}

static bool relax_move(const struct pass *pass, LLVMValueRef access)
{
    bool is_overaligned = LLVMGetAlignment(access) > sizeof(uint64_t) && !is_on_stack(accessed_pointer(access)) &&
                          !is_streaming_store(access);
    if (is_overaligned)
        LLVMSetAlignment(access, sizeof(uint64_t));
    bool may_become_masked =
        LLVMIsAStoreInst(access) && pass->unit.min_masked_bytes && !unit_has(&pass->unit, TARGET_FAST_MASKED_STORE);
    return (may_become_masked && keep_blend(pass, access)) || is_overaligned;
}

static bool relax_accesses(struct pass *pass, LLVMValueRef function)
{
    bool changed = false;
    FOR_FUNCTION_INSTRUCTIONS (instruction, function) {
        if ((LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
            LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic) {
            changed |= relax_move(pass, instruction);
        } else if (LLVMIsAMemIntrinsic(instruction)) {
            changed |= relax_block_move(instruction);
        }
    }
    return changed;
}

/* A private variable stays volatile, since that may be how a kernel asks for a rounding or a delay. */
static bool is_local(LLVMValueRef access)
{
    LLVMValueRef pointer = accessed_pointer(access);
    return is_owned_memory(pointer) && item_parameter_of(bridge_underlying_object(pointer)) != ITEM_RECORD;
}

/* The order of the lanes is in the code by now. A loop around a compare-and-swap then folds into a load and a store. */
static bool relax_owned(const struct item *item)
{
    bool changed = false;
    for (unsigned number = 0; find_region(item->pass, number); number++) {
        FOR_FUNCTION_INSTRUCTIONS (instruction, find_region(item->pass, number)) {
            if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) {
                /* place_local has set the scopes. */
                if (!LLVMIsAtomicSingleThread(instruction))
                    continue;
                bridge_lower_atomic(instruction);
                changed = true;
            } else if (accessed_pointer(instruction) && LLVMGetVolatile(instruction) && is_local(instruction)) {
                LLVMSetVolatile(instruction, false);
                changed = true;
            }
        }
    }
    return changed;
}

NAMED_PASS(relax_owned, .on_item = relax_owned);
NAMED_PASS(relax_accesses, .on_function = relax_accesses);
