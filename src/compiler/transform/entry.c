/*
 * The function that the library calls: for each group, for each region that it comes to, for each vector of
 * work-items, run the region.
 *
 * Needs:  the regions, each at the group's width.
 * Leaves: the entry with the regions inlined, and the constant that tells the library how much scratch it needs.
 */
#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <stddef.h>
#include <stdlib.h>

#include "abi/kernel.h"
#include "bridge/ir.h"
#include "bridge/variables.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/strategy/strategy.h"

enum { ENTRY_LAUNCH, ENTRY_LOCAL_ARGUMENTS, ENTRY_SCRATCH, ENTRY_FIRST_GROUP, ENTRY_END_GROUP, ENTRY_PARAMETER_COUNT };

struct entry {
    const struct item *item;
    struct pass *pass;
    LLVMValueRef kernel;
    unsigned region_count;
    LLVMValueRef function;
    /* For the next call of a region: the kernel's arguments, then those of enum item_parameter. */
    LLVMValueRef *arguments;
    LLVMValueRef *values;
    LLVMValueRef records;
    uint64_t record_bytes;
    /* For a debugger: the stack slot that holds the present record. */
    LLVMValueRef record_slot;
    LIST(LLVMValueRef) calls;
};

/* Without barriers there is only one. */
static bool has_regions(const struct entry *e)
{
    return e->region_count > 1;
}

static LLVMValueRef launch_field(const struct entry *e, size_t offset, LLVMTypeRef type)
{
    return emit_load(e->pass, type, emit_offset(e->pass, LLVMGetParam(e->function, ENTRY_LAUNCH), (int64_t)offset), 4);
}

static void load_triple(const struct entry *e, enum item_parameter first, size_t offset)
{
    LLVMTypeRef type = item_parameter_type(e->pass, first);
    for (int d = 0; d < 3; d++) {
        int64_t constant;
        e->values[first + d] = is_constant_parameter(e->pass, &e->item->strategy->geometry, first + d, &constant)
                                   ? constant_of(type, constant)
                                   : launch_field(e, offset + d * sizeof(uint64_t), type);
    }
}

static void load_arguments(const struct entry *e)
{
    const struct pass *pass = e->pass;
    LLVMValueRef block = launch_field(e, offsetof(struct kernel_launch, arguments), pointer_type(pass));
    for (unsigned i = 0; i < item_argument_count(e->item->function); i++) {
        LLVMValueRef place = emit_offset(
            pass, block, strtoll(string_attribute(pass, e->kernel, i + 1, ITEM_OFFSET_ATTRIBUTE), NULL, 10));
        if (is_local_argument(e->kernel, i))
            e->arguments[i] = emit_indexed(pass, LLVMGetParam(e->function, ENTRY_LOCAL_ARGUMENTS),
                                           emit_load(pass, integer_type(pass, 64), place, 1), 1);
        else if (has_attribute(e->kernel, i + 1, "byval"))
            e->arguments[i] = place;
        else
            e->arguments[i] = emit_load(pass, LLVMTypeOf(LLVMGetParam(e->kernel, i)), place, 1);
    }
}

static void load_launch(const struct entry *e)
{
    const struct pass *pass = e->pass;
    load_triple(e, ITEM_GLOBAL_SIZE, offsetof(struct kernel_launch, global_size));
    load_triple(e, ITEM_GLOBAL_OFFSET, offsetof(struct kernel_launch, global_offset));
    load_triple(e, ITEM_GROUP_COUNT, offsetof(struct kernel_launch, group_count));
    load_triple(e, ITEM_ENQUEUED_LOCAL_SIZE, offsetof(struct kernel_launch, local_size));
    e->values[ITEM_WORK_DIM] = launch_field(e, offsetof(struct kernel_launch, work_dim), integer_type(pass, 32));
    e->values[ITEM_LANE_ID] = constant_i32(pass, 0);
    e->values[ITEM_LANE_COUNT] = constant_i32(pass, e->item->strategy->width);
    e->values[ITEM_LAUNCH] = LLVMGetParam(e->function, ENTRY_LAUNCH);
    e->values[ITEM_LOCAL_ARGUMENTS] = LLVMGetParam(e->function, ENTRY_LOCAL_ARGUMENTS);
    struct area uniforms = item_area(e->item, ITEM_UNIFORMS_AFTER);
    for (int which = ITEM_UNIFORMS_BEFORE; which <= ITEM_UNIFORMS_AFTER; which++) {
        e->values[which] = emit_slot(pass, LLVMArrayType2(integer_type(pass, 8), uniforms.size));
        LLVMSetAlignment(e->values[which], (unsigned)uniforms.alignment);
    }
}

