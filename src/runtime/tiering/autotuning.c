#include "runtime/tiering/autotuning.h"

#include "runtime/program/background.h"
#include "runtime/tiering/trial.h"

enum {
    /* Close calls are tried early. The later candidates are long shots, and wait until the kernel has run long enough
     * to repay their compiles. */
    CLOSE_CANDIDATE_NS = 5 * 1000 * 1000,
    RUN_TIME_PER_COMPILE_TIME = 8,
    LATER_CANDIDATE_NS = 1000 * 1000 * 1000,
    /* A turn is a whole launch, unless that is longer than this for each thread. */
    MAX_TURN_NS = 10 * 1000 * 1000,
    MAX_SLICES = 64,
};

/* The share of the time that a candidate saves, on average. */
static const double close_candidate_gain = 0.2;
static const double later_candidate_gain = 0.1;

#define OUTCOME_NOTE "outcome"

/* The note for a geometry. */
struct outcome {
    struct kernel_variant hot;
    uint64_t hot_compile_ns;
    uint32_t candidates_tried;
    uint16_t is_baseline_best;
    uint16_t best_candidate_width; /* or 0 */
};

static const struct variant_code *incumbent_of(const struct tuned_launch *launch)
{
    const struct variant_code *best = launch->hot->autotuning->best;
    return best ? best : launch->baseline;
}

static const struct variant_code *challenger_of(const struct tuned_launch *launch)
{
    const struct autotuning *autotuning = launch->hot->autotuning;
    return autotuning->has_verdict ? autotuning->candidate : launch->hot;
}

const struct variant_code *autotuning_choose(const struct tuned_launch *launch, bool *may_slice)
{
    const struct variant_code *challenger = challenger_of(launch);
    const struct variant_code *incumbent = incumbent_of(launch);
    *may_slice = challenger && have_same_tiles(challenger, incumbent);
    return challenger && trial_is_challengers_turn(launch->hot->autotuning->turn++) ? challenger : incumbent;
}

uint64_t autotuning_slice(uint64_t groups, uint64_t expected_ns, unsigned threads)
{
    uint64_t slices = expected_ns / threads / MAX_TURN_NS + 1;
    return (groups - 1) / (slices < MAX_SLICES ? slices : MAX_SLICES) / threads * threads + threads;
}

static struct kernel_variant candidate_of(const struct kernel_variant *hot, uint16_t width)
{
    struct kernel_variant candidate = *hot;
    candidate.flags |= VARIANT_CANDIDATE;
    candidate.width = width;
    return candidate;
}

static void save_outcome(const struct tuned_launch *launch)
{
    const struct autotuning *autotuning = launch->hot->autotuning;
    const struct variant_code *best = autotuning->best;
    struct outcome outcome = {launch->hot->variant, autotuning->own_compile_ns, autotuning->candidates_tried, !best,
                              best && best != launch->hot ? best->variant.width : 0};
    struct kernel_variant geometry = {0};
    memcpy(&geometry, &outcome.hot, offsetof(struct kernel_variant, pinned_count));
    variant_write_note(launch->kernel, &geometry, OUTCOME_NOTE, &outcome, sizeof outcome);
}

void autotuning_recall(struct compiled_kernel *kernel, const struct kernel_variant *geometry)
{
    struct outcome outcome;
    if (!variant_read_note(kernel, geometry, OUTCOME_NOTE, &outcome, sizeof outcome))
        return;
    const struct variant_code *hot = variant_from_cache(kernel, &outcome.hot);
    struct kernel_variant candidate = candidate_of(&outcome.hot, outcome.best_candidate_width);
    const struct variant_code *best = hot && candidate.width ? variant_from_cache(kernel, &candidate) : hot;
    if (!best)
        return;
    struct autotuning *autotuning = hot->autotuning;
    os_lock(&autotuning->lock);
    if (!autotuning->has_verdict) {
        autotuning->best = outcome.is_baseline_best ? NULL : best;
        autotuning->own_compile_ns = outcome.hot_compile_ns;
        autotuning->candidates_tried = outcome.candidates_tried;
        autotuning->trial = (struct trial){0};
        autotuning->has_verdict = true;
    }
    os_unlock(&autotuning->lock);
}

static void add_turn(const struct tuned_launch *launch, const struct variant_code *chosen, double ns_per_item)
{
    struct autotuning *autotuning = launch->hot->autotuning;
    const struct variant_code *challenger = challenger_of(launch);
    enum trial_verdict verdict = trial_add_turn(&autotuning->trial, chosen == challenger, ns_per_item);
    if (verdict == TRIAL_OPEN)
        return;
    if (verdict == TRIAL_WON)
        autotuning->best = challenger;
    autotuning->candidate = NULL;
    autotuning->has_verdict = true;
    save_outcome(launch);
}

static void admit_candidate(void *state, const struct variant_code *candidate, uint64_t compile_ns)
{
    struct autotuning *autotuning = state;
    os_lock(&autotuning->lock);
    autotuning->is_compiling = false;
    autotuning->compile_ns += compile_ns;
    autotuning->candidates_tried++;
    autotuning->turn = 0;
    autotuning->candidate = candidate;
    os_unlock(&autotuning->lock);
}

static bool is_close_call(const struct autotuning *autotuning)
{
    return autotuning->candidates_tried < KERNEL_CLOSE_CANDIDATES;
}

/* The width to compile now, or 0. */
static uint8_t next_candidate(const struct tuned_launch *launch)
{
    struct autotuning *autotuning = launch->hot->autotuning;
    const uint8_t *widths = launch->hot->needs.prospects.candidate_widths;
    while (autotuning->candidates_tried < KERNEL_MAX_CANDIDATES && !widths[autotuning->candidates_tried])
        autotuning->candidates_tried++;
    autotuning->is_over = autotuning->candidates_tried >= KERNEL_MAX_CANDIDATES;
    uint64_t due_ns = (is_close_call(autotuning) ? CLOSE_CANDIDATE_NS : LATER_CANDIDATE_NS) +
                      RUN_TIME_PER_COMPILE_TIME * autotuning->compile_ns;
    if (autotuning->is_over || autotuning->work_ns < due_ns || launch->kernel->work_ns < launch->kernel->patience_ns)
        return 0;
    return widths[autotuning->candidates_tried];
}

void autotuning_record(const struct tuned_launch *launch, const struct variant_code *chosen, uint64_t work_ns,
                       double items)
{
    struct autotuning *autotuning = launch->hot->autotuning;
    if (autotuning->is_over)
        return;
    uint8_t width = 0;
    os_lock(&autotuning->lock);
    autotuning->work_ns += work_ns;
    const struct variant_code *challenger = challenger_of(launch);
    if (!challenger && !autotuning->is_compiling) {
        width = next_candidate(launch);
        autotuning->is_compiling = width != 0;
    } else if (challenger && (chosen == challenger || chosen == incumbent_of(launch))) {
        add_turn(launch, chosen, (double)work_ns / items);
    }
    double gain = is_close_call(autotuning) ? close_candidate_gain : later_candidate_gain;
    os_unlock(&autotuning->lock);
    if (width && !background_compile((struct errand){launch->kernel, candidate_of(&launch->hot->variant, width),
                                                     launch->hot, gain, admit_candidate, autotuning})) {
        os_lock(&autotuning->lock);
        autotuning->is_compiling = false;
        os_unlock(&autotuning->lock);
    }
}
