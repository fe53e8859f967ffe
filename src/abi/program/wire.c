#include "abi/program/wire.h"

#include <stdlib.h>
#include <string.h>

struct wire_array {
    struct wire_array *next;
    max_align_t items[];
};

struct wire wire_reader(struct bytes input)
{
    return (struct wire){.reading = true, .input = input};
}

struct bytes wire_written(const struct wire *wire)
{
    return (struct bytes){wire->output, wire->position};
}

bool wire_finished(const struct wire *wire)
{
    return !wire->failed && wire->position == wire->input.size;
}

void wire_free(struct wire *wire)
{
    while (wire->arrays) {
        struct wire_array *next = wire->arrays->next;
        free(wire->arrays);
        wire->arrays = next;
    }
    free(wire->output);
    *wire = (struct wire){0};
}

void wire_require(struct wire *wire, bool condition)
{
    wire->failed |= !condition;
}

static struct bytes take(struct wire *wire, uint64_t size)
{
    wire_require(wire, size <= wire->input.size - wire->position);
    if (wire->failed || !size)
        return (struct bytes){0};
    wire->position += size;
    return (struct bytes){wire->input.data + wire->position - size, size};
}

static void append(struct wire *wire, const void *data, size_t size)
{
    if (wire->failed || !size)
        return;
    if (size > wire->capacity - wire->position) {
        size_t capacity = wire->position + size + wire->capacity + 256;
        uint8_t *grown = realloc(wire->output, capacity);
        if (!grown) {
            wire->failed = true;
            return;
        }
        wire->output = grown;
        wire->capacity = capacity;
    }
    memcpy(wire->output + wire->position, data, size);
    wire->position += size;
}

void wire_raw(struct wire *wire, void *data, size_t size)
{
    if (!wire->reading) {
        append(wire, data, size);
        return;
    }
    struct bytes taken = take(wire, size);
    if (taken.data)
        memcpy(data, taken.data, size);
    else
        memset(data, 0, size);
}

void wire_u32(struct wire *wire, uint32_t *value)
{
    wire_raw(wire, value, sizeof *value);
}

void wire_u64(struct wire *wire, uint64_t *value)
{
    wire_raw(wire, value, sizeof *value);
}

void wire_bool(struct wire *wire, bool *value)
{
    uint8_t byte = !wire->reading && *value;
    wire_raw(wire, &byte, sizeof byte);
    if (wire->reading)
        *value = byte != 0;
}

void wire_bytes(struct wire *wire, struct bytes *value)
{
    uint64_t size = wire->reading ? 0 : value->size;
    wire_u64(wire, &size);
    if (wire->reading)
        *value = take(wire, size);
    else
        append(wire, value->data, size);
}

void wire_string(struct wire *wire, const char **value)
{
    const char *text = !wire->reading && *value ? *value : "";
    struct bytes bytes = {(const uint8_t *)text, strlen(text) + 1};
    wire_bytes(wire, &bytes);
    wire_require(wire, bytes.size && memchr(bytes.data, 0, bytes.size) == &bytes.data[bytes.size - 1]);
    if (wire->reading)
        *value = wire->failed ? "" : (const char *)bytes.data;
}

void *wire_array(struct wire *wire, void *items, uint32_t *count, size_t item_size)
{
    wire_u32(wire, count);
    if (!wire->reading)
        return items;
    /* Every item takes at least four bytes, which ties what a count can allocate to the size of the input. */
    wire_require(wire, *count <= (wire->input.size - wire->position) / sizeof(uint32_t));
    struct wire_array *array = wire->failed ? NULL : calloc(1, sizeof *array + *count * item_size);
    if (!array) {
        wire->failed = true;
        *count = 0;
        return NULL;
    }
    array->next = wire->arrays;
    wire->arrays = array;
    return array->items;
}
