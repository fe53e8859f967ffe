/* Contexts. */
#ifndef WEFTCL_RUNTIME_CONTEXT_H
#define WEFTCL_RUNTIME_CONTEXT_H

#include "os/lock.h"
#include "runtime/destructor.h"
#include "runtime/device.h"

typedef void CL_CALLBACK context_notify(const char *message, const void *data, size_t size, void *user_data);

struct _cl_context {
    struct object object;
    cl_device_id *devices; /* held, without duplicates */
    cl_uint device_count;
    cl_context_properties *properties; /* as given, with their terminator */
    size_t property_length;
    context_notify *notify;
    void *notify_data;
    struct destructor_list destructors;
    /* Once set, the end of any command may call the application. */
    atomic_bool has_memory_destructors;

    struct os_lock lock;
    /* For each device, its default on-device queue or NULL. Not held. */
    cl_command_queue *device_queues;
};

cl_context context_create(const cl_device_id *devices, cl_uint device_count, const cl_context_properties *properties,
                          size_t property_length);

static inline const struct device_class *context_device_class(cl_context context)
{
    return context->devices[0]->class;
}

/* The position in `devices`, or -1. Safe on any pointer. */
int context_device_index(cl_context context, cl_device_id device);

/* To be read and written under the context's lock. */
static inline cl_command_queue *context_device_queue(cl_context context, cl_device_id device)
{
    return &context->device_queues[context_device_index(context, device)];
}

static inline bool context_has_device(cl_context context, cl_device_id device)
{
    return context_device_index(context, device) >= 0;
}

#endif
