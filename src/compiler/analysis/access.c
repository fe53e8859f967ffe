#include "compiler/analysis/access.h"

#include <math.h>
#include <stdlib.h>

#include "abi/kernel.h"
#include "bridge/ir.h"
#include "compiler/analysis/guess.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

enum {
    /* Scalars in a private array that is indexed by choosing. */
    MAX_CHOICES = 16,
    /* A longer load would too often reach into the next page. */
    MAX_SPECULATED_BYTES = 1024,
    /* Users of an address that are searched for an earlier store. */
    MAX_TRIED_CLAIMS = 32,
    MIN_GUESSED_WIDTH = 4,
    CACHE_WAYS = 8,
};

static bool steps_in_elements(const struct pass *pass, LLVMValueRef pointer, int64_t size, struct map *seen)
{
    if (LLVMIsAAllocaInst(pointer) || map_get(seen, pointer))
        return true;
    map_put(pass->arena, seen, pointer, pointer);
    if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) {
        for (unsigned i = LLVMIsASelectInst(pointer) ? 1 : 0; i < input_count(pointer); i++)
            if (!steps_in_elements(pass, LLVMGetOperand(pointer, i), size, seen))
                return false;
        return true;
    }
    if (!LLVMIsAGetElementPtrInst(pointer))
        return false;
    for (unsigned i = 1; i < input_count(pointer); i++)
        if (address_term(pass, pointer, i).scale % size)
            return false;
    return steps_in_elements(pass, LLVMGetOperand(pointer, 0), size, seen);
}

/* The array that an access indexes in whole elements of the accessed type, if it is small. */
static LLVMValueRef small_array(const struct pass *pass, LLVMValueRef access)
{
    int64_t size = (int64_t)LLVMABISizeOfType(pass->layout, accessed_type(access));
    LLVMValueRef array = LLVMIsAAllocaInst(bridge_underlying_object(accessed_pointer(access)));
    int64_t count;
    if (!size || !array || !is_constant_integer(LLVMGetOperand(array, 0), &count) || count != 1)
        return NULL;
    count = (int64_t)LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(array)) / size;
    return count && count * element_count(accessed_type(access)) <= MAX_CHOICES &&
                   steps_in_elements(pass, accessed_pointer(access), size, &(struct map){0})
               ? array
               : NULL;
}

/* What every lane has already stored to is theirs: any other work-item that used it would race with that store. */
static bool has_been_claimed(const struct access_site *site, LLVMValueRef access)
{
    LLVMValueRef pointer = accessed_pointer(access);
    if (!site->last_unmasked || !LLVMIsAInstruction(pointer) || (site->shapes->pass->traits & KERNEL_SYNCHRONIZES) ||
        is_marked_memory(pointer, ITEM_STREAMED_ATTRIBUTE))
        return false;
    unsigned tried = 0;
    FOR_USES (use, pointer) {
        LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
        if (store && accessed_pointer(store) == pointer && accessed_type(store) == accessed_type(access) &&
            flow_block_of(site->shapes->flow, store) != flow_block_of(site->shapes->flow, access) &&
            flow_is_above(flow_block_of(site->shapes->flow, store), site->last_unmasked))
            return true;
        if (++tried == MAX_TRIED_CLAIMS)
            break;
    }
    return false;
}

static bool divide_into_words(const struct pass *pass, LLVMTypeRef type, struct access_plan *plan)
{
    if (is_aggregate_type(type))
        return false;
    unsigned bits = element_bits(pass, type);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return false;
    unsigned total = bits * element_count(type);
    unsigned word_bits = bits >= 32 ? bits : total % 32 == 0 ? 32 : total == 16 ? 16 : bits;
    plan->word = word_bits == bits ? element_type(type) : LLVMIntTypeInContext(pass->context, word_bits);
    plan->word_count = total / word_bits;
    plan->word_bytes = word_bits / 8;
    return true;
}

