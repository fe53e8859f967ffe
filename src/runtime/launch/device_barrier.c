#include "runtime/launch/device_barrier.h"

#include "runtime/launch/run.h"
#include "runtime/team.h"

static KERNEL_CALL int32_t is_concurrent(const struct kernel_launch *launch)
{
    (void)launch;
    return team_is_together();
}

/* One work-item of each group calls this. DPC++ launches a root group as an ordinary kernel with a single group. */
static KERNEL_CALL void wait_for_groups(const struct kernel_launch *launch)
{
    if (team_is_together())
        team_barrier();
    else if (launch->group_count[0] * launch->group_count[1] * launch->group_count[2] > 1)
        launch_refuse_barrier(launch);
}

const struct host_symbol device_barrier_host_symbols[] = {
    HOST_SYMBOL("__weft_host_is_concurrent", is_concurrent),
    HOST_SYMBOL("__weft_host_wait_for_groups", wait_for_groups),
    {NULL, NULL},
};
