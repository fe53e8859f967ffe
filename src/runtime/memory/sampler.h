/* Samplers. */
#ifndef WEFTCL_RUNTIME_MEMORY_SAMPLER_H
#define WEFTCL_RUNTIME_MEMORY_SAMPLER_H

#include "runtime/object.h"

enum { SAMPLER_MAX_PROPERTIES = 7 };

struct _cl_sampler {
    struct object object;
    uint64_t argument; /* what a kernel gets: enum sampler_bits */
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[SAMPLER_MAX_PROPERTIES]; /* as given, with their terminator */
    size_t property_length;
};

/* NULL if out of memory. */
cl_sampler sampler_create(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);

#endif
