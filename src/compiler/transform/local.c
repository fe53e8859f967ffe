/*
 * Give `local` variables their places in the scratch area, and answer questions about address spaces.
 *
 * Needs:  the work-item function with everything inlined.
 * Leaves: no use of a global in LOCAL_MEMORY_SECTION. Atomics on memory that only this thread sees have the
 *         single-thread scope, so that they can lose their lock once they are done lane by lane.
 */
#include <stddef.h>

#include "abi/kernel.h"
#include "bridge/ir.h"
#include "bridge/variables.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { GROUP_SLOT_BYTES = 256 };

static LLVMValueRef take_local(const struct item *item, uint64_t size, uint64_t alignment)
{
    position_at_start(item->pass, LLVMGetEntryBasicBlock(item->function));
    LLVMSetCurrentDebugLocation2(item->pass->builder, NULL);
    if (size >= item->pass->unit.cache_line_bytes && alignment < item->pass->unit.cache_line_bytes)
        alignment = item->pass->unit.cache_line_bytes;
    return emit_offset(item->pass, item_parameter(item->function, ITEM_LOCAL_VARIABLES),
                       (int64_t)item_take(item, ITEM_LOCAL_VARIABLES, size, alignment));
}

static void place_variable(const struct item *item, LLVMValueRef variable)
{
    bridge_expand_constant_users(variable);
    uint64_t size = LLVMABISizeOfType(item->pass->layout, LLVMGlobalGetValueType(variable));
    LLVMValueRef place = NULL;
    LLVMDbgRecordRef declaration = NULL;
    FOR_USES (use, variable) {
        LLVMValueRef user = LLVMIsAInstruction(LLVMGetUser(use));
        if (!user || LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) != item->function)
            continue;
        if (!place)
            place = take_local(item, size, LLVMPreferredAlignmentOfGlobal(item->pass->layout, variable));
        if (!declaration && item->pass->is_debugged)
            declaration = bridge_declare_as_local(variable, user);
        for (unsigned i = 0; i < input_count(user); i++)
            if (LLVMGetOperandUse(user, i) == use)
                LLVMSetOperand(user, i, place);
    }
    if (declaration)
        LIST_PUSH(item->pass->arena, item->pass->moved_variables,
                  (struct moved_variable){declaration, ITEM_LOCAL_VARIABLES,
                                          item_area(item, ITEM_LOCAL_VARIABLES).size - size});
}

/* Vectors can make a volatile access to owned memory, and a loop that polls it is still seen to wait. */
static void weaken_to_volatile(LLVMValueRef access)
{
    LLVMSetAtomicSingleThread(access, false);
    LLVMSetOrdering(access, LLVMAtomicOrderingNotAtomic);
    LLVMSetVolatile(access, true);
}

static bool place_local(const struct item *item)
{
    FOR_GLOBALS (variable, item->pass->module)
        if (is_local_variable(variable))
            place_variable(item, variable);
    bool changed = false;
    LLVMValueRef slot = NULL;
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function) {
        if (calls_primitive(instruction, "group_slot")) {
            slot = slot ? slot : take_local(item, GROUP_SLOT_BYTES, KERNEL_MEMORY_ALIGNMENT);
            replace_instruction(instruction, slot);
        }
    }
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function) {
        LLVMValueRef pointer = accessed_pointer(instruction);
        if (!pointer || is_plain_access(instruction))
            continue;
        bool is_owned = is_owned_memory(pointer);
        if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
            LLVMSetAtomicSingleThread(instruction, is_owned);
        else if (is_owned)
            weaken_to_volatile(instruction);
        changed |= is_owned;
    }
    return changed || item_area(item, ITEM_LOCAL_VARIABLES).size;
}

static LLVMValueRef lies_in(const struct item *item, LLVMValueRef pointer, enum item_parameter start, LLVMValueRef size)
{
    const struct pass *pass = item->pass;
    LLVMValueRef address = LLVMBuildPtrToInt(pass->builder, pointer, LLVMTypeOf(size), "");
    LLVMValueRef first = LLVMBuildPtrToInt(pass->builder, item_parameter(item->function, start), LLVMTypeOf(size), "");
    /* A pointer just past an object still belongs to its space. */
    return LLVMBuildICmp(pass->builder, LLVMIntULE, LLVMBuildSub(pass->builder, address, first, ""), size, "");
}

static LLVMValueRef is_local(const struct item *item, LLVMValueRef pointer)
{
    const struct pass *pass = item->pass;
    LLVMValueRef field = emit_offset(pass, item_parameter(item->function, ITEM_LAUNCH),
                                     offsetof(struct kernel_launch, local_argument_bytes));
    LLVMValueRef bytes = emit_load(pass, integer_type(pass, 64), field, sizeof(uint64_t));
    LLVMValueRef in_arguments = LLVMBuildAnd(pass->builder, LLVMBuildIsNotNull(pass->builder, bytes, ""),
                                             lies_in(item, pointer, ITEM_LOCAL_ARGUMENTS, bytes), "");
    return LLVMBuildOr(pass->builder, in_arguments,
                       lies_in(item, pointer, ITEM_LOCAL_VARIABLES,
                               constant_i64(pass, (int64_t)item_area(item, ITEM_LOCAL_VARIABLES).size)),
                       "");
}

static bool answer_space_queries(const struct item *item)
{
    const struct pass *pass = item->pass;
    bool changed = false;
    FOR_FUNCTION_INSTRUCTIONS (call, item->function) {
        bool asks_local = calls_primitive(call, "is_local");
        if (!asks_local && !calls_primitive(call, "is_private"))
            continue;
        changed = true;
        LLVMPositionBuilderBefore(pass->builder, call);
        LLVMValueRef pointer = LLVMGetOperand(call, 0);
        replace_instruction(call, asks_local ? is_local(item, pointer)
                                             : lies_in(item, pointer, ITEM_RECORD,
                                                       constant_i64(pass, (int64_t)item_area(item, ITEM_RECORD).size)));
    }
    return changed;
}

NAMED_PASS(place_local, .on_item = place_local);
NAMED_PASS(answer_space_queries, .on_item = answer_space_queries);
