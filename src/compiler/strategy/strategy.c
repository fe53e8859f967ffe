#include "compiler/strategy/strategy.h"

const struct strategy *initial_strategy(const struct pass *pass)
{
    const struct kernel_variant *variant = &pass->variant;
    struct strategy *strategy = ARENA_NEW(pass->arena, struct strategy, 1);
    *strategy = (struct strategy){
        .tier = tier_of(pass),
        .geometry = geometry_of_variant(variant),
        .jammed_rows = 1,
        .width = variant->width ? variant->width : 1,
    };
    /* A hot variant of width 1 may take turns with wider ones, so it must get the same tiles. */
    strategy->considers_lanes =
        variant->width > 1 || strategy->tier->is_hot || (!variant->width && strategy->tier->optimizes);
    return strategy;
}

struct strategy *next_strategy(const struct item *item)
{
    struct strategy *strategy = ARENA_NEW(item->pass->arena, struct strategy, 1);
    *strategy = *item->strategy;
    item->pass->strategy = strategy;
    return strategy;
}

bool strategy_restructures(const struct strategy *strategy)
{
    return strategy->considers_lanes && strategy->tier->optimizes;
}

const struct shapes *lane_shapes(const struct item *item, LLVMValueRef function, unsigned width)
{
    struct pass *pass = item->pass;
    /* Once it is cut into regions, the work-item function has no body. */
    if (LLVMIsDeclaration(function))
        return NULL;
    const struct flow *flow = flow_analyze(pass, function);
    struct shape_request request = {lane_parameters(pass, function, &item->strategy->geometry), width};
    return pass->error ? NULL : shapes_analyze(pass, function, flow, request);
}

const struct shapes *item_shapes(const struct item *item)
{
    if (!item->pass->known_shapes)
        item->pass->known_shapes = lane_shapes(item, item->function, native_width(item->pass));
    return item->pass->known_shapes;
}
