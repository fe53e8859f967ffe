/*
 * Lay a local array of vectors or structs out as one array for each of their words, where lanes then find their data
 * side by side and need not transpose it.
 *
 *     local float4 tile[64];  v = tile[i];   =>   local float x[64], y[64], z[64], w[64];  v = (x[i], y[i], z[i],
 * w[i]);
 *
 * It assumes that every use of the array is a plain load or store within one record. Anything else leaves it as it is.
 *
 * Needs:  the canonical work-item function, as it has been arranged.
 * Leaves: the same CFG.
 */
#include "compiler/transform/planes.h"

#include <stdlib.h>

#include "bridge/ir.h"
#include "compiler/analysis/access.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/guess.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"
#include "compiler/transform/canonical.h"

enum { MIN_WORD_BYTES = 4, MAX_PLANES = 16 };

/* Of the estimated cost of the array's accesses. */
static const double required_ratio = 0.7;

struct access {
    LLVMValueRef instruction;
    /* The constant part of its distance from the start of the array. */
    int64_t offset;
};

struct array {
    struct pass *pass;
    LLVMValueRef variable;
    LIST(struct access) accesses;
    int64_t record_bytes; /* divides the scale of every index */
    int64_t word_bytes;
};

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : llabs(a);
}

static int64_t bytes_of(const struct pass *pass, LLVMValueRef access)
{
    return (int64_t)LLVMStoreSizeOfType(pass->layout, accessed_type(access));
}

static bool note_access(struct array *array, LLVMValueRef access, int64_t offset)
{
    LLVMTypeRef element = element_type(accessed_type(access));
    if (is_aggregate_type(element) || is_kind(element, LLVMPointerTypeKind))
        return false;
    int64_t bits = element_bits(array->pass, element);
    array->word_bytes = common_divisor(array->word_bytes, bits % 8 ? 1 : common_divisor(bits / 8, offset));
    LIST_PUSH(array->pass->arena, array->accesses, (struct access){access, offset});
    return true;
}

static bool collect_accesses(struct array *array, LLVMValueRef function, LLVMValueRef pointer, int64_t offset)
{
    FOR_USES (use, pointer) {
        LLVMValueRef user = LLVMIsAInstruction(LLVMGetUser(use));
        if (!user)
            return false;
        if (LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) != function)
            continue;
        if (is_plain_access(user) && accessed_pointer(user) == pointer) {
            if (!note_access(array, user, offset))
                return false;
            continue;
        }
        if (!LLVMIsAGetElementPtrInst(user) || element_count(LLVMTypeOf(user)) != 1)
            return false;
        int64_t further = offset;
        for (unsigned i = 1; i < input_count(user); i++) {
            struct address_term term = address_term(array->pass, user, i);
            if (term.index)
                array->record_bytes = common_divisor(array->record_bytes, term.scale);
            else if (__builtin_add_overflow(further, term.scale, &further) || further != (int32_t)further)
                return false;
        }
        if (!collect_accesses(array, function, user, further))
            return false;
    }
    return true;
}

static int64_t offset_in_record(const struct array *array, const struct access *access)
{
    return (access->offset % array->record_bytes + array->record_bytes) % array->record_bytes;
}

static bool has_planes(struct array *array)
{
    array->word_bytes = common_divisor(array->word_bytes, array->record_bytes);
    if (array->word_bytes < MIN_WORD_BYTES || array->record_bytes <= array->word_bytes ||
        array->record_bytes > MAX_PLANES * array->word_bytes)
        return false;
    for (const struct access *a = array->accesses.items; a < array->accesses.items + array->accesses.count; a++)
        if (offset_in_record(array, a) + bytes_of(array->pass, a->instruction) > array->record_bytes)
            return false;
    return true;
}

/* Of one word of an access, once it has its plane. */
static double word_cost(const struct array *array, const struct shapes *shapes, LLVMValueRef access)
{
    const struct tuning *tuning = array->pass->unit.tuning;
    double registers = (double)array->word_bytes / sizeof(float);
    double by_lane = native_width(array->pass) * (LLVMIsAStoreInst(access) ? tuning->lane_store : tuning->lane_load);
    int64_t stride;
    if (!guessed_stride(shapes, accessed_pointer(access), &stride))
        return by_lane;
    double regular = llabs(stride) <= array->record_bytes ? registers : by_lane / 2;
    return shape_of(shapes, accessed_pointer(access)).kind == SHAPE_VARYING ? regular + by_lane / 4 : regular;
}

static bool gains_from_planes(const struct array *array, const struct shapes *shapes)
{
    double now = 0, with_planes = 0;
    for (const struct access *a = array->accesses.items; a < array->accesses.items + array->accesses.count; a++) {
        double weight = block_weight(flow_block_of(shapes->flow, a->instruction));
        double words = (double)bytes_of(array->pass, a->instruction) / (double)array->word_bytes;
        /* Each word of it has to be broadcast either way. */
        if (is_uniform(shapes, accessed_pointer(a->instruction)))
            continue;
        now += weight * instruction_cost(shapes, a->instruction, native_width(array->pass));
        with_planes += weight * words * word_cost(array, shapes, a->instruction);
    }
    return with_planes < required_ratio * now;
}

