#include "runtime/memory/memory.h"

#include <search.h>
#include <stdlib.h>

#include "os/mapping.h"
#include "runtime/error.h"
#include "runtime/memory/shadow.h"

/* A node of an object's tree. A pointer may be mapped several times. */
struct mapping {
    const void *pointer;
    size_t count;
};

static void destroy(void *handle)
{
    cl_mem memory = handle;
    destructor_run_all(&memory->destructors, memory);
    /* A node starts with its key. */
    while (memory->mappings)
        memory_remove_mapping(memory, (*(struct mapping **)memory->mappings)->pointer);
    for (struct pipe_window *window = memory->windows, *next; window; window = next) {
        next = window->next;
        os_aligned_free(window);
    }
    if (shadows_are_kept() && memory->storage.block)
        shadow_destroy(memory->data);
    storage_free(memory->storage);
    object_drop(memory->parent);
    object_free(memory);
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
    if (shadows_are_kept() && type == CL_MEM_OBJECT_BUFFER && !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        shadow_create(data, size);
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
    if (shadows_are_kept() && type != CL_MEM_OBJECT_BUFFER)
        shadow_give_up(parent->data);
    return CL_SUCCESS;
}

static int compare_mappings(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct mapping *)left)->pointer;
    uintptr_t b = (uintptr_t)((const struct mapping *)right)->pointer;
    if (a == b)
        return 0;
    return a < b ? -1 : 1;
}

bool memory_add_mapping(cl_mem memory, void *pointer)
{
    struct mapping *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return false;
    *fresh = (struct mapping){.pointer = pointer};
    os_lock(&memory->mapping_lock);
    struct mapping **node = (struct mapping **)tsearch(fresh, &memory->mappings, compare_mappings);
    struct mapping *mapping = node ? *node : NULL;
    if (mapping) {
        mapping->count++;
        memory->mapping_count++;
    }
    os_unlock(&memory->mapping_lock);
    if (mapping != fresh)
        free(fresh);
    return mapping != NULL;
}

bool memory_remove_mapping(cl_mem memory, const void *pointer)
{
    os_lock(&memory->mapping_lock);
    struct mapping **node =
        (struct mapping **)tfind(&(struct mapping){.pointer = pointer}, &memory->mappings, compare_mappings);
    if (node) {
        struct mapping *mapping = *node;
        memory->mapping_count--;
        if (--mapping->count == 0) {
            tdelete(mapping, &memory->mappings, compare_mappings);
            free(mapping);
        }
    }
    os_unlock(&memory->mapping_lock);
    return node != NULL;
}
