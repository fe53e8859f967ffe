/*
 * Decide which work-items share a vector.
 *
 * Many kernels take dimension 0 for the row of a matrix, so that neighbouring lanes would be a whole row apart. Where
 * nothing ties a kernel to its groups, it runs in tiles instead, with the best dimension in the lanes.
 *
 * Needs:  the optimized, canonical work-item function.
 */
#include "compiler/analysis/cost.h"
#include "compiler/analysis/groups.h"
#include "compiler/analysis/waits.h"
#include "compiler/ir/registry.h"
#include "compiler/strategy/jam.h"
#include "compiler/strategy/strategy.h"

/* What the author chose gets the benefit of the doubt. */
static const double required_saving = 0.3;

/* Whether the kernel uses more of its group than ids and sizes. */
static bool asks_about_group(LLVMValueRef function)
{
    for (int which = ITEM_LINEAR_ID; which < ITEM_PARAMETER_COUNT; which++)
        if (which != ITEM_WORK_DIM && LLVMGetFirstUse(item_parameter(function, which)))
            return true;
    return false;
}

static bool may_run_in_tiles(const struct item *item, const struct shapes *shapes)
{
    const struct pass *pass = item->pass;
    const uint16_t *offered = pass->variant.tile_multiple;
    if (!(offered[0] || offered[1] || offered[2]) || asks_about_group(item->function) ||
        is_too_large_to_polish(item->strategy->tier, item->function))
        return false;
    return !(pass->traits & KERNEL_SEES_GROUPS) || find_group_uses(shapes, item->function).only_compute_ids;
}

static const struct shapes *shapes_along(const struct item *item, const struct flow *flow, int dimension,
                                         enum shape_kind step)
{
    struct shape *parameters = dimension_parameters(item->pass, item->function, dimension, (struct shape){step, 1});
    return shapes_analyze(item->pass, item->function, flow,
                          (struct shape_request){parameters, native_width(item->pass)});
}

static int best_dimension(const struct item *item, const struct flow *flow)
{
    bool is_offered[3];
    for (int d = 0; d < 3; d++)
        is_offered[d] = item->pass->variant.tile_multiple[d] && (!d || uses_dimension(item->function, d));
    if (!is_offered[1] && !is_offered[2])
        return 0;
    int best = -1;
    double least = 0;
    for (int d = 0; d < 3; d++) {
        if (!is_offered[d])
            continue;
        double cycles =
            cost_of(shapes_along(item, flow, d, SHAPE_STRIDED), true).cycles[width_level(native_width(item->pass))];
        cycles *= d ? 1 : 1 - required_saving;
        if (best < 0 || cycles < least) {
            best = d;
            least = cycles;
        }
    }
    return best;
}

static void choose_tiles(const struct item *item, const struct flow *flow, struct strategy *strategy)
{
    const struct kernel_variant *variant = &item->pass->variant;
    int dimension = best_dimension(item, flow);
    strategy->runs_in_tiles = true;
    strategy->lane_dimension = dimension;
    struct geometry *tile = &strategy->geometry;
    tile->local_size[0] = 0;
    tile->local_size[1] = variant_is_flat(variant, 1) ? 1 : 0;
    tile->local_size[2] = 1;
    tile->row_multiple = variant->tile_multiple[dimension] ? variant->tile_multiple[dimension] : 1;
    tile->global_size[0] = variant->global_size[dimension];
    tile->global_size[dimension] = variant->global_size[0];
    if (dimension)
        pass_remark(item->pass, NULL,
                    "lanes follow dimension %d: its accesses are more regular than those of dimension 0", dimension);
}

static bool crosses_rows(const struct item *item, const struct geometry *geometry)
{
    struct pass *pass = item->pass;
    unsigned width = pass->variant.width;
    /* Only a group's last sub-group may be short. */
    if (pass->traits & KERNEL_SEES_SUB_GROUPS)
        return width && geometry->row_multiple % width &&
               (geometry->local_size[1] != 1 || geometry->local_size[2] != 1);
    return geometry->local_size[0] < MIN_VECTOR_ROW && geometry_items(geometry) >= 2 * (uint64_t)MIN_VECTOR_ROW &&
           width != 1 && !pass->variant.checks && item->strategy->tier->optimizes;
}

/* In groups of 8 by 8, say, half a register of 16 lanes is all that a vector can ever be. */
static void fit_registers(struct pass *pass, const struct geometry *geometry)
{
    uint64_t lanes = geometry->is_linear ? geometry_items(geometry) : geometry->local_size[0];
    if (pass->traits & KERNEL_SEES_SUB_GROUPS)
        lanes = pass->variant.width;
    if (lanes < MIN_VECTOR_ROW || lanes > pass->unit.min_float_lanes)
        return;
    pass->unit.float_lanes = pass->unit.min_float_lanes;
    pass->known_shapes = NULL;
}

static void choose_jam(const struct item *item, const struct flow *flow, struct strategy *strategy)
{
    struct pass *pass = item->pass;
    const struct kernel_variant *variant = &pass->variant;
    int row_dimension = strategy->lane_dimension == 1 ? 0 : 1;
    unsigned factor = strategy->runs_in_tiles ? variant->tile_multiple[row_dimension]
                                              : variant->local_size[1] & -variant->local_size[1];
    if (factor < 2 || !uses_dimension(item->function, row_dimension) || !strategy->tier->is_hot ||
        !(variant->flags & VARIANT_NARROW_IDS) || strategy->geometry.is_linear || variant->checks ||
        (pass->traits & KERNEL_SEES_SUB_GROUPS))
        return;
    strategy->jammed_rows = rows_worth_jamming(shapes_along(item, flow, strategy->lane_dimension, SHAPE_STRIDED),
                                               shapes_along(item, flow, row_dimension, SHAPE_VARYING), factor);
    if (strategy->jammed_rows > 1)
        pass_remark(pass, NULL, "%u rows at a time: they have loads or arithmetic in common", strategy->jammed_rows);
}

static bool arrange(const struct item *item)
{
    struct pass *pass = item->pass;
    struct strategy *strategy = next_strategy(item);
    const struct shapes *shapes = strategy->considers_lanes ? item_shapes(item) : NULL;
    if (!shapes)
        return false;
    struct waits waits = pass->traits & KERNEL_SYNCHRONIZES ? find_waits(pass, shapes->flow) : (struct waits){0};
    strategy->may_wait = waits.headers.count;
    strategy->retries = waits.retried.count;
    if (strategy->tier->optimizes && !strategy->may_wait && may_run_in_tiles(item, shapes))
        choose_tiles(item, shapes->flow, strategy);
    strategy->geometry.is_linear = crosses_rows(item, &strategy->geometry);
    if (strategy->geometry.is_linear)
        pass_remark(pass, NULL, "vectors go on across rows: one row does not fill them");
    fit_registers(pass, &strategy->geometry);
    choose_jam(item, shapes->flow, strategy);
    /* The ranges of the ids have changed. */
    if (strategy->runs_in_tiles)
        pass->known_shapes = NULL;
    return false;
}

NAMED_PASS(arrange, .on_item = arrange);
