/* Shared virtual memory and unified shared memory: allocations that the application knows by their address. */
#ifndef WEFTCL_RUNTIME_MEMORY_SHARED_H
#define WEFTCL_RUNTIME_MEMORY_SHARED_H

#include <stdbool.h>

#include "runtime/command.h"
#include "runtime/memory/storage.h"

struct shared_allocation {
    unsigned char *base;
    size_t size;
    cl_context context;  /* held */
    cl_device_id device; /* held; may be NULL */
    /* CL_MEM_TYPE_UNKNOWN_INTEL is an allocation of clSVMAlloc. */
    cl_unified_shared_memory_type_intel type;
    cl_bitfield flags;
    struct storage storage;
};

/* Sets `base` and `storage` from the other members. */
cl_int shared_allocate(struct shared_allocation *allocation, size_t alignment);
/* False if `base` is not the start of an allocation of this context. */
bool shared_free(cl_context context, void *base);

/* Copies out the allocation that holds `pointer`. Kernels may use any other memory of the host as well. */
bool shared_find(const void *pointer, struct shared_allocation *allocation);

typedef void CL_CALLBACK shared_free_callback(cl_command_queue queue, cl_uint count, void **pointers, void *user_data);

/* Frees the pointers, or leaves that to `callback` if there is one. */
struct command *shared_free_command(cl_uint count, void *const *pointers, shared_free_callback *callback,
                                    void *user_data);

#endif
