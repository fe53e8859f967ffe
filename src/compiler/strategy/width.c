/*
 * Choose the number of work-items per vector: the one with the least time by analysis/cost.h, with a price on the size
 * of the code. The runners-up are named to the library, which may try them once the kernel is hot.
 *
 * Needs:  the canonical work-item function, as it has been arranged.
 */
#include <math.h>

#include "compiler/analysis/cost.h"
#include "compiler/analysis/lockstep.h"
#include "compiler/ir/registry.h"
#include "compiler/strategy/memory.h"
#include "compiler/strategy/strategy.h"

/* The estimate cannot know how evenly lanes finish, how branches are predicted, or what the caches hold. */
static const double close_ratio = 1.8;
static const double doubtful_ratio = 2.5;
static const double hopeless_ratio = 4;
/* A width that was chosen for its size, at this multiple of a whole register's time, is soon replaced. */
static const double hasty_ratio = 3;
/* Of the size that is worth doubling the time: so much more code than at one register is worth it too. */
static const double excess_share = 0.25;
/* Of the time, in one loop that keeps the vector units busy. */
static const double dominant_share = 0.8;
/* The fewest instructions that an operation of the estimate becomes, with its addresses and guards. It may be five. */
static const double emitted_ratio = 2;
/* Of code that is too large for the optimizing back end. */
static const double unoptimized_ratio = 2;

struct choice {
    const struct item *item;
    struct cost cost;
    /* Estimated cycles for each work-item, or infinity for a width that is ruled out. */
    double times[WIDTH_LEVELS];
};

/* The lanes that run for each one that has work, as rows end within a vector. */
static double lanes_per_item(const struct item *item, unsigned width)
{
    const struct geometry *geometry = &item->strategy->geometry;
    double length = geometry->is_linear ? (double)geometry_items(geometry) : geometry->local_size[0];
    if (length > 0)
        return ceil(length / width) * width / length;
    return width <= geometry->row_multiple || width <= 2 * native_width(item->pass) ? 1 : INFINITY;
}

/*
 * Compile time has a part that no width changes: a fixed one, and one for each instruction of the work-item. Code
 * beyond that of one register costs ever more steeply, since its values no longer fit in registers.
 */
static double size_price(const struct choice *choice, unsigned level)
{
    const double *sizes = choice->cost.size;
    double unit = choice->item->strategy->tier->size_worth_doubling;
    double excess =
        fmax(0, sizes[level] - sizes[width_level(native_width(choice->item->pass))]) / (excess_share * unit);
    return 1 + sizes[level] / (unit + choice->cost.instructions) + excess * excess;
}

static double back_end_price(const struct choice *choice, unsigned level)
{
    double emitted = choice->cost.instructions + (level ? emitted_ratio * choice->cost.size[level] : 0);
    return emitted > (double)choice->item->strategy->tier->max_back_end_size ? unoptimized_ratio : 1;
}

static unsigned best_level(const struct choice *choice)
{
    unsigned best = 0;
    double least = INFINITY;
    for (unsigned level = 0; level < WIDTH_LEVELS; level++) {
        double price = size_price(choice, level) * back_end_price(choice, level);
        if (choice->times[level] * price < least) {
            least = choice->times[level] * price;
            best = level;
        }
    }
    return best;
}

/* The fastest width from `first` up to `end` that has not been taken, or 0. It is then taken. */
static uint8_t take_fastest(double *times, unsigned first, unsigned end, double limit)
{
    unsigned best = first;
    for (unsigned level = first; level < end; level++)
        if (times[level] < times[best])
            best = level;
    if (first == end || isinf(times[best]) || times[best] > limit)
        return 0;
    times[best] = INFINITY;
    return (uint8_t)(1U << best);
}

/*
 * The estimate is least sure in two places. One is between whole registers of work-items and a few side by side. The
 * other is at twice the width, whose spills a core often hides: that is a tenth faster in a quarter of the benchmark's
 * kernels. The largest width has its half instead.
 */
static void name_candidates(struct choice choice, unsigned chosen, uint8_t candidates[KERNEL_MAX_CANDIDATES])
{
    const struct choice estimate = choice;
    unsigned native = width_level(native_width(choice.item->pass));
    double time = choice.times[chosen];
    choice.times[chosen] = INFINITY;
    unsigned next = chosen + 1 < WIDTH_LEVELS ? chosen + 1 : chosen - 1;
    uint8_t across, beside = 0;
    if (chosen < native)
        across = take_fastest(choice.times, native, WIDTH_LEVELS, doubtful_ratio * time);
    else if (busiest_loop(&choice.cost, chosen)->is_uneven) /* A single lane may be all that has work. */
        across = take_fastest(choice.times, 0, 1, INFINITY);
    else
        across = take_fastest(choice.times, 0, native, doubtful_ratio * time);
    if (chosen >= native)
        beside = take_fastest(choice.times, next, next + 1, close_ratio * time);
    bool is_beside_first = beside && (!across || estimate.times[next] < estimate.times[width_level(across)]);
    candidates[0] = is_beside_first ? beside : across;
    candidates[1] = is_beside_first ? across : beside;
    for (unsigned i = KERNEL_CLOSE_CANDIDATES; i < KERNEL_MAX_CANDIDATES; i++)
        candidates[i] = take_fastest(choice.times, 0, WIDTH_LEVELS, hopeless_ratio * time);
}

