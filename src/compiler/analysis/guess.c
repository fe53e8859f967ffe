#include "compiler/analysis/guess.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/analysis/affine.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

/* Keeps the arithmetic on guesses far from overflowing. */
enum { MAX_GUESS = 1 << 16 };

#define GUESS_METADATA "weft.guess"

struct guess {
    bool exists;
    int64_t stride;
};

static const struct guess none = {0};

static struct guess steps_by(int64_t stride)
{
    return (struct guess){llabs(stride) <= MAX_GUESS, stride};
}

static struct guess guess_of(const struct shapes *shapes, LLVMValueRef value)
{
    struct shape shape = shape_of(shapes, value);
    if (shape.kind != SHAPE_VARYING)
        return shape.stride == INT64_MIN ? none : steps_by(shape.stride);
    const struct guess *guess = map_get(&shapes->guesses, value);
    return guess ? *guess : none;
}

bool guessed_stride(const struct shapes *shapes, LLVMValueRef value, int64_t *stride)
{
    struct guess guess = guess_of(shapes, value);
    *stride = guess.stride;
    return guess.exists;
}

void record_guess(const struct pass *pass, LLVMValueRef load, int64_t stride)
{
    set_number_mark(pass, load, GUESS_METADATA, stride);
}

static struct guess guess_load(const struct shapes *shapes, LLVMValueRef load)
{
    int64_t recorded;
    if (number_mark(shapes->pass, load, GUESS_METADATA, &recorded))
        return steps_by(recorded);
    struct guess address = guess_of(shapes, accessed_pointer(load));
    return address.exists && !address.stride && is_plain_access(load) ? address : none;
}

static struct guess guess_sum(const struct shapes *shapes, const struct linear *linear)
{
    int64_t stride = 0;
    for (const struct linear_term *term = linear->terms; term < linear->terms + linear->count; term++) {
        struct guess input = guess_of(shapes, term->input);
        if (!input.exists || (input.stride && term->scale != (int32_t)term->scale))
            return none;
        stride += input.stride * term->scale;
    }
    return steps_by(stride);
}

/* An alternative that stands still or runs backwards is taken to be a border case. */
static struct guess guess_choice(const struct shapes *shapes, LLVMValueRef choice, unsigned first)
{
    struct guess usual = none;
    for (unsigned i = first; i < input_count(choice); i++) {
        LLVMValueRef input = LLVMGetOperand(choice, i);
        /* It comes round a loop, and is taken to keep the stride that it went in with. */
        if (shape_of(shapes, input).kind == SHAPE_VARYING && !map_get(&shapes->guesses, input))
            continue;
        struct guess guess = guess_of(shapes, input);
        if (!guess.exists || (usual.stride && guess.stride && llabs(usual.stride) != llabs(guess.stride)))
            return none;
        if (!usual.stride || guess.stride > 0)
            usual = guess;
    }
    return usual;
}

/* A vector that spans more than half of the period would too often hold the place where the value starts again. */
static bool outlasts_vector(const struct shapes *shapes, int64_t period, int64_t stride)
{
    int64_t span = llabs(stride) * shapes->request.width;
    return period >= 2 * span || (span && period >= span && period % span == 0);
}

/* Of `subject / divisor` or `subject % divisor`, with 0 for a divisor that is no constant. */
static struct guess guess_division(const struct shapes *shapes, struct guess subject, int64_t divisor,
                                   bool is_remainder)
{
    if (divisor > 0 && subject.stride % divisor == 0)
        return steps_by(is_remainder ? 0 : subject.stride / divisor);
    if (divisor && !outlasts_vector(shapes, divisor, subject.stride))
        return none;
    return steps_by(is_remainder ? subject.stride : 0);
}

/* With 0 for a mask that is no constant, and so probably a remainder. */
static struct guess guess_mask(const struct shapes *shapes, struct guess subject, int64_t mask)
{
    if (!mask)
        return subject;
    int64_t lowest_set = mask & -mask;
    if (subject.stride % lowest_set)
        return guess_division(shapes, subject, lowest_set, false);
    int64_t next_clear = (mask + lowest_set) & -(mask + lowest_set);
    return next_clear ? guess_division(shapes, subject, next_clear, true) : subject;
}

/* An operation whose second input probably stands still. */
static struct guess guess_with_second(const struct shapes *shapes, LLVMValueRef instruction, struct guess subject)
{
    int64_t constant = 0;
    bool is_constant = is_constant_integer(LLVMGetOperand(instruction, 1), &constant);
    if (constant != (int32_t)constant)
        return none;
    switch (opcode_of(instruction)) {
    case LLVMUDiv:
    case LLVMSDiv: return guess_division(shapes, subject, constant, false);
    case LLVMURem:
    case LLVMSRem: return guess_division(shapes, subject, constant, true);
    case LLVMLShr:
    case LLVMAShr:
        return constant >= 0 && constant < 32
                   ? guess_division(shapes, subject, is_constant ? INT64_C(1) << constant : 0, false)
                   : none;
    case LLVMAnd: return guess_mask(shapes, subject, constant);
    case LLVMOr: return constant % shapes->request.width ? none : subject;
    case LLVMXor: return constant == -1 ? steps_by(-subject.stride) : none;
    case LLVMFAdd:
    case LLVMFSub: return subject;
    default: return none;
    }
}

