#include "compiler/transform/elements.h"

#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { MAX_SPLIT_ELEMENTS = 4 };

static LLVMValueRef element_of(const struct pass *pass, LLVMValueRef value, unsigned element)
{
    if (!is_kind(LLVMTypeOf(value), LLVMVectorTypeKind))
        return value;
    return LLVMBuildExtractElement(pass->builder, value, constant_i32(pass, element), "");
}

static LLVMValueRef split_phi(const struct pass *pass, LLVMValueRef phi, unsigned element)
{
    position_before(pass, phi);
    LLVMValueRef scalar = LLVMBuildPhi(pass->builder, element_type(LLVMTypeOf(phi)), "");
    struct map inputs = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        position_before(pass, LLVMGetBasicBlockTerminator(from));
        /* The edges of one switch must bring the same value. */
        if (!map_get(&inputs, from))
            map_put(pass->arena, &inputs, from, element_of(pass, LLVMGetIncomingValue(phi, i), element));
        LLVMAddIncoming(scalar, (LLVMValueRef[]){map_get(&inputs, from)}, &from, 1);
    }
    return scalar;
}

static LLVMValueRef split_operation(const struct pass *pass, LLVMValueRef operation, unsigned element)
{
    position_before(pass, operation);
    LLVMValueRef inputs[MAX_INTRINSIC_INPUTS];
    for (unsigned i = 0; i < input_count(operation); i++)
        inputs[i] = element_of(pass, LLVMGetOperand(operation, i), element);
    return emit_elementwise(pass, operation, inputs, element_type(LLVMTypeOf(operation)));
}

static void split(const struct pass *pass, LLVMValueRef instruction)
{
    LLVMValueRef scalars[MAX_SPLIT_ELEMENTS];
    unsigned count = element_count(LLVMTypeOf(instruction));
    for (unsigned i = 0; i < count; i++)
        scalars[i] =
            LLVMIsAPHINode(instruction) ? split_phi(pass, instruction, i) : split_operation(pass, instruction, i);
    if (LLVMIsAPHINode(instruction))
        position_at_start(pass, LLVMGetInstructionParent(instruction));
    LLVMValueRef whole = LLVMGetPoison(LLVMTypeOf(instruction));
    for (unsigned i = 0; i < count; i++)
        whole = LLVMBuildInsertElement(pass->builder, whole, scalars[i], constant_i32(pass, i), "");
    replace_instruction(instruction, whole);
}

static bool can_split(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return is_kind(type, LLVMVectorTypeKind) && element_count(type) <= MAX_SPLIT_ELEMENTS &&
           (LLVMIsAPHINode(instruction) || LLVMIsABinaryOperator(instruction) || LLVMIsASelectInst(instruction) ||
            calls(instruction, "llvm.fma."));
}

bool split_carried_vectors(const struct pass *pass, const struct flow *flow, const struct block *header)
{
    struct map carried = {0};
    LIST(LLVMValueRef) instructions = {0};
    FOR_FLOW_BLOCKS (block, flow) {
        if (block->loop != header)
            continue;
        FOR_INSTRUCTIONS (instruction, block->ir) {
            bool is_carried = block == header && LLVMIsAPHINode(instruction) && can_split(instruction);
            for (unsigned i = 0; i < input_count(instruction); i++)
                is_carried |= map_get(&carried, LLVMGetOperand(instruction, i)) != NULL;
            if (is_carried)
                map_put(pass->arena, &carried, instruction, instruction);
            if (is_carried && can_split(instruction))
                LIST_PUSH(pass->arena, instructions, instruction);
        }
    }
    FOR_PHIS (phi, header->loop_exit->ir)
        if (map_get(&carried, LLVMGetIncomingValue(phi, 0)) && can_split(phi))
            LIST_PUSH(pass->arena, instructions, phi);
    for (size_t i = 0; i < instructions.count; i++)
        split(pass, instructions.items[i]);
    return instructions.count;
}

static bool is_coordinate_step(const struct pass *pass, LLVMValueRef instruction)
{
    static const char *const extrema[] = {"llvm.smin.", "llvm.smax.", "llvm.umin.", "llvm.umax."};
    bool is_step = LLVMIsAPHINode(instruction) || LLVMIsABinaryOperator(instruction) || LLVMIsASelectInst(instruction);
    for (size_t i = 0; i < ARRAY_LEN(extrema); i++)
        is_step |= calls(instruction, extrema[i]);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return is_step && element_type(type) == integer_type(pass, 32) && element_count(type) == 2;
}

/* An `int2` that is put together from scalars is as a rule a position, whose elements have shapes of their own. */
static bool split_coordinates(const struct item *item)
{
    if (!strategy_restructures(item->strategy))
        return false;
    struct pass *pass = item->pass;
    struct map assembled = {0};
    LIST(LLVMValueRef) work = {0};
    LIST(LLVMValueRef) steps = {0};
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function)
        if (LLVMIsAInsertElementInst(instruction) && element_count(LLVMTypeOf(instruction)) == 2)
            LIST_PUSH(pass->arena, work, instruction);
    while (work.count) {
        LLVMValueRef value = work.items[--work.count];
        FOR_USES (use, value) {
            LLVMValueRef user = LLVMGetUser(use);
            if (map_get(&assembled, user) || !(is_coordinate_step(pass, user) || LLVMIsAShuffleVectorInst(user)))
                continue;
            map_put(pass->arena, &assembled, user, user);
            LIST_PUSH(pass->arena, work, user);
            if (!LLVMIsAShuffleVectorInst(user))
                LIST_PUSH(pass->arena, steps, user);
        }
    }
    for (size_t i = 0; i < steps.count; i++)
        split(pass, steps.items[i]);
    if (steps.count)
        pass_run_llvm(pass, item->function, "instsimplify,early-cse,loop-mssa(licm),dce");
    return steps.count;
}

NAMED_PASS(split_coordinates, .on_item = split_coordinates);