/* Takes `size` bytes and the padding after them. The scratch area itself is aligned only to KERNEL_MEMORY_ALIGNMENT. */
static LLVMValueRef take_scratch(const struct entry *e, struct area *scratch, uint64_t size, uint64_t alignment)
{
    const struct pass *pass = e->pass;
    uint64_t slack = alignment > KERNEL_MEMORY_ALIGNMENT ? alignment - KERNEL_MEMORY_ALIGNMENT : 0;
    uint64_t offset = area_take(scratch, slack + size + KERNEL_LOCAL_PADDING, KERNEL_MEMORY_ALIGNMENT);
    LLVMValueRef start = emit_offset(pass, LLVMGetParam(e->function, ENTRY_SCRATCH), (int64_t)(offset + slack));
    if (!slack)
        return start;
    LLVMValueRef arguments[] = {start, constant_i64(pass, -(int64_t)alignment)};
    return emit_intrinsic(pass, "llvm.ptrmask", pointer_type(pass), arguments, 2);
}

/* The scratch area is: padding, local variables, padding, one record or one for each vector, padding. */
static void lay_out_scratch(struct entry *e)
{
    const struct pass *pass = e->pass;
    const struct item *item = e->item;
    struct area scratch = {KERNEL_LOCAL_PADDING};
    struct area locals = item_area(item, ITEM_LOCAL_VARIABLES);
    struct area record = item_area(item, ITEM_RECORD);
    e->values[ITEM_LOCAL_VARIABLES] = take_scratch(e, &scratch, locals.size, locals.alignment);
    e->record_bytes = area_take(&record, 0, record.alignment);
    e->records = take_scratch(e, &scratch, has_regions(e) ? 0 : e->record_bytes, record.alignment);

    unsigned items = item->strategy->width * item->strategy->jammed_rows;
    uint64_t per_item = has_regions(e) ? (e->record_bytes + items - 1) / items : 0;
    struct kernel_needs fields = {scratch.size,
                                  per_item,
                                  (uint16_t)item->strategy->width,
                                  (uint16_t)item->strategy->jammed_rows,
                                  item->strategy->runs_in_tiles ? (uint8_t)(item->strategy->lane_dimension + 1) : 0,
                                  item->strategy->prospects};
    LLVMValueRef value = LLVMConstStringInContext2(pass->context, (const char *)&fields, sizeof fields, true);
    LLVMValueRef needs = LLVMAddGlobal(pass->module, LLVMTypeOf(value), KERNEL_NEEDS_SYMBOL);
    LLVMSetInitializer(needs, value);
    LLVMSetGlobalConstant(needs, true);
}

static void declare_variables(struct entry *e)
{
    if (!e->pass->moved_variables.count)
        return;
    LLVMValueRef local_slot = emit_slot(e->pass, pointer_type(e->pass));
    LLVMBuildStore(e->pass->builder, e->values[ITEM_LOCAL_VARIABLES], local_slot);
    e->record_slot = emit_slot(e->pass, pointer_type(e->pass));
    for (const struct moved_variable *v = e->pass->moved_variables.items;
         v < e->pass->moved_variables.items + e->pass->moved_variables.count; v++)
        bridge_place_declaration(v->declaration, v->area == ITEM_RECORD ? e->record_slot : local_slot, v->offset);
}

