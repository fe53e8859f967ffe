#include "runtime/memory/host_functions.h"

#include "runtime/memory/image.h"
#include "runtime/memory/pipe.h"

const struct host_symbol memory_host_symbols[] = {
    {"__weft_host_load_pixel", (void *)image_load_pixel},
    {"__weft_host_store_pixel", (void *)image_store_pixel},
    {"__weft_host_pipe_reserve", (void *)pipe_reserve},
    {"__weft_host_pipe_commit", (void *)pipe_commit},
    {"__weft_host_pipe_move", (void *)pipe_move},
    {"__weft_host_pipe_transfer", (void *)pipe_transfer},
    {"__weft_host_pipe_packet_count", (void *)pipe_packet_count},
    {"__weft_host_pipe_capacity", (void *)pipe_capacity},
    {NULL, NULL},
};
