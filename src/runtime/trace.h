/* The timeline that WEFTCL_TRACE asks for. */
#ifndef WEFTCL_RUNTIME_TRACE_H
#define WEFTCL_RUNTIME_TRACE_H

#include <stdint.h>

#include "os/clock.h"
#include "runtime/settings.h"

void trace_open(void);
void trace_write_span(const char *category, const char *name, uint64_t start_ns);

/* A span on the calling thread. The category is "api", "command" or "build"; the name may be any text. */
static inline uint64_t trace_begin(void)
{
    return settings.trace_path ? os_now_ns() : 0;
}

static inline void trace_end(const char *category, const char *name, uint64_t start_ns)
{
    if (start_ns)
        trace_write_span(category, name, start_ns);
}

#endif