/* The index of an address `array + index * bytes` whose array is the same in all lanes, before its extension. */
static LLVMValueRef sole_index(const struct shapes *shapes, LLVMValueRef pointer, unsigned bytes)
{
    if (!LLVMIsAGetElementPtrInst(pointer) || input_count(pointer) != 2 ||
        !is_uniform(shapes, LLVMGetOperand(pointer, 0)))
        return NULL;
    struct address_term term = address_term(shapes->pass, pointer, 1);
    if (!term.index || term.scale != bytes)
        return NULL;
    LLVMValueRef index =
        LLVMIsASExtInst(term.index) || LLVMIsAZExtInst(term.index) ? LLVMGetOperand(term.index, 0) : term.index;
    return element_bits(shapes->pass, LLVMTypeOf(index)) >= 32 ? index : NULL;
}

/* If the ids of a register start at a multiple of its length, their partners fill one such stretch too. */
static bool find_permutation(const struct access_site *site, LLVMValueRef pointer, struct access_plan *plan)
{
    const struct shapes *shapes = site->shapes;
    const struct intrinsic *permute = &shapes->pass->unit.permute;
    LLVMValueRef index = sole_index(shapes, pointer, sizeof(int32_t));
    if (!permute->name || site->width < permute->lanes || plan->word_count != 1 ||
        plan->word_bytes != sizeof(int32_t) || !index || opcode_of(index) != LLVMXor || !is_owned_memory(pointer))
        return false;
    unsigned side = is_uniform(shapes, LLVMGetOperand(index, 0)) ? 1 : 0;
    plan->id = LLVMGetOperand(index, side);
    plan->distance = LLVMGetOperand(index, 1 - side);
    struct shape id = shape_of(shapes, plan->id);
    return id.kind == SHAPE_STRIDED && id.stride == 1 && is_uniform(shapes, plan->distance);
}

/* The active lanes get consecutive counts, which cannot wrap between two addresses in a small object. */
static bool is_compaction(const struct shapes *shapes, LLVMValueRef store, const struct access_plan *plan)
{
    LLVMValueRef count = sole_index(shapes, accessed_pointer(store), plan->word_bytes);
    int64_t step;
    return count && LLVMIsAAtomicRMWInst(count) && LLVMGetAtomicRMWBinOp(count) == LLVMAtomicRMWBinOpAdd &&
           is_uniform(shapes, accessed_pointer(count)) && is_constant_integer(LLVMGetOperand(count, 1), &step) &&
           step == 1 && LLVMGetInstructionParent(count) == LLVMGetInstructionParent(store) &&
           (shapes->pass->variant.flags & VARIANT_SMALL_OBJECTS);
}

/*
 * Whether an address is a field of `array[index]`, or `array[i][j]`, and can be read with 0 for each index. A buffer
 * that an active lane reads has a first element. An SVM pointer may lie anywhere, but its allocation is padded.
 */
static bool may_read_first(const struct shapes *shapes, LLVMValueRef load)
{
    const struct pass *pass = shapes->pass;
    LLVMValueRef pointer = accessed_pointer(load);
    uint64_t field = 0, element_bytes = 0;
    unsigned indices = 0;
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        for (unsigned i = 1; i < input_count(pointer); i++) {
            struct address_term term = address_term(pass, pointer, i);
            int64_t count = 1;
            if (!term.index || is_constant_integer(term.index, &count)) {
                field += (uint64_t)count * (uint64_t)term.scale;
                continue;
            }
            /* An index of 64 bits may be a whole address, and the array null. */
            if (is_uniform(shapes, term.index) || !(LLVMIsASExtInst(term.index) || LLVMIsAZExtInst(term.index)))
                return false;
            element_bytes = (uint64_t)term.scale;
            indices++;
        }
    }
    bool is_known = LLVMIsAGlobalVariable(pointer) ||
                    (LLVMIsAArgument(pointer) && is_uniform(shapes, pointer) && item_parameter_of(pointer) < 0 &&
                     (pass->variant.flags & VARIANT_SMALL_OBJECTS));
    return is_known && (!field || (indices == 1 && field < element_bytes && field < VARIANT_READABLE_BYTES)) &&
           field + LLVMStoreSizeOfType(pass->layout, accessed_type(load)) <= VARIANT_READABLE_BYTES;
}

