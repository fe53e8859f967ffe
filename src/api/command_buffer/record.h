/* What the clCommand* calls share. */
#ifndef WEFTCL_API_COMMAND_BUFFER_RECORD_H
#define WEFTCL_API_COMMAND_BUFFER_RECORD_H

#include "runtime/command_buffer.h"

struct recording {
    cl_command_buffer_khr buffer;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_sync_point_khr *wait_list;
    cl_sync_point_khr *sync_point;
};

cl_int api_check_recording(const struct recording *recording);
/* Takes over the command, which is NULL for a launch that lacks arguments, and the handle, which may be NULL. */
cl_int api_record(const struct recording *recording, struct command *command, cl_mutable_command_khr dispatch);

/* A property whose value is a set of bits. */
struct bit_property {
    cl_properties name;
    cl_bitfield known_bits;
    cl_bitfield *value;
};

/* Accepts each of the two properties at most once, and copies the list. */
cl_int api_parse_bit_properties(const cl_properties *list, const struct bit_property known[2],
                                cl_properties copy[RECORDING_MAX_PROPERTIES], size_t *length);

#endif
