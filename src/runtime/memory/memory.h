/* Buffers, and what images and pipes share with them. The device is the host, so each has one copy of its bytes. */
#ifndef WEFTCL_RUNTIME_MEMORY_MEMORY_H
#define WEFTCL_RUNTIME_MEMORY_MEMORY_H

#include "abi/image.h"
#include "os/lock.h"
#include "runtime/destructor.h"
#include "runtime/memory/storage.h"
#include "runtime/object.h"

enum {
    MEMORY_KERNEL_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    MEMORY_HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    MEMORY_HOST_PTR_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* Packets that the host has mapped: a copy of those that it took, or room for those that it will give. */
struct pipe_window {
    struct pipe_window *next;
    size_t size;
    size_t unmapped;
    _Alignas(128) unsigned char bytes[];
};

struct _cl_mem {
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags; /* with those that it inherits */
    /* What a kernel gets: `data` for a buffer, `&view` for an image, a `struct pipe_state` for a pipe. */
    void *argument;
    unsigned char *data;
    size_t size;

    cl_mem parent; /* held; the object whose bytes these are, or NULL */
    struct storage storage;
    cl_mem_properties properties[3]; /* as given, with their terminator; only one is defined, for buffers */
    size_t property_length;
    struct destructor_list destructors;

    struct os_lock mapping_lock;
    void *mappings; /* a tree of <search.h> */
    atomic_uint mapping_count;
    struct pipe_window *windows; /* of a host pipe, oldest first */

    struct image_view view;
};

static inline bool memory_is_buffer(cl_mem memory)
{
    return object_is(memory, OBJECT_MEMORY) && memory->type == CL_MEM_OBJECT_BUFFER;
}

static inline bool memory_is_pipe(cl_mem memory)
{
    return object_is(memory, OBJECT_MEMORY) && memory->type == CL_MEM_OBJECT_PIPE;
}

static inline bool memory_is_image(cl_mem memory)
{
    return object_is(memory, OBJECT_MEMORY) && !memory_is_buffer(memory) && !memory_is_pipe(memory);
}

/* Uses the bytes at `host_ptr` under CL_MEM_USE_HOST_PTR and otherwise new ones, into which nothing is copied. */
cl_int memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void *host_ptr,
                     cl_mem *result);
/* Uses part of the bytes of `parent`, and inherits each group of flags of which `flags` has none. */
cl_int memory_create_part(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size,
                          cl_mem *result);

/* Mapping moves no data. It is recorded only to answer queries and to catch a wrong unmap. */
bool memory_add_mapping(cl_mem memory, void *pointer);
bool memory_remove_mapping(cl_mem memory, const void *pointer);

#endif