/* A loop is the least code, which is what counts on a rare path or in a kernel that is not hot. */
static enum move irregular_move(const struct access_site *site, LLVMValueRef access, const struct access_plan *plan,
                                bool is_rare)
{
    const struct pass *pass = site->shapes->pass;
    bool is_store = LLVMIsAStoreInst(access);
    if (plan->word_count == 1 && plan->word_bytes >= sizeof(int32_t)) {
        if (is_store && !is_rare && unit_has(&pass->unit, TARGET_FAST_COMPRESS) &&
            is_compaction(site->shapes, access, plan))
            return MOVE_COMPRESSED;
        if (unit_has(&pass->unit, is_store ? TARGET_FAST_SCATTER : TARGET_FAST_GATHER))
            return MOVE_GATHERED;
    }
    if (site->is_hot)
        return is_rare && site->width > 2 * native_width(pass) ? MOVE_LOOPED : MOVE_UNROLLED;
    return is_rare || is_store ? MOVE_LOOPED : MOVE_UNROLLED;
}

static enum masking choose_masking(const struct access_site *site, LLVMValueRef access, const struct access_plan *plan)
{
    const struct vector_unit *unit = &site->shapes->pass->unit;
    LLVMValueRef pointer = accessed_pointer(access);
    bool is_store = LLVMIsAStoreInst(access);
    if (!site->is_masked || plan->move == MOVE_ONCE)
        return MASKING_NOT_NEEDED;
    if (plan->move == MOVE_CONTIGUOUS && (is_owned_memory(pointer) || has_been_claimed(site, access)))
        return MASKING_BLEND;
    if (plan->move == MOVE_CONTIGUOUS && unit->min_masked_bytes && plan->word_bytes >= unit->min_masked_bytes)
        return is_store && !unit_has(unit, TARGET_FAST_MASKED_STORE) ? MASKING_SLOW_INSTRUCTION : MASKING_INSTRUCTION;
    /* LLVM knows the size of a variable, and would conclude that a longer load is not from it. */
    int64_t tuple_bytes = (int64_t)plan->word_count * plan->word_bytes;
    bool may_speculate = !is_store && LLVMIsAArgument(bridge_underlying_object(pointer)) && plan->stride > 0 &&
                         plan->stride <= (MAX_SPECULATED_BYTES - tuple_bytes) / site->width;
    return may_speculate ? MASKING_TEST_SAME_PAGE : MASKING_TEST_ALL_ACTIVE;
}

/* Only whole lines can go to memory without being read, and only once: in no loop, or at a new address each time. */
static bool may_stream(const struct access_site *site, LLVMValueRef access, int64_t stride)
{
    const struct pass *pass = site->shapes->pass;
    const struct flow *flow = site->shapes->flow;
    LLVMValueRef pointer = accessed_pointer(access);
    int64_t bytes = (int64_t)LLVMStoreSizeOfType(pass->layout, accessed_type(access));
    if (!LLVMIsAStoreInst(access) || stride != bytes || (bytes & (bytes - 1)) ||
        bytes * site->width % pass->unit.cache_line_bytes || !is_marked_memory(pointer, ITEM_STREAMED_ATTRIBUTE))
        return false;
    const struct block *loop = flow_block_of(flow, access)->loop;
    return !loop || (LLVMIsAInstruction(pointer) && flow_loop_contains(loop, flow_block_of(flow, pointer)));
}

