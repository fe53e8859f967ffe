/* The timeline that WEFTCL_TRACE asks for. */
#ifndef WEFTCL_RUNTIME_TRACE_H
#define WEFTCL_RUNTIME_TRACE_H

#include <stdint.h>

#include "abi/variant.h"
#include "os/clock.h"
#include "runtime/settings.h"

void trace_open(void);
void trace_write_span(const char *category, const char *name, uint64_t start_ns, const struct kernel_variant *variant,
                      unsigned width);

/* A span on the calling thread. The category is a plain word; the name may be any text. */
static inline uint64_t trace_begin(void)
{
    return settings.trace_path ? os_now_ns() : 0;
}

static inline void trace_end(const char *category, const char *name, uint64_t start_ns)
{
    if (start_ns)
        trace_write_span(category, name, start_ns, NULL, 0);
}

/* A span in which a variant ran or was compiled. A width of 0 is not yet known. */
static inline void trace_end_variant(const char *category, const char *name, uint64_t start_ns,
                                     const struct kernel_variant *variant, unsigned width)
{
    if (start_ns)
        trace_write_span(category, name, start_ns, variant, width);
}

#endif