/* Whether nearly all the work is a loop of arithmetic that waits for nothing, and that no constant would simplify. */
static bool is_near_peak(const struct choice *choice, unsigned level)
{
    const struct loop_cost *loop = busiest_loop(&choice->cost, level);
    return level >= width_level(native_width(choice->item->pass)) && loop->header && loop->only_computes &&
           loop->cycles[level] >= dominant_share * choice->cost.cycles[level] &&
           loop->bottlenecks[level] == BOTTLENECK_OPERATIONS;
}

static bool is_hasty(const struct choice *choice, unsigned level)
{
    unsigned native = width_level(native_width(choice->item->pass));
    return level < native && choice->times[level] >= hasty_ratio * choice->times[native];
}

/* Only a width that was given up for its size is expected back. */
static uint8_t growth_of(const struct choice *choice, unsigned level)
{
    const struct cost *cost = &choice->cost;
    unsigned native = width_level(native_width(choice->item->pass));
    if (choice->item->strategy->tier->is_hot || choice->times[native] >= choice->times[level])
        return 1;
    return (uint8_t)fmin(UINT8_MAX,
                         round((cost->instructions + cost->size[native]) / (cost->instructions + cost->size[level])));
}

/* What speaks against another width. */
static const char *objection(const struct choice *choice, unsigned other, unsigned chosen)
{
    static const char *const bottlenecks[] = {
        [BOTTLENECK_SINGLE_LANES] = "would spend its time on single lanes",
        [BOTTLENECK_REGISTERS] = "would run out of registers",
        [BOTTLENECK_LATENCY] = "would wait for its own results",
        [BOTTLENECK_DIVERGENCE] = "would lose to work-items that branch apart",
    };
    if (lanes_per_item(choice->item, 1U << other) > lanes_per_item(choice->item, 1U << chosen))
        return "would not fit the rows";
    if (other < chosen && isinf(choice->times[other]))
        return "would keep too few work-items in step";
    enum bottleneck bottleneck = busiest_loop(&choice->cost, other)->bottlenecks[other];
    if (choice->times[other] < choice->times[chosen])
        return "would gain too little for its size";
    if (bottleneck != BOTTLENECK_OPERATIONS)
        return bottlenecks[bottleneck];
    return other < chosen ? "would do more operations for each work-item" : "would gain too little for its size";
}

static void explain(const struct choice *choice, unsigned level)
{
    struct pass *pass = choice->item->pass;
    if (!pass->reports)
        return;
    const char *text = "";
    if (level > 0)
        text = arena_format(pass->arena, "%u %s", 1U << (level - 1), objection(choice, level - 1, level));
    /* Against a few work-items side by side, the real alternative is a whole register. */
    unsigned native = width_level(native_width(pass));
    unsigned wider = level < native ? native : level + 1;
    if (wider < WIDTH_LEVELS)
        text = arena_format(pass->arena, "%s%s%u %s", text, level > 0 ? ", and " : "", 1U << wider,
                            objection(choice, wider, level));
    pass_remark(pass, NULL, "width %u: %s", 1U << level, text);
}

/* Programs come to count on what GPUs and Intel's runtime let pass, so a register's work-items stay together. */
static void keep_neighbours_in_step(struct choice *choice, const struct shapes *shapes)
{
    const struct item *item = choice->item;
    LLVMValueRef read = find_unguarded_read(shapes);
    if (!read)
        return;
    pass_remark(item->pass, read, "read of local memory that other work-items may have written since the last barrier");
    for (unsigned width = 1; width < native_width(item->pass); width *= 2) {
        bool holds_whole_row = lanes_per_item(item, 2 * width) >= 2 * lanes_per_item(item, width);
        if (!holds_whole_row)
            choice->times[width_level(width)] = INFINITY;
    }
}

static void estimate_widths(const struct item *item, const struct shapes *shapes, struct strategy *strategy)
{
    struct choice choice = {item, cost_of(shapes, strategy->tier->is_hot)};
    for (unsigned level = 0; level < WIDTH_LEVELS; level++)
        choice.times[level] = choice.cost.cycles[level] * lanes_per_item(item, 1U << level);
    keep_neighbours_in_step(&choice, shapes);
    unsigned level = best_level(&choice);
    strategy->width = 1U << level;
    name_candidates(choice, level, strategy->prospects.candidate_widths);
    strategy->prospects.is_near_peak = is_near_peak(&choice, level);
    strategy->prospects.is_hasty = is_hasty(&choice, level);
    strategy->prospects.growth = growth_of(&choice, level);
    explain(&choice, level);
}

/* Why the width is not the compiler's to choose, or NULL. */
static const char *given_width(const struct item *item, struct strategy *strategy)
{
    const struct pass *pass = item->pass;
    if (pass->traits & KERNEL_SEES_SUB_GROUPS)
        return "it is the size of a sub-group, on which the kernel's results depend";
    /* The checker votes across lanes beside each access, so they could not take turns. */
    if (strategy->may_wait && pass->variant.checks) {
        strategy->width = 1;
        return "work-items wait for each other in a checked kernel";
    }
    if (pass->variant.width)
        return "it was asked for";
    return strategy->tier->optimizes ? NULL : "a debugger follows one work-item at a time";
}

static bool choose_width(const struct item *item)
{
    struct strategy *strategy = next_strategy(item);
    const struct shapes *shapes = strategy_restructures(strategy) ? item_shapes(item) : NULL;
    const char *reason = given_width(item, strategy);
    if (reason)
        pass_remark(item->pass, NULL, "width %u: %s", strategy->width, reason);
    else if (shapes)
        estimate_widths(item, shapes, strategy);
    if (shapes && strategy->width > 1)
        choose_memory_order(item, shapes, strategy);
    return false;
}

NAMED_PASS(choose_width, .on_item = choose_width);