static void plan_regular(const struct access_site *site, LLVMValueRef access, struct shape address,
                         struct access_plan *plan)
{
    if (!address.stride)
        plan->move = MOVE_ONCE;
    else if (plan->word_count == 1 && (plan->stride == plan->word_bytes || plan->stride == -(int64_t)plan->word_bytes))
        plan->move = MOVE_CONTIGUOUS;
    else
        plan->move = MOVE_STRIDED;
    plan->masking = choose_masking(site, access, plan);
    bool all_access = !site->is_masked || plan->masking == MASKING_TEST_ALL_ACTIVE;
    plan->tests_stride = !site->guards_hold && (all_access ? address.has_firm_guard : address.has_guard);
    plan->has_fallback = plan->tests_stride || plan->masking >= MASKING_TEST_ALL_ACTIVE;
    plan->fallback = irregular_move(site, access, plan, true);
    plan->streams = all_access && may_stream(site, access, plan->stride);
    if (plan->move == MOVE_STRIDED && plan->stride != (int64_t)plan->word_count * plan->word_bytes)
        plan->remark = "strided access: neighbouring work-items use addresses with a gap between them";
}

static void plan_packed(const struct access_site *site, LLVMValueRef access, struct shape address,
                        struct access_plan *plan)
{
    bool is_store = LLVMIsAStoreInst(access);
    bool is_gapless = address.kind != SHAPE_VARYING && !address.has_firm_guard &&
                      address.stride == (int64_t)LLVMStoreSizeOfType(site->shapes->pass->layout, accessed_type(access));
    plan->move = is_gapless && (is_store || !site->is_masked) ? MOVE_PACKED : MOVE_PACKED_BY_LANE;
    plan->masking = is_store && site->is_masked ? MASKING_TEST_ALL_ACTIVE : MASKING_NOT_NEEDED;
    plan->has_fallback = plan->masking == MASKING_TEST_ALL_ACTIVE;
    plan->fallback = MOVE_LOOPED;
    plan->streams = plan->move == MOVE_PACKED && may_stream(site, access, address.stride);
}

/* Whether an address is a uniform one plus indices whose lanes can be compared with their guesses. */
static bool has_guessed_indices(const struct shapes *shapes, LLVMValueRef pointer)
{
    if (is_uniform(shapes, pointer))
        return true;
    if (!LLVMIsAGetElementPtrInst(pointer))
        return false;
    for (unsigned i = 1; i < input_count(pointer); i++) {
        LLVMValueRef index = narrow_index(shapes->pass, LLVMGetOperand(pointer, i));
        if (!is_uniform(shapes, index) &&
            (element_bits(shapes->pass, LLVMTypeOf(index)) < 32 || !guessed_stride(shapes, index, &(int64_t){0})))
            return false;
    }
    return has_guessed_indices(shapes, LLVMGetOperand(pointer, 0));
}

/* Only a guess that saves the moves of single lanes repays its test. */
static bool plan_guessed(const struct access_site *site, LLVMValueRef access, struct access_plan *plan)
{
    const struct shapes *shapes = site->shapes;
    LLVMValueRef pointer = accessed_pointer(access);
    struct shape address = {SHAPE_STRIDED};
    if (shape_of(shapes, pointer).kind != SHAPE_VARYING || site->width < MIN_GUESSED_WIDTH ||
        shapes->pass->variant.checks || !guessed_stride(shapes, pointer, &address.stride) ||
        !has_guessed_indices(shapes, pointer))
        return false;
    bool is_load = LLVMIsALoadInst(access);
    bool is_packed = is_packed_type(shapes->pass, site->width, accessed_type(access));
    bool is_gapless = address.stride == (int64_t)plan->word_count * plan->word_bytes;
    bool is_cheap = is_load && !is_packed &&
                    (!address.stride || is_dense_stride(address.stride, plan->word_bytes) ||
                     (plan->word_count == 1 && address.stride == -(int64_t)plan->word_bytes));
    if (!(is_gapless || is_cheap) || (is_packed && is_load && site->is_masked))
        return false;
    plan->stride = address.stride;
    if (is_packed) {
        plan_packed(site, access, address, plan);
        plan->fallback = site->is_masked ? MOVE_LOOPED : MOVE_PACKED_BY_LANE;
    } else {
        plan_regular(site, access, address, plan);
        plan->fallback = irregular_move(site, access, plan, false);
    }
    plan->is_guessed = plan->tests_stride = plan->has_fallback = true;
    plan->streams = false;
    plan->remark = "tested access: the address probably follows a stride, and is made lane by lane where it does not";
    return true;
}

