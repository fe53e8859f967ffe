#include "runtime/memory/memory.h"

#include <stdlib.h>

#include "runtime/error.h"

struct mapping {
    void *pointer;
    struct mapping *next;
};

static void destroy(void *handle)
{
    cl_mem memory = handle;
    destructor_run_all(&memory->destructors, memory);
    while (memory->mappings)
        memory_remove_mapping(memory, memory->mappings->pointer);
    storage_free(memory->storage);
    object_drop(memory->parent);
    free(memory);
}

static cl_mem wrap(cl_context context, cl_mem_object_type type, cl_mem_flags flags, void *data, size_t size)
{
    cl_mem memory = malloc(sizeof *memory);
    if (!memory)
        return NULL;
    *memory = (struct _cl_mem){.type = type, .flags = flags, .argument = data, .data = data, .size = size};
    object_init(memory, OBJECT_MEMORY, context, destroy);
    return memory;
}

cl_int memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void *host_ptr,
                     cl_mem *result)
{
    flags = flags ? flags : CL_MEM_READ_WRITE;
    struct storage storage = {0};
    void *data = flags & CL_MEM_USE_HOST_PTR ? host_ptr : storage_allocate(&storage, size, 0);
    if (!data)
        return fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system refused %zu bytes", size);

    *result = wrap(context, type, flags, data, size);
    if (!*result) {
        storage_free(storage);
        return fail_out_of_memory();
    }
    (*result)->storage = storage;
    return CL_SUCCESS;
}

cl_int memory_create_part(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size,
                          cl_mem *result)
{
    static const cl_mem_flags groups[] = {MEMORY_KERNEL_ACCESS_FLAGS, MEMORY_HOST_ACCESS_FLAGS, MEMORY_HOST_PTR_FLAGS};
    for (size_t i = 0; i < ARRAY_LEN(groups); i++) {
        if (!(flags & groups[i]))
            flags |= parent->flags & groups[i];
    }

    *result = wrap(parent->object.context, type, flags, parent->data + offset, size);
    if (!*result)
        return fail_out_of_memory();
    object_hold(parent);
    (*result)->parent = parent;
    return CL_SUCCESS;
}

bool memory_add_mapping(cl_mem memory, void *pointer)
{
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return false;
    os_lock(&memory->mapping_lock);
    *mapping = (struct mapping){pointer, memory->mappings};
    memory->mappings = mapping;
    os_unlock(&memory->mapping_lock);
    return true;
}

bool memory_remove_mapping(cl_mem memory, const void *pointer)
{
    os_lock(&memory->mapping_lock);
    struct mapping **link = &memory->mappings;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    struct mapping *mapping = *link;
    if (mapping)
        *link = mapping->next;
    os_unlock(&memory->mapping_lock);

    bool found = mapping != NULL;
    free(mapping);
    return found;
}

cl_uint memory_mapping_count(cl_mem memory)
{
    cl_uint count = 0;
    os_lock(&memory->mapping_lock);
    for (const struct mapping *mapping = memory->mappings; mapping; mapping = mapping->next)
        count++;
    os_unlock(&memory->mapping_lock);
    return count;
}
