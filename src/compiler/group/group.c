#include "compiler/group/group.h"

#include "abi/kernel.h"
#include "compiler/group/steps.h"
#include "compiler/support/walk.h"
#include "compiler/vectorize/vectorize.h"

static bool has_barriers(LLVMValueRef function)
{
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        if (calls_primitive(instruction, "barrier"))
            return true;
    return false;
}

/* The widest vector that leaves few lanes idle in a row, or in the group when that is one long row. */
static unsigned widest_fit(uint64_t length)
{
    unsigned width = KERNEL_MAX_WIDTH;
    while (width > 1 && (length + width - 1) / width * width > length + length / 4)
        width /= 2;
    return width;
}

static unsigned width_limit(const struct pass *pass)
{
    const struct kernel_variant *variant = &pass->variant;
    unsigned native = vectorize_native_width(pass);
    if (!variant->local_size[0])
        return variant->row_multiple > 2 * native ? variant->row_multiple : 2 * native;
    unsigned fit = widest_fit(variant->local_size[0]);
    /* One masked register beats narrower ones. */
    while (fit < native && fit < variant->local_size[0] && variant->local_size[0] >= 4)
        fit *= 2;
    return fit;
}

static void choose_lanes(struct group *group)
{
    struct pass *pass = group->pass;
    const uint32_t *size = pass->variant.local_size;
    group->has_barriers = has_barriers(group->item);
    group->width = pass->variant.width;
    if (!group->width && pass->is_debugged)
        group->width = 1;
    if (!group->width) {
        flow_canonicalize(pass, group->item);
        group->width = vectorize_choose_width(pass, group->item, item_shapes(group, false), width_limit(pass));
    }
    /* Only a group's last sub-group may be short. */
    bool has_one_row = size[1] == 1 && size[2] == 1;
    bool has_whole_rows = (size[0]                      ? size[0]
                           : pass->variant.row_multiple ? pass->variant.row_multiple
                                                        : 1) %
                              group->width ==
                          0;
    group->is_linear = (pass->traits & KERNEL_SEES_SUB_GROUPS) && !has_one_row && !has_whole_rows;
    pass_remark(pass, NULL, arena_format(pass->arena, "width %u", group->width));
}

static void widen_regions(struct group *group)
{
    for (size_t i = 0; i < group->regions.count && !group->pass->error; i++) {
        LLVMValueRef *function = &group->regions.items[i].function;
        if (group->width == 1)
            lower_single_lane(group->pass, *function);
        else
            *function = vectorize_function(group->pass, *function, item_shapes(group, false), group->width);
    }
}

static void assemble(struct group *group)
{
    LLVMValueRef entry = build_entry(group);
    optimize_entry(group, entry);
    finish_module(group, entry);
}

void build_group_function(struct pass *pass, LLVMValueRef kernel)
{
    static void (*const steps[])(struct group *) = {
        make_item_function,    optimize_item,       choose_lanes,       bind_lanes,    place_private_arrays,
        place_local_variables, lower_space_queries, split_into_regions, widen_regions, assemble,
    };
    struct group group = {pass, kernel, LLVMCountParams(kernel)};
    for (size_t i = 0; i < ARRAY_LEN(steps) && !pass->error; i++)
        steps[i](&group);
}
