/* What the checker knows while one thread runs a range of groups. */
#ifndef WEFTCL_RUNTIME_CHECK_BATCH_H
#define WEFTCL_RUNTIME_CHECK_BATCH_H

#include "runtime/check/check.h"

struct check_batch {
    struct checked_launch shared; /* first, because the kernel hands back its address */
    struct check_run *run;
    /* Shared allocations that the kernel has reached through pointers in memory. */
    struct found_allocation *allocations;
    /* The last finding, to leave quickly when it comes again. */
    const struct check_site *last_site;
    const struct check_object *last_object;

    /* The first work-item to arrive anywhere in the current phase. */
    struct {
        const struct check_site *site;
        uint64_t phase;
        uint64_t item;
    } leader;

    /* The history of each granule of local memory. */
    struct local_cell *cells;
    size_t cell_count;
};

struct work_item {
    uint64_t id[3];
};

/* Whether this is news. Either way the launch has a finding. `object` may be NULL. */
bool finding_is_new(struct check_batch *batch, const struct check_site *site, const struct check_object *object);

/* Prints a finding, unless one of the same `problem` was printed for the same line and object. */
__attribute__((format(printf, 6, 7))) void finding_print(const struct check_batch *batch, const struct check_site *site,
                                                         const struct check_object *object, struct work_item item,
                                                         const char *problem, const char *details, ...);

const char *finding_action(const struct check_site *site);

host_check_arrive_function host_check_arrive;
host_check_local_function host_check_local;

#endif
