#include "compiler/analysis/affine.h"

#include "compiler/analysis/range.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

static void add_term(struct linear *linear, LLVMValueRef input, uint64_t scale)
{
    int64_t constant;
    if (is_constant_integer(input, &constant))
        linear->constant = (int64_t)((uint64_t)linear->constant + (uint64_t)constant * scale);
    else
        linear->terms[linear->count++] = (struct linear_term){input, (int64_t)scale};
}

static bool add_address(const struct pass *pass, LLVMValueRef gep, struct linear *linear)
{
    add_term(linear, LLVMGetOperand(gep, 0), 1);
    for (unsigned i = 1; i < input_count(gep); i++) {
        struct address_term term = address_term(pass, gep, i);
        if (!term.index)
            linear->constant = (int64_t)((uint64_t)linear->constant + (uint64_t)term.scale);
        else if (linear->count == MAX_LINEAR_TERMS)
            return false;
        else
            add_term(linear, term.index, (uint64_t)term.scale);
    }
    return true;
}

static bool add_product(const struct pass *pass, LLVMValueRef value, struct linear *linear)
{
    int64_t constant;
    unsigned variable = opcode_of(value) == LLVMMul && LLVMIsAConstantInt(LLVMGetOperand(value, 0)) ? 1 : 0;
    if (!is_constant_integer(LLVMGetOperand(value, 1 - variable), &constant))
        return false;
    if (opcode_of(value) == LLVMShl && (uint64_t)constant >= element_bits(pass, LLVMTypeOf(value)))
        return false;
    add_term(linear, LLVMGetOperand(value, variable),
             opcode_of(value) == LLVMShl ? UINT64_C(1) << constant : (uint64_t)constant);
    return true;
}

bool linear_of(const struct pass *pass, LLVMValueRef value, struct linear *linear)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    *linear = (struct linear){0};
    if (!is_kind(type, LLVMPointerTypeKind) && !(is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) <= 64))
        return false;
    LLVMOpcode opcode = opcode_of(value);
    int64_t constant;
    switch (opcode) {
    case LLVMOr:
    case LLVMAdd:
    case LLVMSub:
        add_term(linear, LLVMGetOperand(value, 0), 1);
        add_term(linear, LLVMGetOperand(value, 1), opcode == LLVMSub ? UINT64_MAX : 1);
        return opcode != LLVMOr || LLVMGetIsDisjoint(value);
    case LLVMXor:
        *linear = (struct linear){-1};
        add_term(linear, LLVMGetOperand(value, 0), UINT64_MAX);
        return is_constant_integer(LLVMGetOperand(value, 1), &constant) && constant == -1;
    case LLVMMul:
    case LLVMShl: return add_product(pass, value, linear);
    case LLVMGetElementPtr: return add_address(pass, value, linear);
    case LLVMIntToPtr:
    case LLVMPtrToInt:
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMPHI:
        add_term(linear, LLVMGetOperand(value, 0), 1);
        return input_count(value) == 1 &&
               element_bits(pass, LLVMTypeOf(LLVMGetOperand(value, 0))) >= element_bits(pass, type);
    default: return false;
    }
}

const struct affine *affine_of(const struct map *affines, LLVMValueRef value)
{
    static const struct affine none;
    const struct affine *affine = map_get(affines, value);
    return affine ? affine : &none;
}

static bool is_sum(const struct shapes *shapes, LLVMValueRef instruction, struct linear *linear)
{
    if (LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction)) {
        LLVMValueRef input = LLVMGetOperand(instruction, 0);
        *linear = (struct linear){.count = 1, .terms = {{input, 1}}};
        return is_bounded(shapes, instruction) && is_bounded(shapes, input) && range_of(shapes, input).min >= 0;
    }
    if (!linear_of(shapes->pass, instruction, linear))
        return false;
    unsigned bits = element_bits(shapes->pass, LLVMTypeOf(instruction));
    for (unsigned i = 0; i < linear->count; i++)
        if (element_bits(shapes->pass, LLVMTypeOf(linear->terms[i].input)) < bits)
            return false;
    return true;
}

static unsigned ids_in(const struct affine *affine)
{
    unsigned ids = affine->tangled;
    for (int id = 0; id < AFFINE_ID_COUNT; id++)
        if (affine->slopes[id])
            ids |= 1U << id;
    return ids;
}

static struct affine instruction_affine(const struct shapes *shapes, const struct map *affines,
                                        LLVMValueRef instruction)
{
    struct linear linear;
    struct affine result = {.is_sum = is_sum(shapes, instruction, &linear)};
    if (!result.is_sum) {
        for (unsigned i = 0; i < input_count(instruction); i++)
            result.tangled |= ids_in(affine_of(affines, LLVMGetOperand(instruction, i)));
        return result;
    }
    unsigned unused_bits = 64 - element_bits(shapes->pass, LLVMTypeOf(instruction));
    for (const struct linear_term *term = linear.terms; term < linear.terms + linear.count; term++) {
        const struct affine *input = affine_of(affines, term->input);
        result.tangled |= input->tangled;
        for (int id = 0; id < AFFINE_ID_COUNT; id++) {
            uint64_t slope = (uint64_t)result.slopes[id] + (uint64_t)input->slopes[id] * (uint64_t)term->scale;
            result.slopes[id] = (int64_t)(slope << unused_bits) >> unused_bits;
        }
    }
    return result;
}

static void note_affine(struct arena *arena, struct map *affines, LLVMValueRef value, struct affine affine)
{
    if (!ids_in(&affine) && !affine.is_sum)
        return;
    struct affine *kept = ARENA_NEW(arena, struct affine, 1);
    *kept = affine;
    map_put(arena, affines, value, kept);
}

struct map affine_analyze(const struct shapes *shapes, LLVMValueRef function)
{
    static const enum item_parameter triples[] = {ITEM_GLOBAL_ID, ITEM_GROUP_ID, ITEM_LOCAL_ID, ITEM_LINEAR_ID};
    struct arena *arena = shapes->pass->arena;
    struct map affines = {0};
    for (int id = 0; id < AFFINE_ID_COUNT; id++) {
        struct affine affine = {0};
        affine.slopes[id] = 1;
        note_affine(arena, &affines, item_parameter(function, triples[id / 3] + id % 3), affine);
    }
    FOR_FLOW_BLOCKS (block, shapes->flow)
        FOR_INSTRUCTIONS (instruction, block->ir)
            note_affine(arena, &affines, instruction, instruction_affine(shapes, &affines, instruction));
    return affines;
}

LLVMValueRef without_constant_offset(const struct pass *pass, LLVMValueRef pointer, int64_t *offset)
{
    *offset = 0;
    for (struct linear step; LLVMIsAGetElementPtrInst(pointer) && linear_of(pass, pointer, &step) && step.count == 1 &&
                             step.constant == (int32_t)step.constant;) {
        *offset += step.constant;
        pointer = step.terms[0].input;
    }
    return pointer;
}
