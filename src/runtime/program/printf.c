#include "runtime/program/printf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/format.h"
#include "runtime/device.h"

enum { SPECIFIER_BYTES = 32 };

struct conversion {
    char specifier[SPECIFIER_BYTES]; /* for C's printf and one element */
    char letter;
    unsigned elements;
    unsigned bits; /* of an integer */
};

/* Counts what does not fit, as snprintf does. */
struct text {
    char *data;
    size_t capacity;
    size_t length;
};

static void append(struct text *text, const char *piece, size_t length)
{
    if (text->length + length < text->capacity)
        memcpy(text->data + text->length, piece, length);
    text->length += length;
}

static const char *parse_length(const char *at, unsigned *bits)
{
    static const struct {
        const char *name;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"j", 64}, {"t", 64}, {"", 32}};
    size_t i = 0;
    while (strncmp(at, lengths[i].name, strlen(lengths[i].name)) != 0)
        i++;
    *bits = lengths[i].bits;
    return at + strlen(lengths[i].name);
}

/* Skips a width or precision. NULL if so much output is not allowed. */
static const char *skip_number(const char *at)
{
    size_t digits = strspn(at, "0123456789");
    return digits && strtoull(at, NULL, 10) > DEVICE_PRINTF_BUFFER_BYTES ? NULL : at + digits;
}

/* `start` is at a percent sign. Gives what follows the conversion, or NULL if that is malformed. */
static const char *parse_conversion(const char *start, struct conversion *conversion)
{
    const char *at = skip_number(start + 1 + strspn(start + 1, "-+ #0"));
    if (at && *at == '.')
        at = skip_number(at + 1);
    if (!at || (size_t)(at - start) > SPECIFIER_BYTES - sizeof "lld")
        return NULL;
    int kept = (int)(at - start);

    conversion->elements = 1;
    if (*at == 'v') {
        char *end;
        unsigned long elements = strtoul(at + 1, &end, 10);
        if (elements < 2 || elements > 16)
            return NULL;
        conversion->elements = (unsigned)elements;
        at = end;
    }
    at = parse_length(at, &conversion->bits);
    conversion->letter = *at;
    if (!*at)
        return NULL;
    snprintf(conversion->specifier, SPECIFIER_BYTES, "%.*s%s%c", kept, start, strchr("diouxX", *at) ? "ll" : "", *at);
    return at + 1;
}

/* Negative if the value does not suit the conversion. */
static int format_value(char *out, size_t room, const struct conversion *conversion, char kind, uint64_t bits)
{
    union {
        uint64_t bits;
        double real;
        const char *pointer;
    } value = {bits};
    const char *specifier = conversion->specifier;
    char letter = conversion->letter;
    unsigned unused = 64 - conversion->bits;
    if (strchr("fFeEgGaA", letter))
        return kind == PRINTF_DOUBLE ? os_format_double(out, room, specifier, value.real) : -1;
    if (letter == 's')
        return kind == PRINTF_POINTER ? snprintf(out, room, specifier, bits ? value.pointer : "(null)") : -1;
    if (kind != PRINTF_INTEGER && kind != PRINTF_POINTER)
        return -1;
    if (letter == 'p')
        return snprintf(out, room, specifier, value.pointer);
    if (letter == 'c')
        return snprintf(out, room, specifier, (int)(unsigned char)bits);
    if (letter == 'd' || letter == 'i')
        return snprintf(out, room, specifier, (long long)(bits << unused) >> unused);
    return strchr("ouxX", letter) ? snprintf(out, room, specifier, (unsigned long long)(bits << unused) >> unused) : -1;
}

static bool format_all(struct text *text, const char *format, const char *kinds, const uint64_t *values)
{
    text->length = 0;
    while (*format && text->length <= DEVICE_PRINTF_BUFFER_BYTES) {
        size_t plain = strcspn(format, "%");
        if (plain || format[1] == '%') {
            append(text, format, plain ? plain : 1);
            format += plain ? plain : 2;
            continue;
        }
        struct conversion conversion;
        format = parse_conversion(format, &conversion);
        if (!format)
            return false;
        for (unsigned i = 0; i < conversion.elements; i++) {
            if (i)
                append(text, ",", 1);
            size_t used = text->length < text->capacity ? text->length : text->capacity;
            int length =
                *kinds ? format_value(text->data + used, text->capacity - used, &conversion, *kinds, *values) : -1;
            if (length < 0)
                return false;
            text->length += (size_t)length;
            kinds++;
            values++;
        }
    }
    return text->length <= DEVICE_PRINTF_BUFFER_BYTES;
}

int32_t host_printf(const struct kernel_launch *launch, const char *format, const char *kinds, const uint64_t *values)
{
    (void)launch;
    char line[512];
    struct text text = {line, sizeof line, 0};
    bool formatted = format_all(&text, format, kinds, values);
    char *long_line = NULL;
    if (formatted && text.length >= text.capacity) {
        text.capacity = text.length + 1;
        text.data = long_line = malloc(text.capacity);
        formatted = long_line && format_all(&text, format, kinds, values) && text.length < text.capacity;
    }
    bool written = formatted && fwrite(text.data, 1, text.length, stdout) == text.length;
    free(long_line);
    return written ? 0 : -1;
}
