#include "runtime/memory/host_functions.h"

#include <string.h>

#include "runtime/memory/image.h"
#include "runtime/memory/pipe.h"

static const struct {
    const char *symbol;
    void *address;
} functions[] = {
    {"__weft_host_load_pixel", (void *)image_load_pixel},
    {"__weft_host_store_pixel", (void *)image_store_pixel},
    {"__weft_host_pipe_reserve", (void *)pipe_reserve},
    {"__weft_host_pipe_commit", (void *)pipe_commit},
    {"__weft_host_pipe_move", (void *)pipe_move},
    {"__weft_host_pipe_transfer", (void *)pipe_transfer},
    {"__weft_host_pipe_packet_count", (void *)pipe_packet_count},
    {"__weft_host_pipe_capacity", (void *)pipe_capacity},
};

void *memory_host_function(const char *symbol)
{
    for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
        if (strcmp(functions[i].symbol, symbol) == 0)
            return functions[i].address;
    }
    return NULL;
}
