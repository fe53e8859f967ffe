/* Passes that print the analyses of the work-item function, or the strategy, as comments before the IR. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "compiler/analysis/access.h"
#include "compiler/analysis/affine.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/range.h"
#include "compiler/analysis/waits.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/strategy.h"

static void end_line(LLVMValueRef instruction)
{
    char *text = LLVMPrintValueToString(instruction);
    printf(": %s\n", text + strspn(text, " "));
    LLVMDisposeMessage(text);
}

static bool print_shapes(const struct item *item)
{
    static const char *const kinds[] = {"uniform", "strided", "likely", "varying"};
    const struct shapes *shapes = item_shapes(item);
    if (!shapes)
        return false;
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function) {
        if (LLVMIsATerminatorInst(instruction))
            continue;
        struct shape shape = shape_of(shapes, instruction);
        printf("; %s", kinds[shape.kind]);
        if (shape.stride)
            printf(" by %" PRId64, shape.stride);
        if (shape.has_guard)
            printf(shape.has_firm_guard ? ", tested" : ", tested under masks");
        if (is_bounded(shapes, instruction))
            printf(", from %" PRId64 " to %" PRId64, range_of(shapes, instruction).min,
                   range_of(shapes, instruction).max);
        end_line(instruction);
    }
    return false;
}

static bool print_affine(const struct item *item)
{
    static const char *const triples[] = {"global", "group", "local", "linear"};
    const struct shapes *shapes = item_shapes(item);
    if (!shapes)
        return false;
    struct map affines = affine_analyze(shapes, item->function);
    FOR_FUNCTION_INSTRUCTIONS (instruction, item->function) {
        const struct affine *affine = affine_of(&affines, instruction);
        if (!affine->is_sum)
            continue;
        printf("; ");
        for (int id = 0; id < AFFINE_ID_COUNT; id++)
            if (affine->slopes[id])
                printf("%" PRId64 " * %s%d + ", affine->slopes[id], triples[id / 3], id % 3);
        printf(affine->tangled ? "rest with ids" : "rest");
        end_line(instruction);
    }
    return false;
}

static bool print_accesses(const struct item *item)
{
    static const char *const moves[] = {"once",     "contiguous", "strided", "permuted", "compressed",    "gathered",
                                        "unrolled", "looped",     "chosen",  "packed",   "packed by lane"};
    static const char *const maskings[] = {
        "", ", blended", ", masked", ", masked if need be", ", if all are active", ", if in one page"};
    const struct shapes *shapes = lane_shapes(item, item->function, item->strategy->width);
    if (!shapes)
        return false;
    FOR_FLOW_BLOCKS (block, shapes->flow) {
        struct access_site site = {shapes, item->strategy->width, !convergence_of(shapes, block).with_entry,
                                   item->strategy->tier->is_hot};
        FOR_INSTRUCTIONS (access, block->ir) {
            if (!(LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) || is_uniform(shapes, access))
                continue;
            struct access_plan plan = plan_access(&site, access);
            printf("; %s%s%s, cost %.1f", moves[plan.move], maskings[plan.masking], plan.tests_stride ? ", tested" : "",
                   plan.cost);
            end_line(access);
        }
    }
    return false;
}

static void print_row(const char *label, const double *values)
{
    printf("; %-16s", label);
    for (unsigned level = 0; level < WIDTH_LEVELS; level++)
        printf(" %9.2f", values[level]);
    printf("\n");
}

static bool print_cost(const struct item *item)
{
    const struct shapes *shapes = item_shapes(item);
    if (!shapes)
        return false;
    struct cost cost = cost_of(shapes, item->strategy->tier->is_hot);
    print_row("width", (const double[WIDTH_LEVELS]){1, 2, 4, 8, 16, 32, 64});
    for (size_t i = 0; i < cost.loops.count; i++)
        print_row(i ? arena_format(item->pass->arena, "loop %zu", i) : "outside loops", cost.loops.items[i].cycles);
    print_row("cycles", cost.cycles);
    print_row("size", cost.size);
    return false;
}

static bool print_waits(const struct item *item)
{
    const struct shapes *shapes = item_shapes(item);
    struct waits waits = shapes ? find_waits(item->pass, shapes->flow) : (struct waits){0};
    for (size_t i = 0; i < waits.polls.count; i++) {
        printf("; waits on");
        end_line(waits.polls.items[i]);
    }
    return false;
}

static bool print_strategy(const struct item *item)
{
    const struct strategy *strategy = item->strategy;
    const uint8_t *candidates = strategy->prospects.candidate_widths;
    printf("; %s, lanes along dimension %d%s, %u rows, width %u, runners-up %u %u %u %u%s%s\n",
           strategy->runs_in_tiles ? "tiles" : "groups", strategy->lane_dimension,
           strategy->geometry.is_linear ? " and across rows" : "", strategy->jammed_rows, strategy->width,
           candidates[0], candidates[1], candidates[2], candidates[3], strategy->runs_columns ? ", down columns" : "",
           strategy->may_wait ? ", may wait" : "");
    return false;
}

NAMED_PASS(print_shapes, .on_item = print_shapes);
NAMED_PASS(print_affine, .on_item = print_affine);
NAMED_PASS(print_accesses, .on_item = print_accesses);
NAMED_PASS(print_cost, .on_item = print_cost);
NAMED_PASS(print_waits, .on_item = print_waits);
NAMED_PASS(print_strategy, .on_item = print_strategy);
