#include "runtime/program/contest.h"

#include "runtime/program/heat.h"

enum {
    /* The first rival is one that the compiler has real doubts about. The others must be earned. */
    FIRST_RIVAL_NS = 5 * 1000 * 1000,
    RUN_TIME_PER_COMPILE_TIME = 8,
    LATER_RIVAL_NS = 2000 * 1000 * 1000,
    TURNS_EACH = 4,
    /* A turn is a whole launch, unless that is longer than this for each thread. */
    MAX_TURN_NS = 10 * 1000 * 1000,
    MAX_SLICES = 64,
};

static const double winning_ratio = 0.95;
static const double hopeless_ratio = 1.5;

static const struct variant_code *champion_of(const struct variant_code *hot)
{
    const struct variant_code *champion = hot->contest->champion;
    return champion ? champion : hot;
}

const struct variant_code *contest_choose(const struct variant_code *hot, uint64_t groups, uint64_t expected_ns,
                                          unsigned threads, uint64_t *count)
{
    struct contest *contest = hot->contest;
    const struct variant_code *challenger = contest->challenger;
    if (!challenger)
        return champion_of(hot);
    uint64_t slices = expected_ns / threads / MAX_TURN_NS + 1;
    uint64_t turn = (groups - 1) / (slices < MAX_SLICES ? slices : MAX_SLICES) / threads * threads + threads;
    *count = *count < turn ? *count : turn;
    /* In the order A B B A, so that an application which alternates between two jobs gives each side both. */
    return (atomic_fetch_add(&contest->turn, 1) + 1) & 2 ? challenger : champion_of(hot);
}

static void add_score(struct contest *contest, const struct variant_code *chosen, double ns_per_item)
{
    const struct score *champion = &contest->scores[0];
    const struct score *challenger = &contest->scores[1];
    struct score *score = &contest->scores[chosen == contest->challenger];
    score->least = score->count && score->least < ns_per_item ? score->least : ns_per_item;
    score->total += ns_per_item;
    score->count++;
    bool is_hopeless = champion->count && challenger->count > 1 && challenger->least > hopeless_ratio * champion->least;
    if (!is_hopeless && (champion->count < TURNS_EACH || challenger->count < TURNS_EACH))
        return;
    if (challenger->least < winning_ratio * champion->least &&
        challenger->total / challenger->count < champion->total / champion->count)
        contest->champion = contest->challenger;
    contest->challenger = NULL;
    contest->scores[0] = contest->scores[1] = (struct score){0};
}

static void admit_rival(void *state, const struct variant_code *rival, uint64_t compile_ns)
{
    const struct variant_code *hot = state;
    struct contest *contest = hot->contest;
    os_lock(&contest->lock);
    contest->is_compiling = false;
    contest->compile_ns += compile_ns;
    contest->turn = 1;
    /* The two share launches, which are cut once. */
    contest->challenger = rival && rival->needs.tile_dimension == hot->needs.tile_dimension &&
                                  rival->needs.row_step == hot->needs.row_step
                              ? rival
                              : NULL;
    os_unlock(&contest->lock);
}

/* The width to compile now, or 0. */
static uint8_t next_rival(const struct variant_code *hot)
{
    struct contest *contest = hot->contest;
    const uint8_t *widths = hot->needs.prospects.rival_widths;
    while (contest->rivals_tried < KERNEL_MAX_RIVALS && !widths[contest->rivals_tried])
        contest->rivals_tried++;
    contest->is_over = contest->rivals_tried == KERNEL_MAX_RIVALS;
    uint64_t due_ns =
        contest->rivals_tried ? LATER_RIVAL_NS + RUN_TIME_PER_COMPILE_TIME * contest->compile_ns : FIRST_RIVAL_NS;
    return contest->is_over || contest->work_ns < due_ns ? 0 : widths[contest->rivals_tried++];
}

void contest_record(struct compiled_kernel *kernel, const struct variant_code *hot, const struct variant_code *chosen,
                    uint64_t work_ns, double items)
{
    struct contest *contest = hot->contest;
    if (contest->is_over || work_ns < HEAT_MIN_LAUNCH_NS)
        return;
    uint8_t width = 0;
    os_lock(&contest->lock);
    contest->work_ns += work_ns;
    if (!contest->challenger && !contest->is_compiling)
        contest->is_compiling = width = next_rival(hot);
    else if (contest->challenger && (chosen == contest->challenger || chosen == champion_of(hot)))
        add_score(contest, chosen, (double)work_ns / items);
    os_unlock(&contest->lock);
    if (!width)
        return;
    struct kernel_variant rival = hot->variant;
    rival.flags |= VARIANT_RIVAL;
    rival.width = width;
    variant_compile_in_background(kernel, &rival, admit_rival, (void *)hot);
}