/* Neither operand nor the result is negative. */
static LLVMValueRef count_up(const struct entry *e, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    LLVMBuilderRef builder = e->pass->builder;
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, a, LLVMBuildZExtOrBitCast(builder, b, LLVMTypeOf(a), ""), "");
    if (LLVMIsAInstruction(result)) {
        LLVMSetNUW(result, true);
        LLVMSetNSW(result, LLVMGetIntTypeWidth(LLVMTypeOf(a)) == 32);
    }
    return result;
}

static void locate_group(const struct entry *e, int d)
{
    LLVMBuilderRef builder = e->pass->builder;
    LLVMValueRef *v = e->values + d;
    LLVMValueRef start = count_up(e, LLVMMul, v[ITEM_GROUP_ID], v[ITEM_ENQUEUED_LOCAL_SIZE]);
    v[ITEM_ORIGIN] = count_up(e, LLVMAdd, start, v[ITEM_GLOBAL_OFFSET]);
    v[ITEM_LOCAL_SIZE] = v[ITEM_ENQUEUED_LOCAL_SIZE];
    if (e->item->strategy->geometry.local_size[d])
        return;
    LLVMValueRef left = count_up(e, LLVMSub, v[ITEM_GLOBAL_SIZE], start);
    LLVMValueRef whole = LLVMBuildZExtOrBitCast(builder, v[ITEM_LOCAL_SIZE], LLVMTypeOf(left), "");
    v[ITEM_LOCAL_SIZE] = LLVMBuildTruncOrBitCast(builder, emit_binary_intrinsic(e->pass, "llvm.umin", left, whole),
                                                 LLVMTypeOf(v[ITEM_LOCAL_SIZE]), "");
}

static LLVMValueRef call_inline(struct entry *e, LLVMValueRef function)
{
    LLVMValueRef call = LLVMBuildCall2(e->pass->builder, LLVMGlobalGetValueType(function), function, e->arguments,
                                       item_argument_count(e->item->function) + ITEM_PARAMETER_COUNT, "");
    LIST_PUSH(e->pass->arena, e->calls, call);
    return call;
}

static void set_id(const struct entry *e, int d, LLVMValueRef id)
{
    e->values[ITEM_LOCAL_ID + d] = id;
    e->values[ITEM_GLOBAL_ID + d] = count_up(e, LLVMAdd, e->values[ITEM_ORIGIN + d], id);
}

static void set_linear_id(const struct entry *e)
{
    LLVMValueRef *v = e->values;
    v[ITEM_LINEAR_ID] = v[ITEM_LOCAL_ID + 2];
    for (int d = 1; d >= 0; d--)
        v[ITEM_LINEAR_ID] =
            count_up(e, LLVMAdd, count_up(e, LLVMMul, v[ITEM_LINEAR_ID], v[ITEM_LOCAL_SIZE + d]), v[ITEM_LOCAL_ID + d]);
}

/* With barriers, each vector has a record of its own, in the order of the loops. */
static LLVMValueRef locate_record(const struct entry *e, LLVMValueRef row_length)
{
    LLVMBuilderRef builder = e->pass->builder;
    LLVMValueRef *v = e->values;
    if (!has_regions(e) || !e->record_bytes)
        return e->records;
    LLVMValueRef width = constant_i32(e->pass, e->item->strategy->width);
    LLVMValueRef row =
        count_up(e, LLVMAdd, count_up(e, LLVMMul, v[ITEM_LOCAL_ID + 2], v[ITEM_LOCAL_SIZE + 1]), v[ITEM_LOCAL_ID + 1]);
    row = LLVMBuildExactUDiv(builder, row, constant_i32(e->pass, e->item->strategy->jammed_rows), "");
    LLVMValueRef vectors = LLVMBuildUDiv(
        builder, count_up(e, LLVMAdd, row_length, constant_i32(e->pass, e->item->strategy->width - 1)), width, "");
    LLVMValueRef first =
        emit_stepped(e->pass, e->records, count_up(e, LLVMMul, row, vectors), (int64_t)e->record_bytes);
    return emit_stepped(e->pass, first, LLVMBuildExactUDiv(builder, v[ITEM_LOCAL_ID], width, ""),
                        (int64_t)e->record_bytes);
}

