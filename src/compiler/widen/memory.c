#include "compiler/widen/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/prefetch.h"
#include "compiler/ir/walk.h"
#include "compiler/widen/arithmetic.h"
#include "compiler/widen/forms.h"
#include "compiler/widen/guesses.h"
#include "compiler/widen/packed.h"
#include "compiler/widen/per_lane.h"
#include "compiler/widen/permutes.h"
#include "compiler/widen/tuples.h"
#include "compiler/widen/vectors.h"

/* With fewer lanes in a register, a test of each register's mask is mispredicted too often to pay. */
enum { MIN_TESTED_LANES = 8 };

struct access {
    LLVMValueRef instruction;
    LLVMValueRef pointer;
    LLVMTypeRef type;
    bool is_store;
    struct access_plan plan;
    /* Of a plan that is guessed. */
    struct tested_address guessed;
};

/* The address of the first lane, for a move that goes by a stride. */
static LLVMValueRef base_of(const struct widener *w, const struct access *access)
{
    return access->plan.is_guessed ? access->guessed.base : scalar_of(w, access->pointer);
}

static LLVMValueRef *regroup(const struct widener *w, const struct access *access, LLVMValueRef *parts, bool to_words)
{
    if (access->plan.word == element_type(access->type))
        return parts;
    LLVMTypeRef words = LLVMVectorType(access->plan.word, access->plan.word_count);
    return regroup_bits(w, parts, to_words ? access->type : words, to_words ? words : access->type);
}

static LLVMValueRef *stored_words(const struct widener *w, const struct access *access)
{
    return regroup(w, access, parts_of(w, LLVMGetOperand(access->instruction, 0)), true);
}

static LLVMValueRef *loaded_word(const struct widener *w, const struct access *access, LLVMValueRef vector)
{
    LLVMValueRef *words = new_parts(w, access->plan.word);
    words[0] = vector;
    return regroup(w, access, words, false);
}

static void emit_void_intrinsic(const struct widener *w, const char *name, const LLVMValueRef arguments[3])
{
    emit_intrinsic(w->pass, name, LLVMVoidTypeInContext(w->pass->context), arguments, 3);
}

static void store_unless_partial(const struct widener *w, LLVMValueRef value, LLVMValueRef start, LLVMValueRef mask)
{
    unsigned bytes = element_bits(w->pass, LLVMTypeOf(value)) / 8;
    unsigned lanes = w->pass->unit.register_bytes / bytes;
    lanes = w->is_hot && lanes >= MIN_TESTED_LANES && lanes < w->width ? lanes : w->width;
    for (unsigned first = 0; first < w->width; first += lanes) {
        LLVMValueRef piece[] = {slice(w->pass, value, (int)first, 1, lanes),
                                emit_offset(w->pass, start, (int64_t)first * bytes),
                                slice(w->pass, mask, (int)first, 1, lanes)};
        struct fork whole = fork_begin(w, all_lanes(w, piece[2]));
        emit_store(w->pass, piece[0], piece[1], 1);
        fork_otherwise(w, &whole);
        if (lanes < w->width) {
            LLVMBasicBlockRef some = append_block(w->pass);
            LLVMBuildCondBr(w->builder, any_lane(w, piece[2]), some, whole.join);
            LLVMPositionBuilderAtEnd(w->builder, some);
        }
        emit_void_intrinsic(w, "llvm.masked.store", piece);
        fork_end(w, &whole, NULL, NULL, 0);
    }
}

static LLVMValueRef in_memory_order(const struct widener *w, const struct access *access, LLVMValueRef vector)
{
    return vector && access->plan.stride < 0 ? slice(w->pass, vector, (int)w->width - 1, -1, w->width) : vector;
}