static bool follows_an_input(LLVMValueRef instruction)
{
    static const char *const intrinsics[] = {"llvm.smin.", "llvm.smax.", "llvm.umin.", "llvm.umax."};
    for (size_t i = 0; i < ARRAY_LEN(intrinsics); i++)
        if (calls(instruction, intrinsics[i]))
            return true;
    return LLVMIsAPHINode(instruction);
}

static bool keeps_steps(LLVMValueRef instruction)
{
    return (LLVMIsACastInst(instruction) && !LLVMIsABitCastInst(instruction)) || calls(instruction, "llvm.abs.") ||
           calls(instruction, "llvm.floor.");
}

static bool inputs_stand_still(const struct shapes *shapes, LLVMValueRef instruction, unsigned first)
{
    for (unsigned i = first; i < input_count(instruction); i++) {
        struct guess input = guess_of(shapes, LLVMGetOperand(instruction, i));
        if (!input.exists || input.stride)
            return false;
    }
    return true;
}

static struct guess guess_instruction(const struct shapes *shapes, LLVMValueRef instruction)
{
    struct linear linear;
    if (element_count(LLVMTypeOf(instruction)) != 1)
        return none;
    if (LLVMIsALoadInst(instruction))
        return guess_load(shapes, instruction);
    if (follows_an_input(instruction))
        return guess_choice(shapes, instruction, 0);
    if (LLVMIsASelectInst(instruction))
        return guess_of(shapes, LLVMGetOperand(instruction, 0)).exists ? guess_choice(shapes, instruction, 1) : none;
    if (!has_vector_form(instruction))
        return none;
    if (linear_of(shapes->pass, instruction, &linear))
        return guess_sum(shapes, &linear);
    struct guess first = guess_of(shapes, LLVMGetOperand(instruction, 0));
    if (!first.exists || keeps_steps(instruction))
        return first;
    if (LLVMIsACmpInst(instruction))
        return guess_of(shapes, LLVMGetOperand(instruction, 1)).exists ? steps_by(0) : none;
    if (!inputs_stand_still(shapes, instruction, 1))
        return none;
    if (!first.stride)
        return first;
    return LLVMIsABinaryOperator(instruction) ? guess_with_second(shapes, instruction, first) : none;
}

/* A counter that a loop feeds with something unrelated, such as a loaded link, does not keep its stride. */
static bool keeps_guess(const struct shapes *shapes, LLVMValueRef phi)
{
    struct guess assumed = guess_of(shapes, phi);
    for (unsigned i = 0; i < input_count(phi) && assumed.exists; i++) {
        struct guess input = guess_of(shapes, LLVMGetOperand(phi, i));
        if (!input.exists || (input.stride && llabs(input.stride) != llabs(assumed.stride)))
            return false;
    }
    return true;
}

static void guess_all(struct shapes *shapes, const struct map *refuted)
{
    struct arena *arena = shapes->pass->arena;
    shapes->guesses = (struct map){0};
    FOR_FLOW_BLOCKS (block, shapes->flow) {
        FOR_INSTRUCTIONS (instruction, block->ir) {
            if (shape_of(shapes, instruction).kind != SHAPE_VARYING)
                continue;
            struct guess guess = map_get(refuted, instruction) ? none : guess_instruction(shapes, instruction);
            struct guess *kept = guess.exists ? ARENA_NEW(arena, struct guess, 1) : NULL;
            if (kept)
                *kept = guess;
            map_put(arena, &shapes->guesses, instruction, kept ? kept : (void *)&none);
        }
    }
}

void guess_strides(struct shapes *shapes)
{
    struct map refuted = {0};
    guess_all(shapes, &refuted);
    FOR_FLOW_BLOCKS (block, shapes->flow)
        if (flow_is_header(block))
            FOR_PHIS (phi, block->ir)
                if (shape_of(shapes, phi).kind == SHAPE_VARYING && !keeps_guess(shapes, phi))
                    map_put(shapes->pass->arena, &refuted, phi, phi);
    if (refuted.count)
        guess_all(shapes, &refuted);
}

LLVMValueRef narrow_index(const struct pass *pass, LLVMValueRef index)
{
    bool is_extension = LLVMIsASExtInst(index) || LLVMIsAZExtInst(index);
    return is_extension && element_bits(pass, LLVMTypeOf(LLVMGetOperand(index, 0))) == 32 ? LLVMGetOperand(index, 0)
                                                                                          : index;
}