/* Brings the end of a row forward to the next vector, if that is idle. */
static void skip_idle_vectors(struct entry *e, LLVMValueRef idle_test, struct counted_loop *row)
{
    set_id(e, 0, count_up(e, LLVMAdd, row->counter, constant_i32(e->pass, row->step)));
    set_linear_id(e);
    row->stop = call_inline(e, idle_test);
}

static void run_region(struct entry *e, unsigned number)
{
    const struct pass *pass = e->pass;
    LLVMValueRef *v = e->values;
    LLVMValueRef row_length =
        e->item->strategy->geometry.is_linear ? emit_group_items(pass, v + ITEM_LOCAL_SIZE) : v[ITEM_LOCAL_SIZE];
    bool runs_columns = e->item->strategy->runs_columns;
    bool only_steers =
        has_string_attribute(find_region(pass, number), LLVMAttributeFunctionIndex, ITEM_STEERS_ATTRIBUTE);
    const int order[] = {2, runs_columns ? 0 : 1, runs_columns ? 1 : 0};
    const unsigned steps[] = {e->item->strategy->width, e->item->strategy->jammed_rows, 1};
    struct counted_loop loops[3];
    for (int i = 0; i < 3; i++) {
        int d = order[i];
        bool runs_once = only_steers || (d && e->item->strategy->geometry.is_linear);
        LLVMValueRef limit = runs_once ? constant_i32(pass, 1) : d ? v[ITEM_LOCAL_SIZE + d] : row_length;
        loops[i] = begin_counted_loop(pass, limit, steps[d]);
        set_id(e, d, loops[i].counter);
    }
    set_linear_id(e);
    v[ITEM_RECORD] = locate_record(e, row_length);
    if (e->record_slot)
        LLVMBuildStore(pass->builder, v[ITEM_RECORD], e->record_slot);
    call_inline(e, find_region(pass, number));
    if (find_idle_test(pass, number) && loops[2].limit)
        skip_idle_vectors(e, find_idle_test(pass, number), &loops[2]);
    for (int i = 2; i >= 0; i--)
        end_counted_loop(pass, loops[i]);
}

static void run_group(struct entry *e)
{
    const struct pass *pass = e->pass;
    const struct item *item = e->item;
    LLVMValueRef uniforms = e->values[ITEM_UNIFORMS_AFTER];
    LLVMBasicBlockRef *starts = ARENA_NEW(pass->arena, LLVMBasicBlockRef, e->region_count);
    for (unsigned i = 0; i < e->region_count; i++)
        starts[i] = append_block(pass);
    LLVMBasicBlockRef done = append_block(pass);
    LLVMBuildBr(pass->builder, starts[0]);
    for (unsigned i = 0; i < e->region_count; i++) {
        LLVMPositionBuilderAtEnd(pass->builder, starts[i]);
        if (i)
            LLVMBuildMemCpy(pass->builder, e->values[ITEM_UNIFORMS_BEFORE], 1, uniforms, 1,
                            constant_i64(pass, (int64_t)item_area(item, ITEM_UNIFORMS_AFTER).size));
        emit_store(pass, constant_i32(pass, 0), uniforms, sizeof(int32_t));
        run_region(e, i);
        LLVMValueRef next = emit_load(pass, integer_type(pass, 32), uniforms, sizeof(int32_t));
        LLVMValueRef choice = LLVMBuildSwitch(pass->builder, next, done, 0);
        const char *successors =
            string_attribute(pass, find_region(pass, i), LLVMAttributeFunctionIndex, ITEM_SUCCESSORS_ATTRIBUTE);
        for (char *rest; *successors; successors = rest) {
            long long successor = strtoll(successors, &rest, 10);
            assert(successor > 0 && successor < e->region_count);
            LLVMAddCase(choice, constant_i32(pass, successor), starts[successor]);
        }
    }
    LLVMPositionBuilderAtEnd(pass->builder, done);
}

