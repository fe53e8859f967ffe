#include "compiler/ir/item.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "abi/kernel.h"
#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"

/* Holds the size and the alignment. */
#define AREA_ATTRIBUTE "weft.area"

LLVMValueRef find_kernel(const struct pass *pass)
{
    FOR_FUNCTIONS (function, pass->module)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            return function;
    return NULL;
}

const char *region_name(const struct pass *pass, unsigned number)
{
    return arena_format(pass->arena, "weft.region.%u", number);
}

const char *idle_test_name(const struct pass *pass, unsigned number)
{
    return arena_format(pass->arena, "weft.idle.%u", number);
}

const char *entry_name(const struct pass *pass)
{
    return arena_format(pass->arena, KERNEL_ENTRY_PREFIX "%s", ir_name(find_kernel(pass)));
}

LLVMValueRef find_region(const struct pass *pass, unsigned number)
{
    return LLVMGetNamedFunction(pass->module, region_name(pass, number));
}

LLVMValueRef find_idle_test(const struct pass *pass, unsigned number)
{
    return LLVMGetNamedFunction(pass->module, idle_test_name(pass, number));
}

LLVMValueRef find_entry(const struct pass *pass)
{
    LLVMValueRef entry = LLVMGetLastFunction(pass->module);
    while (entry && !ir_name_starts(entry, KERNEL_ENTRY_PREFIX))
        entry = LLVMGetPreviousFunction(entry);
    return entry;
}

unsigned item_argument_count(LLVMValueRef function)
{
    return LLVMCountParams(function) - ITEM_PARAMETER_COUNT;
}

LLVMValueRef item_parameter(LLVMValueRef function, enum item_parameter which)
{
    return LLVMGetParam(function, item_argument_count(function) + which);
}

int item_parameter_of(LLVMValueRef value)
{
    return LLVMIsAArgument(value) ? parameter_index(value) - (int)item_argument_count(LLVMGetParamParent(value)) : -1;
}

LLVMTypeRef item_parameter_type(const struct pass *pass, enum item_parameter which)
{
    if (which >= ITEM_LAUNCH)
        return pointer_type(pass);
    bool is_narrow = which >= ITEM_LOCAL_ID || (pass->variant.flags & VARIANT_NARROW_IDS);
    return integer_type(pass, is_narrow ? 32 : 64);
}

bool is_local_argument(LLVMValueRef function, unsigned index)
{
    return has_string_attribute(function, index + 1, LOCAL_MEMORY_ATTRIBUTE);
}

bool has_barriers(LLVMValueRef function)
{
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        if (calls_primitive(instruction, "barrier"))
            return true;
    return false;
}

bool is_marked_memory(LLVMValueRef pointer, const char *attribute)
{
    LLVMValueRef object = bridge_underlying_object(pointer);
    int index = parameter_index(object);
    return index >= 0 && has_string_attribute(LLVMGetParamParent(object), (unsigned)index + 1, attribute);
}

bool is_owned_memory(LLVMValueRef pointer)
{
    return is_marked_memory(pointer, ITEM_OWNED_ATTRIBUTE);
}

bool is_local_variable(LLVMValueRef value)
{
    const char *section = LLVMIsAGlobalVariable(value) ? LLVMGetSection(value) : NULL;
    return section && strcmp(section, LOCAL_MEMORY_SECTION) == 0;
}

uint64_t area_take(struct area *area, uint64_t size, uint64_t alignment)
{
    uint64_t offset = (area->size + alignment - 1) / alignment * alignment;
    area->size = offset + size;
    area->alignment = alignment > area->alignment ? alignment : area->alignment;
    return offset;
}

static unsigned attribute_index(const struct item *item, enum item_parameter which)
{
    return item_argument_count(item->function) + which + 1;
}

struct area item_area(const struct item *item, enum item_parameter area)
{
    char *rest;
    uint64_t size =
        strtoull(string_attribute(item->pass, item->function, attribute_index(item, area), AREA_ATTRIBUTE), &rest, 10);
    return (struct area){size, *rest ? strtoull(rest, NULL, 10) : 1};
}

uint64_t item_take(const struct item *item, enum item_parameter area, uint64_t size, uint64_t alignment)
{
    struct area taken = item_area(item, area);
    uint64_t offset = area_take(&taken, size, alignment);
    set_string_attribute(item->pass, item->function, attribute_index(item, area), AREA_ATTRIBUTE,
                         arena_format(item->pass->arena, "%" PRIu64 " %" PRIu64, taken.size, taken.alignment));
    return offset;
}

LLVMValueRef emit_group_items(const struct pass *pass, const LLVMValueRef local_size[3])
{
    return LLVMBuildNUWMul(pass->builder, LLVMBuildNUWMul(pass->builder, local_size[0], local_size[1], ""),
                           local_size[2], "");
}

bool uses_dimension(LLVMValueRef function, int d)
{
    return LLVMGetFirstUse(item_parameter(function, ITEM_GLOBAL_ID + d)) ||
           LLVMGetFirstUse(item_parameter(function, ITEM_LOCAL_ID + d)) ||
           LLVMGetFirstUse(item_parameter(function, ITEM_GROUP_ID + d));
}
