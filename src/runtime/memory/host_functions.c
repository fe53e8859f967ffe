#include "runtime/memory/host_functions.h"

#include "runtime/memory/image.h"
#include "runtime/memory/pipe.h"

const struct host_symbol memory_host_symbols[] = {
    HOST_SYMBOL("__weft_host_load_pixel", image_load_pixel),
    HOST_SYMBOL("__weft_host_store_pixel", image_store_pixel),
    HOST_SYMBOL("__weft_host_pipe_reserve", pipe_reserve),
    HOST_SYMBOL("__weft_host_pipe_commit", pipe_commit),
    HOST_SYMBOL("__weft_host_pipe_move", pipe_move),
    HOST_SYMBOL("__weft_host_pipe_transfer", pipe_transfer),
    HOST_SYMBOL("__weft_host_pipe_packet_count", pipe_packet_count),
    HOST_SYMBOL("__weft_host_pipe_capacity", pipe_capacity),
    {NULL, NULL},
};
