/* The relocations of position-independent code in the small code model. */
#include "target/relocation.h"

#include <string.h>

enum relocation_type {
    RELOCATE_NONE = 0,
    RELOCATE_ABS64 = 257,
    RELOCATE_PREL64 = 260,
    RELOCATE_PREL32 = 261,
    RELOCATE_ADR_PREL_PG_HI21 = 275,
    RELOCATE_ADD_ABS_LO12_NC = 277,
    RELOCATE_LDST8_ABS_LO12_NC = 278,
    RELOCATE_JUMP26 = 282,
    RELOCATE_CALL26 = 283,
    RELOCATE_LDST16_ABS_LO12_NC = 284,
    RELOCATE_LDST32_ABS_LO12_NC = 285,
    RELOCATE_LDST64_ABS_LO12_NC = 286,
    RELOCATE_LDST128_ABS_LO12_NC = 299,
    RELOCATE_ADR_GOT_PAGE = 311,
    RELOCATE_LD64_GOT_LO12_NC = 312,
};

/* What `adrp` takes for a page, whatever the system's are. */
enum { PAGE_SHIFT = 12, PAGE_MASK = (1 << PAGE_SHIFT) - 1 };

static const char out_of_range[] = "a relocation is out of range";

const uint16_t target_elf_machine = 183;

void target_write_stub(struct symbol_link *link)
{
    /* ldr x16, . + 8; br x16 */
    static const uint32_t jump[] = {0x58000050, 0xd61f0200};
    _Static_assert(offsetof(struct symbol_link, address) == sizeof jump, "the load reads `address`");
    memcpy(link->stub, jump, sizeof jump);
}

size_t target_relocation_bytes(uint32_t type)
{
    if (type == RELOCATE_NONE)
        return 0;
    return type == RELOCATE_ABS64 || type == RELOCATE_PREL64 ? 8 : 4;
}

static bool fits(int64_t value, unsigned bits)
{
    return value >= -(INT64_C(1) << (bits - 1)) && value < INT64_C(1) << (bits - 1);
}

/* Puts the low `bits` of `value` into an instruction, from its bit `first` on. */
static void set_field(uint8_t *place, unsigned first, unsigned bits, int64_t value)
{
    uint32_t instruction;
    uint32_t mask = (uint32_t)((UINT64_C(1) << bits) - 1) << first;
    memcpy(&instruction, place, sizeof instruction);
    instruction = (instruction & ~mask) | ((uint32_t)value << first & mask);
    memcpy(place, &instruction, sizeof instruction);
}

static int64_t distance(const uint8_t *place, uint64_t address)
{
    return (int64_t)(address - (uintptr_t)place);
}

static const char *set_page(uint8_t *place, uint64_t address)
{
    enum { BITS = 21, FIRST_RISKY_OFFSET = 0xff8 };
    int64_t value = (int64_t)(address >> PAGE_SHIFT) - (int64_t)((uintptr_t)place >> PAGE_SHIFT);
    if (!fits(value, BITS))
        return out_of_range;
    /* At the end of a page, `adrp` can mislead a Cortex-A53 (its erratum 843419). `adr` gives the same if it reaches.
     */
    int64_t bytes = distance(place, address & ~(uint64_t)PAGE_MASK);
    if (((uintptr_t)place & PAGE_MASK) >= FIRST_RISKY_OFFSET && fits(bytes, BITS)) {
        set_field(place, 31, 1, 0);
        value = bytes;
    }
    set_field(place, 29, 2, value);
    set_field(place, 5, BITS - 2, value >> 2);
    return NULL;
}

/* A load or store counts its offset in units of its own size. */
static const char *set_page_offset(uint8_t *place, uint64_t address, unsigned unit)
{
    if (address % unit)
        return "a relocation is misaligned";
    set_field(place, 10, PAGE_SHIFT, (int64_t)((address & PAGE_MASK) / unit));
    return NULL;
}

static const char *set_branch(uint8_t *place, uint64_t address)
{
    enum { BITS = 26 };
    int64_t instructions = distance(place, address) / 4;
    if (!fits(instructions, BITS))
        return out_of_range;
    set_field(place, 0, BITS, instructions);
    return NULL;
}

static const char *set_data(uint8_t *place, int64_t value, size_t size)
{
    if (size == 4 && !fits(value, 32))
        return out_of_range;
    memcpy(place, &value, size);
    return NULL;
}

const char *target_relocate(uint32_t type, uint8_t *place, const struct symbol_link *link, int64_t addend)
{
    /* Whether it reached would depend on where the system happened to put the two mappings. */
    if ((type == RELOCATE_PREL32 || type == RELOCATE_ADR_PREL_PG_HI21) && link->is_foreign)
        return "a short relocation names a symbol of another object";
    if ((type == RELOCATE_ADR_GOT_PAGE || type == RELOCATE_LD64_GOT_LO12_NC) && addend)
        return "a relocation adds to the address in a GOT entry";
    uint64_t address = link->address + (uint64_t)addend;
    switch (type) {
    case RELOCATE_ABS64: return set_data(place, (int64_t)address, 8);
    case RELOCATE_PREL64: return set_data(place, distance(place, address), 8);
    case RELOCATE_PREL32: return set_data(place, distance(place, address), 4);
    case RELOCATE_ADR_PREL_PG_HI21: return set_page(place, address);
    case RELOCATE_ADD_ABS_LO12_NC:
    case RELOCATE_LDST8_ABS_LO12_NC: return set_page_offset(place, address, 1);
    case RELOCATE_LDST16_ABS_LO12_NC: return set_page_offset(place, address, 2);
    case RELOCATE_LDST32_ABS_LO12_NC: return set_page_offset(place, address, 4);
    case RELOCATE_LDST64_ABS_LO12_NC: return set_page_offset(place, address, 8);
    case RELOCATE_LDST128_ABS_LO12_NC: return set_page_offset(place, address, 16);
    case RELOCATE_JUMP26:
    case RELOCATE_CALL26: return set_branch(place, link->is_foreign ? (uintptr_t)link->stub : address);
    case RELOCATE_ADR_GOT_PAGE: return set_page(place, (uintptr_t)&link->address);
    case RELOCATE_LD64_GOT_LO12_NC: return set_page_offset(place, (uintptr_t)&link->address, 8);
    default: return "a relocation is of an unsupported type";
    }
}
