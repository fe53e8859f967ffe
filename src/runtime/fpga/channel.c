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
    channel->packet_bytes = description->packet_bytes;
    /* Both empty and full, so that every transfer takes the slow path. */
    channel->capacity = *description->file ? 0 : capacity_for(description->depth);
    channel->packets = malloc(((size_t)channel->capacity + 1) * channel->packet_bytes + 1);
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
static bool stall(const struct transfer *transfer, const char *name, enum fiber_state blocking_state)
{
    fiber_running->stall = (struct stall){name, transfer->end, transfer->place};
    fiber_suspend(transfer->blocks ? blocking_state : FIBER_POLLING);
    return transfer->blocks;
}

static int succeed(void)
{
    turn.has_acted = true;
    fabric_step();
    return 0;
}

/* The host and kernels of any program share these. */
static int use_pipe(struct pipe_state *pipe, const struct transfer *transfer)
{
    while (pipe_transfer(pipe, transfer->end, transfer->packet, transfer->size) != 0)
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

static bool await_file(const struct channel *channel, const struct transfer *transfer)
{
    fiber_running->awaits_file = true;
    return stall(transfer, channel->description->name, FIBER_RETRYING);
}

static int read_file(struct channel *channel, const struct transfer *transfer)
{
    while (channel->partial_bytes < transfer->size) {
        ptrdiff_t count =
            os_stream_read(&channel->streams[PIPE_READ], channel->description->file,
                           channel->packets + channel->partial_bytes, transfer->size - channel->partial_bytes);
        if (count < 0)
            fail_on_file(channel, "read");
        channel->partial_bytes += (uint32_t)count;
        if (!count && !await_file(channel, transfer))
            return -1;
    }
    channel->partial_bytes = 0;
    memcpy(transfer->packet, channel->packets, transfer->size);
    return succeed();
}

static int write_file(struct channel *channel, struct transfer *transfer)
{
    for (size_t done = 0; done < transfer->size;) {
        ptrdiff_t count = os_stream_write(&channel->streams[PIPE_WRITE], channel->description->file,
                                          (char *)transfer->packet + done, transfer->size - done);
        if (count < 0)
            fail_on_file(channel, "write");
        done += (size_t)count;
        /* Half a packet cannot be taken back. */
        transfer->blocks |= done != 0;
        if (!count && !await_file(channel, transfer))
            return -1;
    }
    return succeed();
}

static inline bool is_stopped(const struct channel *channel, enum pipe_end end)
{
    return channel->count == (end == PIPE_READ ? 0 : channel->capacity);
}

static inline void copy_packet(void *target, const void *source, uint32_t size)
{
    /* A call of memcpy would take as long as the rest of a transfer. */
    if (size == sizeof(uint32_t))
        memcpy(target, source, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(target, source, sizeof(uint64_t));
    else
        memcpy(target, source, size);
}

__attribute__((always_inline)) static inline int move(struct channel *channel, enum pipe_end end, void *packet,
                                                      uint32_t size)
{
    uint32_t index = channel->next[end];
    unsigned char *slot = channel->packets + (size_t)index * channel->packet_bytes;
    channel->next[end] = index + 1 == channel->capacity ? 0 : index + 1;
    struct fiber_list *others = &channel->blocked[end == PIPE_READ ? PIPE_WRITE : PIPE_READ];
    if (end == PIPE_READ) {
        copy_packet(packet, slot, size);
        channel->count--;
    } else {
        copy_packet(slot, packet, size);
        if (++channel->count > channel->greatest_count)
            channel->greatest_count = channel->count;
    }
    if (others->first)
        fabric_wake(others);
    return succeed();
}

static struct channel *channel_of(void *handle)
{
    return (uintptr_t)handle & 1 ? (struct channel *)((char *)handle - 1) : NULL;
}

__attribute__((noinline)) static int transfer_slowly(void *handle, void *packet, uint32_t size, int blocks,
                                                     const char *place, enum pipe_end end)
{
    struct transfer transfer = {end, packet, size, blocks, place};
    struct channel *channel = channel_of(handle);
    /* WEFTCL_CHECK has reported an index beyond an array of channels. */
    if (!handle)
        return -1;
    if (!channel)
        return use_pipe(handle, &transfer);
    if (size > channel->packet_bytes)
        transfer.size = channel->packet_bytes;
    if (*channel->description->file)
        return end == PIPE_READ ? read_file(channel, &transfer) : write_file(channel, &transfer);
    while (is_stopped(channel, end)) {
        if (blocks)
            fiber_list_append(&channel->blocked[end], fiber_running);
        if (!stall(&transfer, channel->description->name, FIBER_BLOCKED))
            return -1;
    }
    return move(channel, end, packet, transfer.size);
}

int channel_read(void *handle, void *packet, uint32_t size, int blocks, const char *place)
{
    struct channel *channel = channel_of(handle);
    if (!channel || is_stopped(channel, PIPE_READ) || size != channel->packet_bytes)
        return transfer_slowly(handle, packet, size, blocks, place, PIPE_READ);
    return move(channel, PIPE_READ, packet, size);
}

int channel_write(void *handle, void *packet, uint32_t size, int blocks, const char *place)
{
    struct channel *channel = channel_of(handle);
    if (!channel || is_stopped(channel, PIPE_WRITE) || size != channel->packet_bytes)
        return transfer_slowly(handle, packet, size, blocks, place, PIPE_WRITE);
    return move(channel, PIPE_WRITE, packet, size);
}
