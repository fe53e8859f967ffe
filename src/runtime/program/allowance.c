#include "runtime/program/allowance.h"

#include <math.h>

enum {
    /* Enough for a few small kernels at once, whose hot code soon repays it. */
    FIRST_CREDIT_NS = 200 * 1000 * 1000,
    MAX_CREDIT_NS = 400 * 1000 * 1000,
    MAX_BURST_NS = 120 * 1000 * 1000,
    /* A compile goes on only with this much, so that it does not stop and start at every update. */
    RESUMING_CREDIT_NS = 20 * 1000 * 1000,
    /* What can wait leaves this much for the kernels that get hot next. */
    RESERVED_CREDIT_NS = 280 * 1000 * 1000,
    /* The system adds up the time of running threads only at its ticks, which may be 4 ms apart. */
    PRICING_NS = 16 * 1000 * 1000,
    PRICE_LIFE_NS = 200 * 1000 * 1000,
    /* After so long, idle cores are no longer taken for a gap between two phases. */
    LASTING_CALM_NS = 250 * 1000 * 1000,
};

/* Of all the cores that the device has: in the long run, and while saved time is spent. */
static const double busy_share = 0.1;
static const double burst_share = 0.175;
/* Within the error of the reading. */
static const double negligible_price = 0.25;

/* A compile that could not wait leaves no debt beyond that of its last step. */
static double within_limits(double credit_ns, double most_ns)
{
    return fmin(fmax(credit_ns, -RESUMING_CREDIT_NS), most_ns);
}

static void earn(struct allowance *allowance, struct usage usage, double spent_share)
{
    double elapsed_ns = (double)(usage.now_ns - allowance->updated_ns);
    allowance->credit_ns =
        within_limits(allowance->credit_ns + (busy_share * usage.cores - spent_share) * elapsed_ns, MAX_CREDIT_NS);
    allowance->burst_ns =
        within_limits(allowance->burst_ns + (burst_share * usage.cores - spent_share) * elapsed_ns, MAX_BURST_NS);
    allowance->updated_ns = usage.now_ns;
}

void allowance_resume(struct allowance *allowance, struct usage usage)
{
    if (!allowance->updated_ns)
        *allowance =
            (struct allowance){.credit_ns = FIRST_CREDIT_NS, .burst_ns = MAX_BURST_NS, .updated_ns = usage.now_ns};
    earn(allowance, usage, 0);
    allowance->price = 1;
    allowance->calm_since_ns = 0;
    allowance->unpriced_since = usage;
}

static double price_between(struct usage before, struct usage after)
{
    double used_cores =
        (double)(after.application_cpu_ns - before.application_cpu_ns) / (double)(after.now_ns - before.now_ns);
    double price = 1 - (after.cores - used_cores - after.busy_compilers);
    return price < negligible_price ? 0 : price < 1 ? price : 1;
}

void allowance_update(struct allowance *allowance, struct usage usage, bool was_compiling)
{
    double elapsed_ns = (double)(usage.now_ns - allowance->updated_ns);
    earn(allowance, usage, was_compiling ? allowance->price : 0);
    if (was_compiling) {
        double loss_ns =
            allowance->unexpected_loss_ns + ((usage.is_short_of_cores ? 1 : 0) - allowance->price) * elapsed_ns;
        allowance->unexpected_loss_ns = loss_ns > 0 ? loss_ns : 0;
        /* Kernels leave a core to the compile, so this time does not show whether they would want it. */
        allowance->unpriced_since = usage;
    } else if (usage.now_ns - allowance->unpriced_since.now_ns >= PRICING_NS) {
        allowance->price = price_between(allowance->unpriced_since, usage);
        allowance->priced_ns = usage.now_ns;
        if (allowance->price == 1 || usage.busy_compilers || allowance->unpriced_since.busy_compilers)
            allowance->calm_since_ns = 0;
        else if (!allowance->calm_since_ns)
            allowance->calm_since_ns = usage.now_ns;
        allowance->unexpected_loss_ns = 0;
        allowance->unpriced_since = usage;
    }
}

bool allowance_permits(const struct allowance *allowance, bool is_compiling, enum urgency urgency)
{
    /* A low price that has grown old or proved wrong calls for a pause, in which it is taken anew. */
    if (allowance->price < 1 &&
        (allowance->updated_ns - allowance->priced_ns > PRICE_LIFE_NS || allowance->unexpected_loss_ns > PRICING_NS))
        return false;
    double slack_ns = is_compiling ? RESUMING_CREDIT_NS : 0;
    double needed_ns = urgency == URGENCY_LOW ? RESERVED_CREDIT_NS : RESUMING_CREDIT_NS;
    return urgency == URGENCY_HIGH || allowance->price == 0 ||
           (allowance->credit_ns + slack_ns > needed_ns && allowance->burst_ns + slack_ns > RESUMING_CREDIT_NS);
}

bool allowance_favours_start(const struct allowance *allowance, bool is_in_use)
{
    uint64_t calm_ns = allowance->calm_since_ns ? allowance->priced_ns - allowance->calm_since_ns : 0;
    return allowance->price == 1 || calm_ns > (is_in_use ? 0 : LASTING_CALM_NS);
}
