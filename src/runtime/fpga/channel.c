#include "runtime/fpga/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/fpga/fabric.h"
#include "runtime/memory/pipe.h"
#include "runtime/settings.h"

/* As on Intel's emulator. A switch between kernels then costs a packet less than a nanosecond. */
enum { FAST_CAPACITY = 256 };

static uint32_t capacity_for(uint32_t depth)
{
    switch (settings.channel_depths) {
    case CHANNEL_DEPTHS_STRICT: return depth ? depth : 1;
    case CHANNEL_DEPTHS_DEFAULT: return depth ? depth : FAST_CAPACITY;
    default: return depth > FAST_CAPACITY ? depth : FAST_CAPACITY;
    }
}

bool channel_init(struct channel *channel, const struct channel_description *description)
{
    channel->description = description;
    channel->head.slot_bytes = description->packet_bytes ? description->packet_bytes : 1;
    channel->capacity = *description->file ? 1 : capacity_for(description->depth);
    channel->ring_bytes = (size_t)channel->capacity * channel->head.slot_bytes;
    channel->packets = malloc(channel->ring_bytes);
    channel->head.cursors[PIPE_READ] = channel->head.cursors[PIPE_WRITE] =
        (struct channel_cursor){channel->packets, channel->packets};
    return channel->packets;
}

void channel_free(struct channel *channel)
{
    os_stream_close(&channel->streams[PIPE_READ]);
    os_stream_close(&channel->streams[PIPE_WRITE]);
    free(channel->packets);
}

struct transfer {
    enum pipe_end end;
    void *packet;
    uint32_t size;
    bool blocks;
    const char *place;
};

/* Lets the others have their turns after a failure. False if the call is to return. */
static bool stall(struct transfer transfer, const char *name, enum fiber_state blocking_state)
{
    fiber_running->stall = (struct stall){name, transfer.end, transfer.place};
    fiber_suspend(transfer.blocks ? blocking_state : FIBER_POLLING);
    return transfer.blocks;
}

static int succeed(void)
{
    turn.has_acted = true;
    fabric_step();
    return 0;
}

/* The host and kernels of any program share these. */
static int use_pipe(struct pipe_state *pipe, struct transfer transfer)
{
    if (transfer.blocks)
        fiber_running->awaits_file = false;
    while (pipe_transfer(pipe, transfer.end, transfer.packet, transfer.size) != 0)
        if (!stall(transfer, "a pipe", FIBER_RETRYING))
            return -1;
    return succeed();
}

static void fail_on_file(const struct channel *channel, const char *verb)
{
    const struct channel_description *description = channel->description;
    log_warning("cannot %s %s: %s", verb, description->name, strerror(errno));
    fiber_abandon(fail(CL_OUT_OF_RESOURCES, "cannot %s the file %s", verb, description->file));
}

static bool await_file(const struct channel *channel, struct transfer transfer)
{
    fiber_running->awaits_file = true;
    return stall(transfer, channel->description->name, FIBER_RETRYING);
}

static int read_file(struct channel *channel, struct transfer transfer)
{
    while (channel->partial_bytes < transfer.size) {
        ptrdiff_t count =
            os_stream_read(&channel->streams[PIPE_READ], channel->description->file,
                           channel->packets + channel->partial_bytes, transfer.size - channel->partial_bytes);
        if (count < 0)
            fail_on_file(channel, "read");
        channel->partial_bytes += (uint32_t)count;
        if (!count && !await_file(channel, transfer))
            return -1;
    }
    channel->partial_bytes = 0;
    memcpy(transfer.packet, channel->packets, transfer.size);
    return succeed();
}

static int write_file(struct channel *channel, struct transfer transfer)
{
    for (size_t done = 0; done < transfer.size;) {
        ptrdiff_t count = os_stream_write(&channel->streams[PIPE_WRITE], channel->description->file,
                                          (char *)transfer.packet + done, transfer.size - done);
        if (count < 0)
            fail_on_file(channel, "write");
        done += (size_t)count;
        /* Half a packet cannot be taken back. */
        transfer.blocks |= done != 0;
        if (!count && !await_file(channel, transfer))
            return -1;
    }
    return succeed();
}

static size_t held_bytes(const struct channel *channel)
{
    const struct channel_cursor *cursors = channel->head.cursors;
    return channel->lap_starts[PIPE_WRITE] - channel->lap_starts[PIPE_READ] +
           (size_t)(cursors[PIPE_WRITE].next - cursors[PIPE_READ].next);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline void copy_packet(void *target, const void *source, uint32_t size)
{
    /* A shallow channel comes here for each packet, and a call of memcpy would be a large part of that. */
    if (size == sizeof(uint32_t))
        memcpy(target, source, sizeof(uint32_t));
    else
        memcpy(target, source, size);
}

/* Also lets the kernel make the next run of transfers by itself. */
__attribute__((always_inline)) static inline int use_ring(struct channel *channel, struct transfer transfer)
{
    enum pipe_end end = transfer.end, other_end = end == PIPE_READ ? PIPE_WRITE : PIPE_READ;
    struct channel_cursor *own = &channel->head.cursors[end], *other = &channel->head.cursors[other_end];
    size_t ready_bytes;
    while (!(ready_bytes = end == PIPE_READ ? held_bytes(channel) : channel->ring_bytes - held_bytes(channel))) {
        if (transfer.blocks) {
            fiber_list_append(&channel->blocked[end], fiber_running);
            other->limit = other->next;
        }
        if (!stall(transfer, channel->description->name, FIBER_BLOCKED))
            return -1;
    }
    unsigned char *ring_end = channel->packets + channel->ring_bytes, *slot = own->next;
    if (slot == ring_end) {
        slot = channel->packets;
        channel->lap_starts[end] += channel->ring_bytes;
    }
    /* A run counts as one step of the turn. For the report, each transfer must. */
    size_t longest_run = channel->head.slot_bytes * (settings.reports_fills ? 1 : FAST_CAPACITY);
    own->limit = slot + least(least(ready_bytes, longest_run), (size_t)(ring_end - slot));
    own->next = slot + channel->head.slot_bytes;
    if (end == PIPE_READ)
        copy_packet(transfer.packet, slot, transfer.size);
    else
        copy_packet(slot, transfer.packet, transfer.size);

    if (settings.reports_fills && held_bytes(channel) / channel->head.slot_bytes > channel->greatest_count)
        channel->greatest_count++;
    if (channel->blocked[other_end].first)
        fabric_wake(&channel->blocked[other_end]);
    return succeed();
}

__attribute__((always_inline)) static inline int transfer_packet(void *handle, struct transfer transfer)
{
    /* WEFTCL_CHECK has reported an index beyond an array of channels. */
    if (!handle)
        return -1;
    if (!((uintptr_t)handle & CHANNEL_HANDLE_TAG))
        return use_pipe(handle, transfer);
    struct channel *channel = (struct channel *)((char *)handle - CHANNEL_HANDLE_TAG);
    transfer.size = (uint32_t)least(transfer.size, channel->head.slot_bytes);
    if (*channel->description->file)
        return transfer.end == PIPE_READ ? read_file(channel, transfer) : write_file(channel, transfer);
    return use_ring(channel, transfer);
}

int channel_read(void *handle, void *packet, uint32_t size, int blocks, const char *place)
{
    return transfer_packet(handle, (struct transfer){PIPE_READ, packet, size, blocks, place});
}

int channel_write(void *handle, void *packet, uint32_t size, int blocks, const char *place)
{
    return transfer_packet(handle, (struct transfer){PIPE_WRITE, packet, size, blocks, place});
}
