#include "runtime/memory/shared.h"
#include "abi/variant.h"

#include <search.h>
#include <stdlib.h>

#include "os/lock.h"
#include "os/thread.h"
#include "runtime/error.h"
#include "runtime/memory/quarantine.h"
#include "runtime/memory/shadow.h"
#include "runtime/queue.h"
#include "runtime/settings.h"

static struct os_lock tree_lock;
static void *tree; /* of all live allocations, by address */

static void lock_tree(void)
{
    os_lock(&tree_lock);
}

static void unlock_tree(void)
{
    os_unlock(&tree_lock);
}

static void guard_against_fork(void)
{
    os_on_fork(lock_tree, unlock_tree, unlock_tree);
}

static void enter_tree(void)
{
    static struct os_once once;
    os_once(&once, guard_against_fork);
    lock_tree();
}

/* Ranges that overlap are equal, so a range of one byte finds the allocation around it. */
static int compare_ranges(const void *left, const void *right)
{
    const struct shared_allocation *a = left;
    const struct shared_allocation *b = right;
    if ((uintptr_t)a->base < (uintptr_t)b->base)
        return (uintptr_t)b->base - (uintptr_t)a->base < a->size ? 0 : -1;
    return (uintptr_t)a->base - (uintptr_t)b->base < b->size ? 0 : 1;
}

static struct shared_allocation *find_in_tree(const void *pointer)
{
    struct shared_allocation byte = {.base = (unsigned char *)pointer, .size = 1};
    struct shared_allocation **node = (struct shared_allocation **)tfind(&byte, &tree, compare_ranges);
    return node ? *node : NULL;
}

static bool add_to_tree(const struct shared_allocation *allocation)
{
    struct shared_allocation *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = *allocation;
    enter_tree();
    bool added = tsearch(entry, &tree, compare_ranges) != NULL;
    unlock_tree();
    if (!added)
        free(entry);
    return added;
}

cl_int shared_allocate(struct shared_allocation *allocation, size_t alignment)
{
    allocation->base = storage_allocate(&allocation->storage, allocation->size + VARIANT_READABLE_BYTES, alignment);
    if (!allocation->base)
        return fail(CL_OUT_OF_RESOURCES, "the system refused %zu bytes", allocation->size);
    if (!add_to_tree(allocation)) {
        storage_free(allocation->storage);
        return fail_out_of_memory();
    }
    /* On a CPU device, libraries such as oneMKL write even to device allocations from the host. */
    if (shadows_are_kept() && allocation->type == CL_MEM_TYPE_DEVICE_INTEL && settings.stands_in_for_gpu)
        shadow_create(allocation->base, allocation->size);
    object_hold(allocation->context);
    object_hold(allocation->device);
    return CL_SUCCESS;
}

bool shared_free(cl_context context, void *base)
{
    enter_tree();
    struct shared_allocation *entry = find_in_tree(base);
    bool matches = entry && entry->base == base && entry->context == context;
    if (matches)
        tdelete(entry, &tree, compare_ranges);
    unlock_tree();
    if (!matches)
        return false;

    if (settings.checks)
        quarantine_add(entry);
    else
        storage_free(entry->storage);
    object_drop(entry->device);
    object_drop(entry->context);
    free(entry);
    return true;
}

bool shared_find(const void *pointer, struct shared_allocation *allocation)
{
    enter_tree();
    const struct shared_allocation *entry = find_in_tree(pointer);
    if (entry)
        *allocation = *entry;
    unlock_tree();
    return entry != NULL;
}

struct free_command {
    struct command command;
    shared_free_callback *callback;
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static cl_int run_free(const struct command *command, cl_command_queue queue)
{
    struct free_command *self = (struct free_command *)command;
    if (self->callback) {
        self->callback(queue, self->count, self->pointers, self->user_data);
        return CL_SUCCESS;
    }
    for (cl_uint i = 0; i < self->count; i++)
        shared_free(queue->object.context, self->pointers[i]);
    return CL_SUCCESS;
}

static bool free_may_touch(const struct command *command, struct span span)
{
    const struct free_command *self = (const struct free_command *)command;
    for (cl_uint i = 0; i < self->count; i++) {
        if (spans_overlap((struct span){(uintptr_t)self->pointers[i], 1}, span))
            return true;
    }
    return false;
}

struct command *shared_free_command(cl_uint count, void *const *pointers, shared_free_callback *callback,
                                    void *user_data)
{
    static const struct command_class class = {.run = run_free, .may_touch = free_may_touch};
    struct free_command *self = command_create(sizeof *self + count * sizeof(void *), &class, CL_COMMAND_SVM_FREE);
    if (!self)
        return NULL;
    self->callback = callback;
    self->user_data = user_data;
    self->count = count;
    for (cl_uint i = 0; i < count; i++)
        self->pointers[i] = pointers[i];
    return &self->command;
}