static LLVMValueRef *move_contiguous(const struct widener *w, const struct access *access)
{
    enum masking masking = access->plan.masking;
    LLVMTypeRef type = wide_type(w, access->plan.word);
    LLVMValueRef mask = in_memory_order(w, access, w->mask);
    LLVMValueRef start = base_of(w, access);
    if (access->plan.stride < 0)
        start = emit_offset(w->pass, start, access->plan.stride * (w->width - 1));
    if (!access->is_store) {
        LLVMValueRef loaded = masking == MASKING_INSTRUCTION
                                  ? emit_intrinsic(w->pass, "llvm.masked.load", type,
                                                   (LLVMValueRef[]){start, mask, LLVMConstNull(type)}, 3)
                                  : emit_load(w->pass, type, start, 1);
        return loaded_word(w, access, in_memory_order(w, access, loaded));
    }
    LLVMValueRef value = in_memory_order(w, access, stored_words(w, access)[0]);
    if (masking == MASKING_BLEND)
        value = LLVMBuildSelect(w->builder, mask, value, emit_load(w->pass, type, start, 1), "");
    if (masking == MASKING_INSTRUCTION)
        emit_void_intrinsic(w, "llvm.masked.store", (LLVMValueRef[]){value, start, mask});
    else if (masking == MASKING_SLOW_INSTRUCTION)
        store_unless_partial(w, value, start, mask);
    else
        emit_store(w->pass, value, start, 1);
    return NULL;
}

static LLVMValueRef *move_once(const struct widener *w, const struct access *access)
{
    LLVMValueRef place = base_of(w, access);
    if (!access->is_store) {
        LLVMValueRef *parts = split_value(w, emit_copy(w->pass, access->instruction, &place));
        for (unsigned i = 0; i < part_count(access->type); i++)
            parts[i] = splat(w, parts[i]);
        return parts;
    }
    LLVMValueRef *scalars = new_parts(w, access->type);
    const LLVMValueRef *parts = parts_of(w, LLVMGetOperand(access->instruction, 0));
    LLVMValueRef last = last_active_lane(w);
    for (unsigned i = 0; i < part_count(access->type); i++)
        scalars[i] = LLVMBuildExtractElement(w->builder, parts[i], last, "");
    emit_copy(w->pass, access->instruction, (LLVMValueRef[]){join_value(w, access->type, scalars), place});
    return NULL;
}

static LLVMValueRef *move_tuples(const struct widener *w, const struct access *access, LLVMValueRef base)
{
    struct tuples tuples = {access->pointer, access->plan.word, access->plan.word_count, base, access->plan.stride};
    tuples.may_read_first = access->plan.may_read_first && can_test_guess(w, access->pointer);
    if (!access->is_store)
        return regroup(w, access, load_tuples(w, &tuples), false);
    store_tuples(w, &tuples, stored_words(w, access));
    return NULL;
}

/* A scatter writes its lanes in order, so the last of several with one address wins. */
static LLVMValueRef *move_gathered(const struct widener *w, const struct access *access)
{
    LLVMTypeRef type = wide_type(w, access->plan.word);
    LLVMValueRef addresses = vector_of(w, access->pointer);
    LLVMValueRef mask = mask_vector(w, w->mask);
    if (!access->is_store)
        return loaded_word(w, access,
                           emit_intrinsic(w->pass, "llvm.masked.gather", type,
                                          (LLVMValueRef[]){addresses, mask, LLVMConstNull(type)}, 3));
    emit_void_intrinsic(w, "llvm.masked.scatter", (LLVMValueRef[]){stored_words(w, access)[0], addresses, mask});
    return NULL;
}

static void store_compressed(const struct widener *w, const struct access *access)
{
    LLVMValueRef start = LLVMBuildExtractElement(w->builder, vector_of(w, access->pointer), first_active_lane(w), "");
    emit_void_intrinsic(w, "llvm.masked.compressstore",
                        (LLVMValueRef[]){stored_words(w, access)[0], start, mask_vector(w, w->mask)});
}

