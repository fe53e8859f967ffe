#include "runtime/memory/sampler.h"

#include <stdlib.h>

#include "abi/image.h"

static enum sampler_bits addressing_bits(cl_addressing_mode addressing)
{
    switch (addressing) {
    case CL_ADDRESS_CLAMP_TO_EDGE: return SAMPLER_ADDRESS_EDGE;
    case CL_ADDRESS_CLAMP: return SAMPLER_ADDRESS_BORDER;
    case CL_ADDRESS_REPEAT: return SAMPLER_ADDRESS_REPEAT;
    case CL_ADDRESS_MIRRORED_REPEAT: return SAMPLER_ADDRESS_MIRROR;
    default: return SAMPLER_ADDRESS_NONE;
    }
}

cl_sampler sampler_create(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter)
{
    cl_sampler sampler = malloc(sizeof *sampler);
    if (!sampler)
        return NULL;
    *sampler = (struct _cl_sampler){
        .argument = (normalized ? SAMPLER_NORMALIZED : 0) | addressing_bits(addressing) |
                    (filter == CL_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST),
        .normalized = normalized,
        .addressing = addressing,
        .filter = filter,
    };
    object_init(sampler, OBJECT_SAMPLER, context, free);
    return sampler;
}
