/* The pool of compiler processes. */
#ifndef WEFTCL_RUNTIME_PROGRAM_COMPILER_POOL_H
#define WEFTCL_RUNTIME_PROGRAM_COMPILER_POOL_H

#include "runtime/program/response.h"

struct portable_ir {
    struct bytes content;
    struct digest digest;
};

enum pace { PACE_RUN, PACE_PAUSE, PACE_ABANDON };

/* Holds a compiler back. It is asked every few milliseconds. */
struct pacer {
    enum pace (*decide)(void *state);
    void *state;
};

/* Starts a compiler ahead of time if the cache cannot spare the next build from needing one. Does not wait for it. */
void compiler_pool_prepare(void);
/* Ends the compilers that have nothing to do. */
void compiler_pool_trim(void);
/* The requests without a pacer that are being answered. */
unsigned compiler_pool_awaited_count(void);

bool compiler_pool_is_busy(void);

/*
 * Chooses the request's slot and waits for the reply. A request for an object file comes with its `program` and no
 * inputs; any other with NULL. A compiler that is missing, dies or hangs gives a failed reply. `pacer` may be NULL.
 */
void compiler_pool_ask(struct request request, const struct portable_ir *program, const struct pacer *pacer,
                       struct response *response);

#endif
