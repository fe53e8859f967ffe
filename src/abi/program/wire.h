/*
 * Turns structures into bytes and back. One function describes a structure for both directions: it passes each field
 * to a wire, which stores or fills it. Numbers are little-endian. After a failure every call does nothing, so the
 * caller checks `failed` once at the end.
 */
#ifndef WEFTCL_ABI_PROGRAM_WIRE_H
#define WEFTCL_ABI_PROGRAM_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A view of memory that something else owns. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

/* Without its terminator. */
static inline struct bytes bytes_of_string(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

/* Starts as all zeros for writing, or from wire_reader(). */
struct wire {
    bool reading;
    bool failed; /* the input is malformed, or memory ran out */
    struct bytes input;
    uint8_t *output;
    size_t position;
    size_t capacity;
    struct wire_array *arrays;
};

/* Strings and bytes that are read point into `input`; arrays live until wire_free(). */
struct wire wire_reader(struct bytes input);
struct bytes wire_written(const struct wire *wire);
/* Whether a reader took all of its input without failing. */
bool wire_finished(const struct wire *wire);
void wire_free(struct wire *wire);

void wire_raw(struct wire *wire, void *data, size_t size);
void wire_u32(struct wire *wire, uint32_t *value);
void wire_u64(struct wire *wire, uint64_t *value);
void wire_bool(struct wire *wire, bool *value);
void wire_bytes(struct wire *wire, struct bytes *value);
/* NULL is written as the empty string. */
void wire_string(struct wire *wire, const char **value);
/* Fails unless `condition` holds. */
void wire_require(struct wire *wire, bool condition);

/* Transfers the count and returns the items, zeroed when reading. The caller then transfers each. */
void *wire_array(struct wire *wire, void *items, uint32_t *count, size_t item_size);

#define WIRE_ARRAY(wire, items, count, transfer_item)                                                 \
    do {                                                                                              \
        void *wire_items = wire_array(wire, (void *)(items), &(count), sizeof(__typeof__(*(items)))); \
        if ((wire)->reading)                                                                          \
            (items) = (__typeof__(items))wire_items;                                                  \
        for (uint32_t wire_index = 0; wire_index < (count); wire_index++)                             \
            transfer_item(wire, &(items)[wire_index]);                                                \
    } while (0)

#endif
