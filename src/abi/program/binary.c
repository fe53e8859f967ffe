#include "abi/program/binary.h"

#include <string.h>
#include <zlib.h>

enum { BINARY_FORMAT = 1 };

static const uint8_t magic[] = {0x89, 'W', 'E', 'F', 'T', 'C', 'L', '\n'};

struct header {
    uint8_t magic[sizeof magic];
    uint32_t format;
    uint32_t checksum;
    uint64_t body_size;
};

static void wire_body(struct wire *wire, struct program_binary *binary)
{
    wire_u32(wire, &binary->type);
    wire_u32(wire, &binary->option_flags);
    wire_string(wire, &binary->options);
    wire_bytes(wire, &binary->ir);
    wire_digest(wire, &binary->compiler);
    wire_bytes(wire, &binary->shortcut);
    wire_require(wire,
                 binary->type == BINARY_OBJECT || binary->type == BINARY_LIBRARY || binary->type == BINARY_EXECUTABLE);
}

void binary_write(struct wire *wire, struct program_binary *binary)
{
    struct header header = {.format = BINARY_FORMAT};
    memcpy(header.magic, magic, sizeof magic);
    wire_raw(wire, &header, sizeof header);
    wire_body(wire, binary);
    if (wire->failed)
        return;
    header.body_size = wire->position - sizeof header;
    header.checksum = (uint32_t)crc32_z(0, wire->output + sizeof header, header.body_size);
    memcpy(wire->output, &header, sizeof header);
}

const char *binary_read(struct bytes file, struct program_binary *binary)
{
    struct header header;
    struct wire wire = wire_reader(file);
    wire_raw(&wire, &header, sizeof header);
    if (wire.failed)
        return "it is too short";
    if (memcmp(header.magic, magic, sizeof magic) != 0)
        return "weftcl did not make it";
    if (header.format != BINARY_FORMAT)
        return "its format is of a later release";
    if (header.body_size != file.size - sizeof header)
        return "its length is not the one that it records";
    if (header.checksum != crc32_z(0, file.data + sizeof header, header.body_size))
        return "its checksum is wrong";
    wire_body(&wire, binary);
    return wire_finished(&wire) ? NULL : "its content is malformed";
}

static void wire_code(struct wire *wire, struct binary_code *code)
{
    wire_u32(wire, &code->kernel);
    wire_variant(wire, &code->variant);
    wire_bytes(wire, &code->object);
}

void wire_shortcut(struct wire *wire, struct binary_shortcut *shortcut)
{
    wire_description(wire, &shortcut->description);
    wire_raw(wire, &shortcut->target, sizeof shortcut->target);
    WIRE_ARRAY(wire, shortcut->codes, shortcut->code_count, wire_code);
}
