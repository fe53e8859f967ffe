#include "runtime/tiering/trial.h"

/* Of the challenger's time to the incumbent's. A tie leaves the incumbent in place. */
static const float winning_ratio = 0.98F;
/* So few turns are enough if they all differ by this factor. */
enum { MIN_TURNS = 3 };
static const float obvious_ratio = 1.5F;
/* In standard deviations. Five turns each can reach it. */
static const double significance = 2.5;

/* The share of all pairs of turns in which the challenger took less than `ratio` times the incumbent's time. */
static double share_won(const struct trial *trial, float ratio)
{
    unsigned won = 0;
    for (unsigned i = 0; i < trial->challenger.count; i++)
        for (unsigned j = 0; j < trial->incumbent.count; j++)
            won += trial->challenger.times[i] < ratio * trial->incumbent.times[j] ? 1 : 0;
    return (double)won / (trial->challenger.count * trial->incumbent.count);
}

static enum trial_verdict judge(const struct trial *trial)
{
    double m = trial->challenger.count, n = trial->incumbent.count;
    if (m < MIN_TURNS || n < MIN_TURNS)
        return TRIAL_OPEN;
    double lead = share_won(trial, winning_ratio) - 0.5;
    double variance = (m + n + 1) / (12 * m * n);
    bool is_clear = lead * lead >= significance * significance * variance || share_won(trial, 1 / obvious_ratio) == 1 ||
                    share_won(trial, obvious_ratio) == 0;
    if (!is_clear && m + n < 2 * TRIAL_MAX_TURNS)
        return TRIAL_OPEN;
    return lead > 0 ? TRIAL_WON : TRIAL_LOST;
}

enum trial_verdict trial_add_turn(struct trial *trial, bool is_challenger, double ns_per_item)
{
    struct turns *turns = is_challenger ? &trial->challenger : &trial->incumbent;
    if (turns->count < TRIAL_MAX_TURNS)
        turns->times[turns->count++] = (float)ns_per_item;
    enum trial_verdict verdict = judge(trial);
    if (verdict != TRIAL_OPEN)
        trial->challenger.count = trial->incumbent.count = 0;
    return verdict;
}
