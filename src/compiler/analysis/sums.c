#include "compiler/analysis/sums.h"

#include "bridge/ir.h"
#include "compiler/analysis/affine.h"
#include "compiler/analysis/range.h"
#include "compiler/ir/inspect.h"

/* Two offsets below this are near enough for their remainders to tell their distance. */
enum { MAX_OFFSET = 1 << 24, MAX_STEPS = 48 };

struct adder {
    const struct shapes *shapes;
    struct address_sum sum;
    uint64_t offset;
    unsigned steps;
};

static uint64_t reduced(const struct adder *adder, uint64_t number)
{
    return number & UINT64_MAX >> (64 - adder->sum.bits);
}

static bool add_term(struct adder *adder, LLVMValueRef value, uint64_t mask, uint64_t scale)
{
    struct address_sum *sum = &adder->sum;
    mask = reduced(adder, mask & bridge_possible_bits(value, adder->shapes->pass->layout));
    struct sum_term *term = sum->terms;
    while (term < sum->terms + sum->count && (term->value != value || term->mask != mask))
        term++;
    if (term == sum->terms + MAX_SUM_TERMS)
        return false;
    if (term == sum->terms + sum->count)
        sum->terms[sum->count++] = (struct sum_term){value, mask};
    term->scale = reduced(adder, term->scale + scale);
    return true;
}

static bool is_summable(const struct adder *adder, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) >= adder->sum.bits &&
           LLVMGetIntTypeWidth(type) <= 64;
}

static bool add_integer(struct adder *adder, LLVMValueRef value, uint64_t scale)
{
    if (++adder->steps > MAX_STEPS || !is_summable(adder, value))
        return false;
    LLVMOpcode opcode = opcode_of(value);
    if ((opcode == LLVMSExt || opcode == LLVMZExt) && is_summable(adder, LLVMGetOperand(value, 0)))
        return add_integer(adder, LLVMGetOperand(value, 0), scale);
    struct linear linear;
    if (LLVMIsABinaryOperator(value) && linear_of(adder->shapes->pass, value, &linear)) {
        adder->offset += scale * (uint64_t)linear.constant;
        for (unsigned i = 0; i < linear.count; i++)
            if (!add_integer(adder, linear.terms[i].input, scale * (uint64_t)linear.terms[i].scale))
                return false;
        return true;
    }
    int64_t constant;
    if ((opcode != LLVMAnd && opcode != LLVMOr) || !is_constant_integer(LLVMGetOperand(value, 1), &constant))
        return add_term(adder, value, UINT64_MAX, scale);
    /* LLVM makes `i | 3` of `(i & ~3) + 3`. */
    adder->offset += opcode == LLVMOr ? scale * (uint64_t)constant : 0;
    return add_term(adder, LLVMGetOperand(value, 0), (uint64_t)(opcode == LLVMOr ? ~constant : constant), scale);
}

/* A longer index may be the distance to another object. */
static bool is_short(const struct shapes *shapes, LLVMValueRef index)
{
    struct range range = range_of(shapes, index);
    return range.min >= INT32_MIN && range.max <= UINT32_MAX;
}

static bool add_pointer(struct adder *adder, LLVMValueRef pointer)
{
    bool is_exact = adder->sum.bits == 64;
    struct linear linear;
    for (; opcode_of(pointer) == LLVMGetElementPtr; pointer = linear.terms[0].input) {
        if (++adder->steps > MAX_STEPS || !linear_of(adder->shapes->pass, pointer, &linear) ||
            linear.constant != (int32_t)linear.constant)
            return false;
        adder->offset += (uint64_t)linear.constant;
        for (const struct linear_term *term = linear.terms + 1; term < linear.terms + linear.count; term++)
            if (!add_integer(adder, term->input, (uint64_t)term->scale) ||
                !(is_exact || is_short(adder->shapes, term->input)))
                return false;
    }
    adder->sum.start = pointer;
    adder->sum.offset = is_exact ? (int64_t)adder->offset : (int32_t)adder->offset;
    return (is_exact || LLVMIsAArgument(pointer) || LLVMIsAGlobalVariable(pointer)) &&
           adder->sum.offset > -MAX_OFFSET && adder->sum.offset < MAX_OFFSET;
}

struct address_sum address_sum_of(const struct shapes *shapes, LLVMValueRef pointer)
{
    for (unsigned bits = shapes->pass->variant.flags & VARIANT_SMALL_OBJECTS ? 32 : 64; bits <= 64; bits *= 2) {
        struct adder adder = {shapes, {bits}};
        if (add_pointer(&adder, pointer))
            return adder.sum;
    }
    struct address_sum plain = {64};
    plain.start = without_constant_offset(shapes->pass, pointer, &plain.offset);
    return plain;
}

static bool has_term(const struct address_sum *sum, const struct sum_term *term)
{
    for (const struct sum_term *own = sum->terms; own < sum->terms + sum->count; own++)
        if (own->value == term->value && own->mask == term->mask && own->scale == term->scale)
            return true;
    return false;
}

bool have_same_base(const struct address_sum *a, const struct address_sum *b)
{
    if (a->bits != b->bits || a->start != b->start || a->count != b->count)
        return false;
    for (unsigned i = 0; i < a->count; i++)
        if (!has_term(b, &a->terms[i]))
            return false;
    return true;
}
