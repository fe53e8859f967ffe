#include "runtime/launch/symbols.h"

#include <string.h>

#include "runtime/check/check.h"
#include "runtime/launch/device_barrier.h"
#include "runtime/launch/device_enqueue.h"
#include "runtime/launch/printf.h"
#include "runtime/launch/run.h"
#include "runtime/memory/host_functions.h"

static const struct host_symbol symbols[] = {
    HOST_SYMBOL(HOST_PRINTF_SYMBOL, host_printf),
    HOST_SYMBOL(HOST_ASSERT_SYMBOL, host_assert_fail),
    HOST_SYMBOL(HOST_REFUSE_CALL_SYMBOL, host_refuse_call),
    {NULL, NULL},
};

void *host_symbol_address(const char *name)
{
    static const struct host_symbol *const tables[] = {symbols, memory_host_symbols, device_queue_host_symbols,
                                                       check_host_symbols, device_barrier_host_symbols};
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        for (const struct host_symbol *symbol = tables[i]; symbol->name; symbol++)
            if (strcmp(symbol->name, name) == 0)
                return symbol->address;
    return os_kernel_routine(name);
}
