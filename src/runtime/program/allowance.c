#include "runtime/program/allowance.h"

enum {
    /* Enough for a few small kernels at once, whose hot code soon repays it. */
    FIRST_CREDIT_NS = 200 * 1000 * 1000,
    MAX_CREDIT_NS = 400 * 1000 * 1000,
    /* A compile goes on only with this much, so that it does not stop and start at every update. */
    RESUMING_CREDIT_NS = 20 * 1000 * 1000,
    /* What can wait leaves this much for the kernels that get hot next. */
    RESERVED_CREDIT_NS = 280 * 1000 * 1000,
    /* The system adds up the time of running threads only at its ticks, which may be 4 ms apart. */
    PRICING_NS = 16 * 1000 * 1000,
    PRICE_LIFE_NS = 200 * 1000 * 1000,
};

/* Of all the cores that the device has. */
static const double busy_share = 0.1;
/* Within the error of the reading. */
static const double negligible_price = 0.25;

static void earn(struct allowance *allowance, struct usage usage, double spent_share)
{
    allowance->credit_ns += (busy_share * usage.cores - spent_share) * (double)(usage.now_ns - allowance->updated_ns);
    if (allowance->credit_ns > MAX_CREDIT_NS)
        allowance->credit_ns = MAX_CREDIT_NS;
    /* A compile that could not wait leaves no debt beyond that of its last step. */
    if (allowance->credit_ns < -RESUMING_CREDIT_NS)
        allowance->credit_ns = -RESUMING_CREDIT_NS;
    allowance->updated_ns = usage.now_ns;
}

void allowance_resume(struct allowance *allowance, struct usage usage)
{
    if (!allowance->updated_ns)
        *allowance = (struct allowance){.credit_ns = FIRST_CREDIT_NS, .updated_ns = usage.now_ns};
    earn(allowance, usage, 0);
    allowance->price = 1;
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
    double needed_ns =
        (urgency == URGENCY_LOW ? RESERVED_CREDIT_NS : RESUMING_CREDIT_NS) - (is_compiling ? RESUMING_CREDIT_NS : 0);
    return urgency == URGENCY_HIGH || allowance->price == 0 || allowance->credit_ns > needed_ns;
}
