#include "compiler/codegen/pipeline.h"

#include <assert.h>
#include <stdlib.h>

#include "compiler/ir/emit.h"
#include "compiler/ir/registry.h"
#include "compiler/strategy/strategy.h"

#define TRAITS_ATTRIBUTE "weft.traits"

// clang-format off
/* docs/vectorizer.md follows a kernel through these. */
static const char *const pipeline[] = {
    /* One work-item. */
    "make_item", "optimize_item", "take_turns", "split_coordinates", "fold_retries", "sink_stores", "canonicalize_item",
    /* Which work-items share a vector. */
    "arrange", "forget_groups", "exchange_dimensions", "follow_linear_id", "unroll_and_jam",
    /* Addresses. */
    "split_planes", "split_offsets", "rebase_counters", "merge_neighbours",
    /* The width, and memory laid out for it. */
    "choose_width", "bind_width", "distribute_loops", "vectorize_loops", "mark_streams", "mark_prefetches",
    "step_indices", "join_indices", "probe_searches", "choose_elements", "place_private", "place_local", "answer_space_queries",
    /* Regions. */
    "split_regions", "find_idle_tests", "outline_waits", "widen_regions", "inline_waits", "relax_owned",
    /* Whole groups. */
    "build_entry", "optimize_entry", "prune", "lower_rsqrt", "relax_accesses", "skip_losing_extrema", "promote_masks",
    "finish_conversions", "keep_float_choices", "settle_picks", "shorten_chains",
};
// clang-format on

void annotate_kernel(const struct pass *pass, LLVMValueRef kernel, const struct kernel_description *description)
{
    assert(description->argument_count == LLVMCountParams(kernel));
    for (unsigned i = 0; i < description->argument_count; i++)
        set_string_attribute(pass, kernel, i + 1, ITEM_OFFSET_ATTRIBUTE,
                             arena_format(pass->arena, "%u", description->arguments[i].offset));
    for (unsigned i = 0; i < description->argument_count; i++)
        if (description->arguments[i].kind == ARGUMENT_IMAGE)
            add_string_attribute(pass, kernel, i + 1, ITEM_IMAGE_ATTRIBUTE);
    set_string_attribute(pass, kernel, LLVMAttributeFunctionIndex, TRAITS_ATTRIBUTE,
                         arena_format(pass->arena, "%u", pass->traits));
}

void begin_pipeline(struct pass *pass)
{
    LLVMValueRef kernel = find_kernel(pass);
    if (kernel)
        pass->traits =
            (uint32_t)strtoul(string_attribute(pass, kernel, LLVMAttributeFunctionIndex, TRAITS_ATTRIBUTE), NULL, 10);
    pass->strategy = initial_strategy(pass);
}

void run_pipeline(struct pass *pass)
{
    begin_pipeline(pass);
    for (size_t i = 0; i < ARRAY_LEN(pipeline) && !pass->error; i++)
        run_named_pass(pass, pipeline[i]);
}