/* Returns the parts of what is loaded. */
static LLVMValueRef *emit_move(const struct widener *w, const struct access *access, enum move move)
{
    switch (move) {
    case MOVE_ONCE: return move_once(w, access);
    case MOVE_CONTIGUOUS: return move_contiguous(w, access);
    case MOVE_STRIDED: return move_tuples(w, access, base_of(w, access));
    case MOVE_UNROLLED: return move_tuples(w, access, NULL);
    case MOVE_LOOPED: return loop_over_lanes(w, access->instruction);
    case MOVE_GATHERED: return move_gathered(w, access);
    case MOVE_PERMUTED:
        if (!access->is_store)
            return loaded_word(w, access, load_permuted(w, &access->plan, access->pointer));
        store_permuted(w, &access->plan, access->pointer, stored_words(w, access)[0]);
        break;
    case MOVE_COMPRESSED: store_compressed(w, access); break;
    case MOVE_PACKED:
        emit_store(w->pass, packed_of(w, LLVMGetOperand(access->instruction, 0)), base_of(w, access), 1);
        break;
    case MOVE_PACKED_BY_LANE: store_packed_by_lane(w, access->instruction); break;
    case MOVE_CHOSEN: assert(!"private arrays have been placed");
    }
    return NULL;
}

static unsigned streaming_kind(LLVMValueRef access)
{
    return LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(access)), "nontemporal", strlen("nontemporal"));
}

bool is_streaming_store(LLVMValueRef access)
{
    return LLVMGetMetadata(access, streaming_kind(access));
}

/* The offset of the first lane's address in a page or line of so many bytes. */
static LLVMValueRef offset_within(const struct widener *w, const struct access *access, unsigned bytes)
{
    LLVMValueRef start = LLVMBuildPtrToInt(w->builder, base_of(w, access), integer_type(w->pass, 64), "");
    return LLVMBuildAnd(w->builder, LLVMBuildFreeze(w->builder, start, ""), constant_i64(w->pass, bytes - 1), "");
}

/* Only whole lines can go to memory without being read. */
static void stream_if_aligned(const struct widener *w, const struct access *access)
{
    unsigned line = w->pass->unit.cache_line_bytes;
    struct fork fork = fork_begin(w, LLVMBuildIsNull(w->builder, offset_within(w, access, line), ""));
    emit_move(w, access, access->plan.move);
    LLVMMetadataRef one = LLVMValueAsMetadata(constant_i32(w->pass, 1));
    LLVMValueRef mark = LLVMMetadataAsValue(w->pass->context, LLVMMDNodeInContext2(w->pass->context, &one, 1));
    FOR_INSTRUCTIONS (store, LLVMGetInsertBlock(w->builder)) {
        if (!LLVMIsAStoreInst(store))
            continue;
        uint64_t bytes = LLVMStoreSizeOfType(w->pass->layout, accessed_type(store));
        LLVMSetAlignment(store, bytes % line ? (unsigned)(bytes & -bytes) : line);
        LLVMSetMetadata(store, streaming_kind(store), mark);
    }
    fork_otherwise(w, &fork);
    emit_move(w, access, access->plan.move);
    fork_end(w, &fork, NULL, NULL, 0);
}

static LLVMValueRef *emit_planned_move(const struct widener *w, const struct access *access)
{
    const struct widener inner = under_mask(w, access->plan.masking >= MASKING_TEST_ALL_ACTIVE ? NULL : w->mask);
    if (!access->plan.streams)
        return emit_move(&inner, access, access->plan.move);
    stream_if_aligned(&inner, access);
    return NULL;
}

static LLVMValueRef emit_tests(const struct widener *w, const struct access *access)
{
    const struct access_plan *plan = &access->plan;
    if (plan->move == MOVE_PERMUTED)
        return emit_starts_aligned(w, plan);
    LLVMValueRef has_stride = access->guessed.holds;
    if (plan->tests_stride && !plan->is_guessed)
        has_stride = LLVMBuildFreeze(w->builder, guard_of(w, access->pointer), "");
    LLVMValueRef ignores_mask = plan->masking >= MASKING_TEST_ALL_ACTIVE ? all_lanes(w, w->mask) : NULL;
    if (plan->masking == MASKING_TEST_SAME_PAGE) {
        unsigned page = w->pass->unit.min_page_bytes;
        int64_t room = page - plan->stride * (w->width - 1) - (int64_t)plan->word_count * plan->word_bytes;
        LLVMValueRef fits =
            LLVMBuildICmp(w->builder, LLVMIntULE, offset_within(w, access, page), constant_i64(w->pass, room), "");
        ignores_mask = LLVMBuildOr(w->builder, fits, ignores_mask, "");
    }
    return both(w, has_stride, ignores_mask);
}

