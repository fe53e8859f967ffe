#include "runtime/context.h"

#include <stdlib.h>

static void destroy(void *handle)
{
    cl_context context = handle;
    destructor_run_all(&context->destructors, context);
    for (cl_uint i = 0; i < context->device_count; i++)
        object_drop(context->devices[i]);
    free((void *)context->devices);
    free((void *)context->device_queues);
    free(context);
}

cl_context context_create(const cl_device_id *devices, cl_uint device_count, const cl_context_properties *properties,
                          size_t property_length)
{
    cl_context context = calloc(1, sizeof *context + property_length * sizeof *properties);
    if (!context)
        return NULL;
    context->devices = (cl_device_id *)calloc(device_count, sizeof(cl_device_id));
    context->device_queues = (cl_command_queue *)calloc(device_count, sizeof(cl_command_queue));
    if (!context->devices || !context->device_queues) {
        destroy(context);
        return NULL;
    }

    object_init(context, OBJECT_CONTEXT, context, destroy);
    for (cl_uint i = 0; i < device_count; i++) {
        if (!context_has_device(context, devices[i])) {
            object_hold(devices[i]);
            context->devices[context->device_count++] = devices[i];
        }
    }
    context->properties = (cl_context_properties *)(context + 1);
    context->property_length = property_length;
    for (size_t i = 0; i < property_length; i++)
        context->properties[i] = properties[i];
    return context;
}

int context_device_index(cl_context context, cl_device_id device)
{
    for (cl_uint i = 0; i < context->device_count; i++) {
        if (context->devices[i] == device)
            return (int)i;
    }
    return -1;
}