/* Divides once, and then counts the group ids up like the digits of a number. */
static void run_groups(struct entry *e)
{
    const struct pass *pass = e->pass;
    LLVMBuilderRef builder = pass->builder;
    LLVMTypeRef type = item_parameter_type(e->pass, ITEM_GROUP_ID);
    LLVMValueRef *v = e->values;
    LLVMValueRef rest = LLVMGetParam(e->function, ENTRY_FIRST_GROUP);
    LLVMValueRef count = LLVMBuildSub(builder, LLVMGetParam(e->function, ENTRY_END_GROUP), rest, "");
    int last = !variant_is_flat(&pass->variant, 2) ? 2 : !variant_is_flat(&pass->variant, 1) ? 1 : 0;
    LLVMValueRef ids[3];
    for (int d = 0; d <= last; d++) {
        LLVMValueRef radix = LLVMBuildZExtOrBitCast(builder, v[ITEM_GROUP_COUNT + d], LLVMTypeOf(rest), "");
        LLVMValueRef id = d < last ? LLVMBuildURem(builder, rest, radix, "") : rest;
        ids[d] = emit_slot(pass, type);
        LLVMBuildStore(builder, LLVMBuildTruncOrBitCast(builder, id, type, ""), ids[d]);
        rest = d < last ? LLVMBuildUDiv(builder, rest, radix, "") : NULL;
    }
    struct counted_loop groups = begin_counted_loop(pass, count, 1);
    for (int d = 0; d < 3; d++) {
        v[ITEM_GROUP_ID + d] = d <= last ? emit_read_slot(pass, ids[d]) : constant_of(type, 0);
        locate_group(e, d);
    }
    run_group(e);
    LLVMValueRef carry = constant_of(type, 1);
    for (int d = 0; d <= last; d++) {
        LLVMValueRef id = count_up(e, LLVMAdd, v[ITEM_GROUP_ID + d], carry);
        carry = LLVMBuildICmp(builder, LLVMIntEQ, id, v[ITEM_GROUP_COUNT + d], "");
        LLVMBuildStore(builder, d < last ? LLVMBuildSelect(builder, carry, constant_of(type, 0), id, "") : id, ids[d]);
    }
    end_counted_loop(pass, groups);
}

static bool has_streams(const struct item *item)
{
    for (unsigned i = 0; i < item_argument_count(item->function); i++)
        if (has_string_attribute(item->function, i + 1, ITEM_STREAMED_ATTRIBUTE))
            return true;
    return false;
}

static bool build_entry(const struct item *item)
{
    struct pass *pass = item->pass;
    struct entry e = {item, pass, find_kernel(pass)};
    while (find_region(pass, e.region_count))
        e.region_count++;
    if (!e.region_count)
        return false;
    LLVMTypeRef pointer = pointer_type(pass);
    LLVMTypeRef types[ENTRY_PARAMETER_COUNT] = {pointer, pointer, pointer, integer_type(pass, 64),
                                                integer_type(pass, 64)};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(pass->context), types, ENTRY_PARAMETER_COUNT, false);
    e.function = add_function(pass, entry_name(pass), type, e.kernel);
    e.arguments = ARENA_NEW(pass->arena, LLVMValueRef, LLVMCountParams(item->function));
    e.values = e.arguments + item_argument_count(item->function);
    LLVMSetLinkage(e.function, LLVMExternalLinkage);
    add_attribute(pass, e.function, ENTRY_SCRATCH + 1, "align", KERNEL_MEMORY_ALIGNMENT);

    load_arguments(&e);
    load_launch(&e);
    lay_out_scratch(&e);
    declare_variables(&e);
    run_groups(&e);
    if (has_streams(item))
        emit_intrinsic(pass, pass->unit.store_fence, LLVMVoidTypeInContext(pass->context), NULL, 0);
    LLVMBuildRetVoid(pass->builder);
    for (size_t i = 0; i < e.calls.count; i++)
        bridge_inline_call(e.calls.items[i]);

    /* The calls had no source line, so all that was inlined still has the kernel as its outermost scope. */
    LLVMMetadataRef scope = LLVMGetSubprogram(e.kernel);
    if (scope) {
        LLVMSetSubprogram(e.kernel, NULL);
        LLVMSetSubprogram(e.function, scope);
    }
    return true;
}

NAMED_PASS(build_entry, .on_item = build_entry);
