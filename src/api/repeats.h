/* Keeps ocl-icd from listing the platform once for each of its sources that names this library. */
#ifndef WEFTCL_API_REPEATS_H
#define WEFTCL_API_REPEATS_H

#include <stdbool.h>
#include <stdint.h>

/* The last lookup of clIcdGetPlatformIDsKHR through one ICD entry, on one thread. */
struct lookup {
    const void *caller;
    /* A loader that was unloaded and loaded again starts afresh, perhaps at the same address. */
    uint64_t unloads;
    bool was_followed_by_info;
};

/* What to answer when the code at `caller` looks up the function `name`, which is at `function`. */
void *repeats_filter(struct lookup *last, const char *name, void *function, const void *caller);

#endif
