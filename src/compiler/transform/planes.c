/*
 * Lay a local array of vectors or structs out as one array for each of their words, where lanes then find their data
 * side by side and need not transpose it.
 *
 *     local float4 tile[64];  v = tile[i];   =>   local float x[64], y[64], z[64], w[64];  v = (x[i], y[i], z[i],
 * w[i]);
 *
 * A field of two words that is only ever used whole, such as a double beside floats, has one array.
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
    /* For each word of a record: whether some element begins or ends there, and whether one of two words begins. */
    bool is_border[MAX_PLANES + 1];
    bool begins_pair[MAX_PLANES];
    /* Set when it is split, for the first word of each field. */
    struct plane {
        LLVMValueRef variable;
        int64_t offset;
    } planes[MAX_PLANES];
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

static int64_t element_words(const struct array *array, LLVMValueRef access)
{
    return element_bits(array->pass, element_type(accessed_type(access))) / 8 / array->word_bytes;
}

static void note_borders(struct array *array, const struct access *access)
{
    int64_t first = offset_in_record(array, access) / array->word_bytes;
    int64_t words = bytes_of(array->pass, access->instruction) / array->word_bytes;
    bool has_pairs = element_words(array, access->instruction) == 2;
    for (int64_t word = first; word < first + words; word += has_pairs ? 2 : 1) {
        array->is_border[word] = true;
        array->begins_pair[word] |= has_pairs;
    }
    array->is_border[first + words] = true;
}

static int64_t field_words(const struct array *array, int64_t word)
{
    return array->begins_pair[word] && !array->is_border[word + 1] ? 2 : 1;
}

static bool has_planes(struct array *array)
{
    array->word_bytes = common_divisor(array->word_bytes, array->record_bytes);
    if (array->word_bytes < MIN_WORD_BYTES || array->record_bytes <= array->word_bytes ||
        array->record_bytes > MAX_PLANES * array->word_bytes)
        return false;
    for (const struct access *a = array->accesses.items; a < array->accesses.items + array->accesses.count; a++) {
        if (offset_in_record(array, a) + bytes_of(array->pass, a->instruction) > array->record_bytes)
            return false;
        note_borders(array, a);
    }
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

/* `start` plus the indices that lead to `pointer`, with records of `bytes`. */
static LLVMValueRef index_plane(const struct array *array, LLVMValueRef pointer, LLVMValueRef start, int64_t bytes)
{
    if (pointer == array->variable)
        return start;
    LLVMValueRef place = index_plane(array, LLVMGetOperand(pointer, 0), start, bytes);
    for (unsigned i = 1; i < input_count(pointer); i++) {
        struct address_term term = address_term(array->pass, pointer, i);
        if (term.index)
            place = emit_indexed(array->pass, place, term.index, term.scale / array->record_bytes * bytes);
    }
    return place;
}

/* Stores `value`, or loads a `type` if that is NULL. `word` counts from the start of the access's record. */
static LLVMValueRef move_part(const struct array *array, const struct access *access, int64_t word, LLVMTypeRef type,
                              LLVMValueRef value)
{
    const struct pass *pass = array->pass;
    int64_t bytes = element_bits(pass, type) / 8;
    int64_t records = (access->offset - offset_in_record(array, access)) / array->record_bytes;
    LLVMValueRef place = index_plane(array, accessed_pointer(access->instruction), array->planes[word].variable, bytes);
    place = emit_offset(pass, place, array->planes[word].offset + records * bytes);
    return value ? emit_store(pass, value, place, 1) : emit_load(pass, type, place, 1);
}

/* The same for a whole element, which may lie in several planes. */
static LLVMValueRef move_element(const struct array *array, const struct access *access, int64_t word,
                                 LLVMValueRef value)
{
    const struct pass *pass = array->pass;
    LLVMTypeRef type = element_type(accessed_type(access->instruction));
    int64_t count = element_words(array, access->instruction);
    if (count == field_words(array, word))
        return move_part(array, access, word, type, value);
    LLVMTypeRef part = integer_type(pass, 8 * (unsigned)array->word_bytes);
    LLVMTypeRef parts = LLVMVectorType(part, (unsigned)count);
    LLVMValueRef all = value ? LLVMBuildBitCast(pass->builder, value, parts, "") : LLVMGetPoison(parts);
    for (int64_t i = 0; i < count; i++) {
        LLVMValueRef index = constant_i32(pass, i);
        if (value)
            move_part(array, access, word + i, part, LLVMBuildExtractElement(pass->builder, all, index, ""));
        else
            all = LLVMBuildInsertElement(pass->builder, all, move_part(array, access, word + i, part, NULL), index, "");
    }
    return LLVMBuildBitCast(pass->builder, all, type, "");
}

static void move_access(const struct array *array, const struct access *access)
{
    const struct pass *pass = array->pass;
    LLVMBuilderRef builder = pass->builder;
    LLVMValueRef old = access->instruction;
    LLVMPositionBuilderBefore(builder, old);
    unsigned count = element_count(accessed_type(old));
    LLVMTypeRef elements = LLVMVectorType(element_type(accessed_type(old)), count);
    LLVMValueRef value = LLVMIsAStoreInst(old) ? LLVMBuildBitCast(builder, LLVMGetOperand(old, 0), elements, "")
                                               : LLVMGetPoison(elements);
    for (unsigned i = 0; i < count; i++) {
        int64_t word = offset_in_record(array, access) / array->word_bytes + i * element_words(array, old);
        LLVMValueRef index = constant_i32(pass, i);
        if (LLVMIsAStoreInst(old))
            move_element(array, access, word, LLVMBuildExtractElement(builder, value, index, ""));
        else
            value = LLVMBuildInsertElement(builder, value, move_element(array, access, word, NULL), index, "");
    }
    replace_instruction(old, LLVMIsAStoreInst(old) ? NULL : LLVMBuildBitCast(builder, value, LLVMTypeOf(old), ""));
}

/* Fields of one size share a variable, in which accesses with one index are seen to lie a constant apart. */
static void add_planes(struct array *array, int64_t words)
{
    const struct pass *pass = array->pass;
    int64_t records =
        (int64_t)LLVMABISizeOfType(pass->layout, LLVMGlobalGetValueType(array->variable)) / array->record_bytes + 1;
    /* An odd number of lines, so that the fields of a record do not meet in one set of the cache. */
    int64_t line = pass->unit.cache_line_bytes;
    int64_t plane_bytes = ((records * words * array->word_bytes / line + 1) | 1) * line, bytes = 0;
    int64_t end = array->record_bytes / array->word_bytes;
    for (int64_t word = 0; word < end; word += field_words(array, word)) {
        if (field_words(array, word) == words) {
            array->planes[word].offset = bytes;
            bytes += plane_bytes;
        }
    }
    if (!bytes)
        return;
    LLVMTypeRef type = LLVMArrayType2(integer_type(pass, 8), bytes);
    LLVMValueRef variable = LLVMAddGlobal(pass->module, type, "planes");
    LLVMSetInitializer(variable, LLVMGetUndef(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetSection(variable, LOCAL_MEMORY_SECTION);
    for (int64_t word = 0; word < end; word += field_words(array, word))
        if (field_words(array, word) == words)
            array->planes[word].variable = variable;
}

static void split_array(struct array *array)
{
    add_planes(array, 1);
    add_planes(array, 2);
    for (size_t i = 0; i < array->accesses.count; i++)
        move_access(array, &array->accesses.items[i]);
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
