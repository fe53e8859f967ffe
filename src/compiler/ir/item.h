/*
 * The functions that a kernel becomes on its way to machine code. All that passes hand on is in the IR, so that each
 * can run alone on its text.
 *
 *     weft.item        does the work of one work-item; its parameters are the kernel's, then `enum item_parameter`
 *     weft.region.N    the part of that from the start (N = 0) or a barrier up to the next barriers
 *     weft.idle.N      tells from the same arguments that a work-item and the rest of its row can skip region N
 *     weft_kernel.NAME the entry, which loops over groups, regions and work-items
 */
#ifndef WEFTCL_COMPILER_IR_ITEM_H
#define WEFTCL_COMPILER_IR_ITEM_H

#include "compiler/ir/pass.h"

/* The parameters that follow the kernel's own in the work-item function. Those before ITEM_LINEAR_ID come in threes. */
enum item_parameter {
    ITEM_GLOBAL_ID = 0,
    ITEM_GROUP_ID = 3,
    ITEM_GLOBAL_SIZE = 6,
    ITEM_GLOBAL_OFFSET = 9,
    ITEM_GROUP_COUNT = 12,
    ITEM_ORIGIN = 15, /* the global id of the group's first work-item */
    ITEM_LOCAL_ID = 18,
    ITEM_LOCAL_SIZE = 21,
    ITEM_ENQUEUED_LOCAL_SIZE = 24,
    ITEM_LINEAR_ID = 27,
    ITEM_WORK_DIM,
    ITEM_LANE_ID,
    ITEM_LANE_COUNT,
    ITEM_LAUNCH,
    ITEM_LOCAL_ARGUMENTS,
    ITEM_LOCAL_VARIABLES,
    /* This vector's share of the scratch area: its private arrays and its values that are live across barriers. */
    ITEM_RECORD,
    /* Values that all work-items share, as they were at the last barrier and as they will be at the next. */
    ITEM_UNIFORMS_BEFORE,
    ITEM_UNIFORMS_AFTER,
    ITEM_PARAMETER_COUNT,
};

/* String attributes of the kernel's own parameters. The first is an offset in the argument block. */
#define ITEM_OFFSET_ATTRIBUTE "weft.offset"
/* Whole cache lines of its memory are best written past the cache. The entry issues the fence. */
#define ITEM_STREAMED_ATTRIBUTE "weft.streamed"
/* It points to a `struct image_view`, which nothing changes during a launch. */
#define ITEM_IMAGE_ATTRIBUTE "weft.image"
/* Of any pointer parameter: only this thread uses its memory, which is padded by a vector on each side. */
#define ITEM_OWNED_ATTRIBUTE "weft.owned"
/* Of a region: the numbers of those that may follow it, each with a space before. */
#define ITEM_SUCCESSORS_ATTRIBUTE "weft.successors"
/* Of a region that only decides how the group goes on, which one work-item can do for all. */
#define ITEM_STEERS_ATTRIBUTE "weft.steers"

/* What a pass over the work-item function is given. */
struct item {
    struct pass *pass;
    LLVMValueRef function;
    const struct strategy *strategy;
};

/* The bytes behind ITEM_LOCAL_VARIABLES, ITEM_RECORD or ITEM_UNIFORMS_AFTER, which are handed out in order. */
struct area {
    uint64_t size;
    uint64_t alignment;
};

/* A variable in such an area that a debugger is to find. */
struct moved_variable {
    LLVMDbgRecordRef declaration;
    enum item_parameter area;
    uint64_t offset;
};

#define ITEM_NAME "weft.item"

/* Each gives NULL if there is none. The kernel is the first function that is visible outside the module. */
LLVMValueRef find_kernel(const struct pass *pass);
LLVMValueRef find_region(const struct pass *pass, unsigned number);
LLVMValueRef find_idle_test(const struct pass *pass, unsigned number);
LLVMValueRef find_entry(const struct pass *pass);
const char *region_name(const struct pass *pass, unsigned number);
const char *idle_test_name(const struct pass *pass, unsigned number);
const char *entry_name(const struct pass *pass);

/* These take the work-item function or any other with its parameters. */
unsigned item_argument_count(LLVMValueRef function);
LLVMValueRef item_parameter(LLVMValueRef function, enum item_parameter which);
/* The `enum item_parameter` that a value is, or a negative number. */
int item_parameter_of(LLVMValueRef value);
LLVMTypeRef item_parameter_type(const struct pass *pass, enum item_parameter which);
bool is_local_argument(LLVMValueRef function, unsigned index);
bool has_barriers(LLVMValueRef function);
/* Whether a pointer is derived from a parameter with the attribute. */
bool is_marked_memory(LLVMValueRef pointer, const char *attribute);
bool is_owned_memory(LLVMValueRef pointer);
/* One that has not been placed yet. */
bool is_local_variable(LLVMValueRef value);

/* Each of these two returns the offset of the new bytes. */
uint64_t area_take(struct area *area, uint64_t size, uint64_t alignment);
uint64_t item_take(const struct item *item, enum item_parameter area, uint64_t size, uint64_t alignment);
struct area item_area(const struct item *item, enum item_parameter area);

LLVMValueRef emit_group_items(const struct pass *pass, const LLVMValueRef local_size[3]);

/* Whether the work-item function reads an id of dimension `d`. */
bool uses_dimension(LLVMValueRef function, int d);

#endif