/* `start` plus the indices that lead to `pointer`, with records as long as a word. */
static LLVMValueRef index_plane(const struct array *array, LLVMValueRef pointer, LLVMValueRef start)
{
    if (pointer == array->variable)
        return start;
    LLVMValueRef place = index_plane(array, LLVMGetOperand(pointer, 0), start);
    for (unsigned i = 1; i < input_count(pointer); i++) {
        struct address_term term = address_term(array->pass, pointer, i);
        if (term.index)
            place = emit_indexed(array->pass, place, term.index, term.scale / array->record_bytes * array->word_bytes);
    }
    return place;
}

static void move_access(const struct array *array, const struct access *access, LLVMValueRef planes,
                        int64_t plane_bytes)
{
    const struct pass *pass = array->pass;
    LLVMBuilderRef builder = pass->builder;
    LLVMValueRef old = access->instruction;
    LLVMPositionBuilderBefore(builder, old);
    int64_t within = offset_in_record(array, access);
    int64_t offset =
        within / array->word_bytes * plane_bytes + (access->offset - within) / array->record_bytes * array->word_bytes;
    LLVMValueRef place = index_plane(array, accessed_pointer(old), planes);
    LLVMTypeRef word = element_type(accessed_type(old));
    if (element_bits(pass, word) != 8 * array->word_bytes)
        word = integer_type(pass, 8 * (unsigned)array->word_bytes);
    unsigned count = (unsigned)(bytes_of(pass, old) / array->word_bytes);
    LLVMTypeRef words = LLVMVectorType(word, count);
    LLVMValueRef value =
        LLVMIsAStoreInst(old) ? LLVMBuildBitCast(builder, LLVMGetOperand(old, 0), words, "") : LLVMGetPoison(words);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef at = emit_offset(pass, place, offset + i * plane_bytes);
        if (LLVMIsAStoreInst(old))
            emit_store(pass, LLVMBuildExtractElement(builder, value, constant_i32(pass, i), ""), at, 1);
        else
            value = LLVMBuildInsertElement(builder, value, emit_load(pass, word, at, 1), constant_i32(pass, i), "");
    }
    replace_instruction(old, LLVMIsAStoreInst(old) ? NULL : LLVMBuildBitCast(builder, value, LLVMTypeOf(old), ""));
}

static void split_array(const struct array *array)
{
    const struct pass *pass = array->pass;
    int64_t bytes = (int64_t)LLVMABISizeOfType(pass->layout, LLVMGlobalGetValueType(array->variable));
    /* An odd number of lines, so that the words of a record do not meet in one set of the cache. */
    int64_t line = pass->unit.cache_line_bytes;
    int64_t plane_bytes = (((bytes / array->record_bytes + 1) * array->word_bytes / line + 1) | 1) * line;
    LLVMTypeRef type = LLVMArrayType2(integer_type(pass, 8), plane_bytes * (array->record_bytes / array->word_bytes));
    LLVMValueRef planes = LLVMAddGlobal(pass->module, type, "planes");
    LLVMSetInitializer(planes, LLVMGetUndef(type));
    LLVMSetLinkage(planes, LLVMInternalLinkage);
    LLVMSetSection(planes, LOCAL_MEMORY_SECTION);
    for (size_t i = 0; i < array->accesses.count; i++)
        move_access(array, &array->accesses.items[i], planes, plane_bytes);
}

void split_into_planes(const struct item *item, LLVMValueRef variable)
{
    struct array array = {item->pass, variable};
    if (collect_accesses(&array, item->function, variable, 0) && has_planes(&array))
        split_array(&array);
}

static bool fills_registers(const struct item *item)
{
    const struct geometry *geometry = &item->strategy->geometry;
    uint64_t row = geometry->is_linear ? geometry_items(geometry) : geometry->local_size[0];
    unsigned width = item->pass->variant.width;
    return (!row || row >= native_width(item->pass)) && (!width || width >= native_width(item->pass));
}

static bool split_planes(const struct item *item)
{
    struct pass *pass = item->pass;
    if (!strategy_restructures(item->strategy) || !fills_registers(item) || pass->variant.checks)
        return false;
    LIST(struct array) arrays = {0};
    FOR_GLOBALS (variable, pass->module) {
        struct array array = {pass, variable};
        if (!is_local_variable(variable))
            continue;
        /* The instructions that this makes are uniform, which is what a value without a shape counts as. */
        bridge_expand_constant_users(variable);
        if (collect_accesses(&array, item->function, variable, 0) && has_planes(&array) && item_shapes(item) &&
            gains_from_planes(&array, item_shapes(item)))
            LIST_PUSH(pass->arena, arrays, array);
    }
    for (size_t i = 0; i < arrays.count; i++)
        split_array(&arrays.items[i]);
    if (arrays.count)
        tidy_item(item);
    return arrays.count;
}

NAMED_PASS(split_planes, .on_item = split_planes);