/* Private arrays are placed once the width is known, with their lanes side by side. */
static bool plan_private(const struct access_site *site, LLVMValueRef access, struct shape address,
                         struct access_plan *plan)
{
    if (!LLVMIsAAllocaInst(bridge_underlying_object(accessed_pointer(access))))
        return false;
    if (address.kind != SHAPE_VARYING) {
        plan->move = MOVE_CONTIGUOUS;
        return true;
    }
    plan->array = is_plain_access(access) ? small_array(site->shapes->pass, access) : NULL;
    plan->move = MOVE_CHOSEN;
    return plan->array;
}

static void choose_move(const struct access_site *site, LLVMValueRef access, struct access_plan *plan)
{
    const struct pass *pass = site->shapes->pass;
    LLVMValueRef pointer = accessed_pointer(access);
    struct shape address = shape_of(site->shapes, pointer);
    bool has_words = divide_into_words(pass, accessed_type(access), plan);
    plan->stride = address.stride;
    if (plan_private(site, access, address, plan))
        return;
    if (address.kind == SHAPE_UNIFORM) {
        plan->move = MOVE_ONCE;
    } else if (!is_plain_access(access) && !is_owned_memory(pointer)) {
        /* No other thread watches owned memory, so `volatile` asks nothing there that lanes in step do not give. */
        plan->move = MOVE_LOOPED;
        plan->remark = "access made lane by lane: it is atomic or volatile";
    } else if (!has_words) {
        plan->move = MOVE_LOOPED;
        plan->remark = "access made lane by lane: its type has no vector form";
    } else if (plan_guessed(site, access, plan)) {
        return;
    } else if (is_packed_type(pass, site->width, accessed_type(access))) {
        plan_packed(site, access, address, plan);
    } else if (find_permutation(site, pointer, plan)) {
        plan->move = MOVE_PERMUTED;
        plan->tests_stride = plan->has_fallback = true;
        plan->fallback = MOVE_LOOPED;
    } else if (address.kind == SHAPE_VARYING) {
        plan->move = irregular_move(site, access, plan, false);
        if (plan->move != MOVE_COMPRESSED)
            plan->remark = LLVMIsAStoreInst(access)
                               ? "scatter: the address follows no stride from one work-item to the next"
                               : "gather: the address follows no stride from one work-item to the next";
    } else {
        plan_regular(site, access, address, plan);
    }
}

bool is_dense_stride(int64_t stride, unsigned word_bytes)
{
    return stride > 0 && stride % word_bytes == 0 && stride / word_bytes <= MAX_DENSE_STRIDE_WORDS;
}

/* What each register of a tuple adds for being transposed, and what a test of a stride or mask costs. */
static const double transposing_cost = 1.5;
static const double test_cost = 2;
/* For each register of indices that is compared with a guess, and how often that is taken to fail. */
static const double guess_test_cost = 4;
static const double wrong_guess_share = 0.25;
/* Of a loop over lanes, for each: its counter, and the values that pass through the stack. */
static const double lane_loop_cost = 3;

/* Of a move whose lines have left the first cache before the next iteration uses them again. */
static const double eviction_ratio = 3;

