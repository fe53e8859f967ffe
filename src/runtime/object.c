#include "runtime/object.h"

#define APPLICATION_REFERENCE UINT64_C(1)
#define LIBRARY_REFERENCE (UINT64_C(1) << 32)

const void *object_dispatch;

void object_init(void *handle, enum object_kind kind, cl_context context, void (*destroy)(void *handle))
{
    struct object *object = handle;
    object->dispatch = object_dispatch;
    object->kind = kind;
    atomic_init(&object->references, APPLICATION_REFERENCE);
    object->context = context;
    object->destroy = destroy;
    if ((void *)context != handle)
        object_hold(context);
}

static void destroy(struct object *object)
{
    void *context = (void *)object->context == object ? NULL : object->context;
    object->kind = OBJECT_DESTROYED;
    object->destroy(object);
    object_drop(context);
}

void object_retain(void *handle)
{
    atomic_fetch_add_explicit(&((struct object *)handle)->references, APPLICATION_REFERENCE, memory_order_relaxed);
}

bool object_retain_if_alive(void *handle)
{
    struct object *object = handle;
    uint64_t references = atomic_load(&object->references);
    while (references &&
           !atomic_compare_exchange_weak(&object->references, &references, references + APPLICATION_REFERENCE))
        continue;
    return references != 0;
}

bool object_release(void *handle)
{
    struct object *object = handle;
    uint64_t references = atomic_load_explicit(&object->references, memory_order_relaxed);
    do {
        if (references % LIBRARY_REFERENCE == 0)
            return false;
    } while (!atomic_compare_exchange_weak(&object->references, &references, references - APPLICATION_REFERENCE));
    if (references == APPLICATION_REFERENCE)
        destroy(object);
    return true;
}

cl_uint object_reference_count(const void *handle)
{
    return (cl_uint)(atomic_load(&((const struct object *)handle)->references) % LIBRARY_REFERENCE);
}

void object_hold(void *handle)
{
    if (handle)
        atomic_fetch_add_explicit(&((struct object *)handle)->references, LIBRARY_REFERENCE, memory_order_relaxed);
}

void object_drop(void *handle)
{
    struct object *object = handle;
    if (object && atomic_fetch_sub(&object->references, LIBRARY_REFERENCE) == LIBRARY_REFERENCE)
        destroy(object);
}