static LLVMValueRef load_packed(const struct widener *w, const struct access *access)
{
    if (access->plan.move == MOVE_PACKED_BY_LANE)
        return load_packed_by_lane(w, access->instruction);
    if (!access->plan.is_guessed)
        return emit_load(w->pass, packed_type(w, access->type), base_of(w, access), 1);
    struct fork fork = fork_begin(w, access->guessed.holds);
    LLVMValueRef packed = emit_load(w->pass, packed_type(w, access->type), base_of(w, access), 1);
    fork_otherwise(w, &fork);
    fork_end(w, &fork, &packed, (LLVMValueRef[]){load_packed_by_lane(w, access->instruction)}, 1);
    return packed;
}

static struct form emit_access(const struct widener *w, const struct access *access)
{
    if (!access->is_store && (access->plan.move == MOVE_PACKED || access->plan.move == MOVE_PACKED_BY_LANE))
        return (struct form){FORM_PACKED, .packed = load_packed(w, access)};
    if (!access->plan.has_fallback)
        return (struct form){FORM_PARTS, .parts = emit_planned_move(w, access)};
    struct fork fork = fork_begin(w, emit_tests(w, access));
    LLVMValueRef *parts = emit_planned_move(w, access);
    fork_otherwise(w, &fork);
    fork_end(w, &fork, parts, emit_move(w, access, access->plan.fallback), part_count(LLVMTypeOf(access->instruction)));
    return (struct form){FORM_PARTS, .parts = parts};
}

static void prefetch_for_lanes(const struct widener *w, const struct access *access, int64_t distance)
{
    const struct access_plan *plan = &access->plan;
    int64_t bytes = (int64_t)LLVMStoreSizeOfType(w->pass->layout, access->type);
    bool has_base = plan->move == MOVE_CONTIGUOUS || plan->move == MOVE_STRIDED || plan->move == MOVE_PACKED;
    if (has_base && llabs(plan->stride) < w->pass->unit.cache_line_bytes) {
        emit_prefetch(w->pass, base_of(w, access), distance + (plan->stride < 0 ? plan->stride * (w->width - 1) : 0),
                      llabs(plan->stride) * w->width);
    } else if (has_base) {
        for (unsigned lane = 0; lane < w->width; lane++)
            emit_prefetch(w->pass, emit_stepped(w->pass, base_of(w, access), constant_i32(w->pass, lane), plan->stride),
                          distance, bytes);
    } else if (plan->move == MOVE_UNROLLED || plan->move == MOVE_PACKED_BY_LANE) {
        struct lane_reader reader = {0};
        for (unsigned lane = 0; lane < w->width; lane++)
            emit_prefetch(w->pass, read_lane(w, &reader, access->pointer, constant_i32(w->pass, lane)), distance,
                          bytes);
    }
}

void widen_access(const struct widener *w, LLVMValueRef instruction)
{
    struct access_site site = site_of(w);
    struct access access = {instruction, accessed_pointer(instruction), accessed_type(instruction),
                            LLVMIsAStoreInst(instruction), plan_access(&site, instruction)};
    if (access.plan.remark)
        pass_remark(w->pass, instruction, "%s", access.plan.remark);
    if (access.plan.is_guessed && can_test_guess(w, access.pointer))
        access.guessed = test_guessed_address(w, access.pointer);
    else if (access.plan.is_guessed)
        access.plan = (struct access_plan){access.plan.fallback, .word = access.plan.word,
                                           .word_count = access.plan.word_count, .word_bytes = access.plan.word_bytes};
    if (prefetch_distance(w->pass, instruction))
        prefetch_for_lanes(w, &access, prefetch_distance(w->pass, instruction));
    set_form(w, instruction, emit_access(w, &access));
}