/* Lines that are a multiple of a page apart compete for one set of the cache. */
static bool evicts_itself(const struct access_site *site, LLVMValueRef access, const struct access_plan *plan)
{
    uint64_t page = site->shapes->pass->unit.min_page_bytes, stride = (uint64_t)plan->stride | page;
    return flow_block_of(site->shapes->flow, access)->loop && site->width * (stride & -stride) > CACHE_WAYS * page;
}

static double move_cost(const struct access_site *site, LLVMValueRef access, const struct access_plan *plan)
{
    const struct pass *pass = site->shapes->pass;
    const struct tuning *tuning = pass->unit.tuning;
    bool is_store = LLVMIsAStoreInst(access);
    double bytes = (double)LLVMStoreSizeOfType(pass->layout, accessed_type(access));
    double registers = fmax(1, bytes * site->width / pass->unit.register_bytes);
    double blocks = ceil(bytes / pass->unit.block_bytes);
    double transposing = plan->word_count > 1 ? transposing_cost * registers : 0;
    double lane_move = is_store ? tuning->lane_store : tuning->lane_load;
    switch (plan->move) {
    case MOVE_ONCE: return 2;
    case MOVE_CONTIGUOUS: return plan->stride < 0 ? 2 * registers : registers;
    case MOVE_PACKED: return registers;
    case MOVE_PERMUTED: return 3 * registers;
    case MOVE_STRIDED:
        if (!is_store && plan->word_count == 1 && is_dense_stride(plan->stride, plan->word_bytes))
            return registers * ((double)plan->stride / plan->word_bytes + 1);
        /* Short tuples side by side are sorted by a shuffle for each word and register. */
        if (plan->stride == bytes && bytes < pass->unit.block_bytes && is_dense_stride(plan->stride, plan->word_bytes))
            return registers * (plan->word_count + 1);
        /* The address of each lane is a displacement. */
        return (transposing + site->width * blocks * lane_move / 2) *
               (evicts_itself(site, access, plan) ? eviction_ratio : 1);
    case MOVE_COMPRESSED: return site->width * tuning->compress + test_cost;
    case MOVE_GATHERED: return site->width * fmax(1, is_store ? tuning->scatter : tuning->gather);
    case MOVE_UNROLLED: return transposing + site->width * (lane_move + blocks - 1);
    case MOVE_LOOPED: return site->width * (lane_move * element_count(accessed_type(access)) + lane_loop_cost);
    case MOVE_PACKED_BY_LANE:
        /* Vectors of three straddle the registers, and are put together element by element. */
        if (element_count(accessed_type(access)) == 3)
            return site->width * 3 * lane_move;
        return site->width * (ceil(bytes / pass->unit.register_bytes) + 0.5);
    case MOVE_CHOSEN: {
        /* A comparison and a blend for each element, and a store changes each. */
        double elements = (double)LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(plan->array)) / bytes;
        return elements * registers * (is_store ? 3 : 1.5);
    }
    }
    return 0;
}

struct access_plan plan_access(const struct access_site *site, LLVMValueRef access)
{
    struct access_plan plan = {0};
    choose_move(site, access, &plan);
    plan.may_read_first = site->is_masked && LLVMIsALoadInst(access) && may_read_first(site->shapes, access);
    plan.cost = move_cost(site, access, &plan);
    if (plan.masking == MASKING_BLEND && LLVMIsAStoreInst(access))
        plan.cost *= 3;
    if (plan.masking == MASKING_INSTRUCTION)
        plan.cost *= 2;
    /* Masks are taken to be full or empty half of the time. */
    if (plan.masking == MASKING_SLOW_INSTRUCTION)
        plan.cost *= site->shapes->pass->unit.tuning->masked_store / 2;
    if (plan.has_fallback)
        plan.cost += test_cost;
    if (plan.is_guessed) {
        struct access_plan failed = plan;
        failed.move = plan.fallback;
        plan.cost += guess_test_cost * ceil((double)site->width / native_width(site->shapes->pass)) +
                     wrong_guess_share * move_cost(site, access, &failed);
    }
    return plan;
}
