/* Blocks are kept in slots that threads pick in turn, so an application thread that ends leaves nothing behind. */
#include "runtime/scratch.h"

#include <stdatomic.h>
#include <stdint.h>

#include "os/mapping.h"

enum {
    SLOT_COUNT = 256,
    /* Kernels written for GPUs read a little outside their local arrays and get away with it. */
    MARGIN_BYTES = 64 << 10,
    LARGEST_KEPT_BYTES = 64 << 20,
};

/* At the start of a mapping, followed by a margin, the scratch area and another margin. */
struct block {
    size_t usable_bytes;
};

static struct {
    _Alignas(64) struct block *_Atomic block;
} slots[SLOT_COUNT];

static struct block *_Atomic *own_slot(void)
{
    static atomic_uint threads_seen;
    static _Thread_local struct block *_Atomic *slot;
    if (!slot)
        slot = &slots[atomic_fetch_add(&threads_seen, 1) % SLOT_COUNT].block;
    return slot;
}

static size_t mapped_bytes(size_t usable_bytes)
{
    return MARGIN_BYTES + usable_bytes + MARGIN_BYTES;
}

static void discard(struct block *block)
{
    if (block)
        os_unmap(block, mapped_bytes(block->usable_bytes));
}

void *scratch_take(size_t size)
{
    struct block *block = atomic_exchange(own_slot(), NULL);
    if (!block || block->usable_bytes < size) {
        discard(block);
        size = (size / MARGIN_BYTES + 1) * MARGIN_BYTES;
        block = size && size < SIZE_MAX / 2 ? os_map(mapped_bytes(size)) : NULL;
        if (!block)
            return NULL;
        block->usable_bytes = size;
    }
    return (char *)block + MARGIN_BYTES;
}

void scratch_return(void *scratch)
{
    struct block *block = (struct block *)((char *)scratch - MARGIN_BYTES);
    discard(block->usable_bytes > LARGEST_KEPT_BYTES ? block : atomic_exchange(own_slot(), block));
}
