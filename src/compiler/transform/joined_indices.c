/*
 * Add up the indices of an irregular access in vectors, so that each lane has only one to take out.
 *
 *     table[row][column]   =>   ((float *)table)[row * 32 + column]
 *
 * The sum has 32 bits and may wrap on the way. It ends up right because the access lies in the object that the address
 * starts from, which must be smaller than 2 GiB.
 *
 * Needs:  the canonical work-item function.
 * Leaves: the same CFG.
 */
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

enum { MAX_TERMS = 4, MAX_CONSTANT_OFFSET = 1 << 16 };

struct address {
    LLVMValueRef access;
    LLVMValueRef object;
    int64_t offset;
    struct address_term terms[MAX_TERMS];
    unsigned count;
};

static bool add_term(const struct shapes *shapes, struct address *address, struct address_term term)
{
    int64_t count = 1;
    if (!term.index || is_constant_integer(term.index, &count))
        return !__builtin_mul_overflow(count, term.scale, &count) && count >= 0 && count < MAX_CONSTANT_OFFSET &&
               (address->offset += count) < MAX_CONSTANT_OFFSET;
    /* An index of 64 bits may be a whole address, and the object null. */
    bool is_narrow = LLVMIsASExtInst(term.index) || LLVMIsAZExtInst(term.index);
    if (!is_narrow || !term.scale || shape_of(shapes, term.index).kind != SHAPE_VARYING || address->count == MAX_TERMS)
        return false;
    address->terms[address->count++] = term;
    return true;
}

static bool find_terms(const struct shapes *shapes, struct address *address)
{
    LLVMValueRef pointer = accessed_pointer(address->access);
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        for (unsigned i = 1; i < input_count(pointer); i++)
            if (!add_term(shapes, address, address_term(shapes->pass, pointer, i)))
                return false;
    address->object = pointer;
    return address->count > 1 && (LLVMIsAGlobalVariable(pointer) || LLVMIsAArgument(pointer));
}

static void join_terms(const struct pass *pass, const struct address *address)
{
    uint64_t scales = 0;
    for (unsigned i = 0; i < address->count; i++)
        scales |= (uint64_t)address->terms[i].scale;
    int64_t unit = (int64_t)(scales & -scales);
    LLVMPositionBuilderBefore(pass->builder, address->access);
    LLVMValueRef sum = constant_i32(pass, 0);
    for (const struct address_term *term = address->terms; term < address->terms + address->count; term++) {
        LLVMValueRef index = LLVMBuildIntCast2(pass->builder, LLVMGetOperand(term->index, 0), LLVMTypeOf(sum),
                                               LLVMIsASExtInst(term->index) != NULL, "");
        sum = LLVMBuildAdd(pass->builder, sum,
                           LLVMBuildMul(pass->builder, index, constant_i32(pass, term->scale / unit), ""), "");
    }
    LLVMValueRef pointer =
        emit_indexed(pass, address->object, LLVMBuildSExt(pass->builder, sum, integer_type(pass, 64), ""), unit);
    LLVMSetOperand(address->access, LLVMIsAStoreInst(address->access) ? 1 : 0,
                   emit_offset(pass, pointer, address->offset));
}

static bool join_indices(const struct item *item)
{
    struct pass *pass = item->pass;
    if (!item->strategy->tier->is_hot || item->strategy->width == 1 || !(pass->variant.flags & VARIANT_SMALL_OBJECTS) ||
        pass->variant.checks || !item_shapes(item))
        return false;
    /* New values have no shapes, so all accesses are chosen first. */
    LIST(struct address) addresses = {0};
    FOR_FUNCTION_INSTRUCTIONS (access, item->function) {
        struct address address = {access};
        if (accessed_pointer(access) && find_terms(item_shapes(item), &address))
            LIST_PUSH(pass->arena, addresses, address);
    }
    for (size_t i = 0; i < addresses.count; i++)
        join_terms(pass, &addresses.items[i]);
    if (addresses.count)
        pass_run_llvm(pass, item->function, "early-cse,dce,lcssa");
    return addresses.count;
}

NAMED_PASS(join_indices, .on_item = join_indices);
