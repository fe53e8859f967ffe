/* AArch64's relocations, against what llvm-mc encodes. They only compute, so this runs on any machine. */
#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "target/relocation.h"

enum { PREL32 = 261, PAGE = 275, ADD_LO12 = 277, CALL26 = 283, LDST128_LO12 = 299, GOT_PAGE = 311, GOT_LO12 = 312 };
enum { PAGE_BYTES = 4096, REFUSED = 0 };

static const uint32_t adrp_x1 = 0x90000001, add_x1 = 0x91000021, ldr_q0 = 0x3dc00020, ldr_x1 = 0xf9400021;
static const uint32_t bl = 0x94000000;

static _Alignas(PAGE_BYTES) struct {
    uint8_t code[PAGE_BYTES];
    struct symbol_link link;
} memory;

/* The instruction at `offset` in the code, once it refers to what lies `distance` from the start of the code. */
static uint32_t relocated(uint32_t type, uint32_t instruction, size_t offset, int64_t distance, bool is_foreign)
{
    memory.link = (struct symbol_link){.address = (uintptr_t)memory.code + (uint64_t)distance, is_foreign};
    memcpy(memory.code + offset, &instruction, sizeof instruction);
    if (target_relocate(type, memory.code + offset, &memory.link, 0))
        return REFUSED;
    memcpy(&instruction, memory.code + offset, sizeof instruction);
    return instruction;
}

int main(void)
{
    const int64_t four_gigabytes = INT64_C(1) << 32, branch_reach = 1 << 27;
    assert(relocated(PAGE, adrp_x1, 8, 0x5123, false) == 0xb0000021);
    assert(relocated(PAGE, adrp_x1, 8, -1, false) == 0xf0ffffe1);
    assert(relocated(PAGE, adrp_x1, 8, four_gigabytes - 1, false) == 0xf07fffe1);
    assert(relocated(PAGE, adrp_x1, 8, four_gigabytes, false) == REFUSED);
    assert(relocated(PAGE, adrp_x1, 8, 0x5123, true) == REFUSED);
    /* At the end of a page it becomes `adr x1, . + 0x4008`, if that reaches. */
    assert(relocated(PAGE, adrp_x1, 0xff8, 0x5123, false) == 0x10020041);
    assert(relocated(PAGE, adrp_x1, 0xff8, 0x400000, false) == 0x90002001);

    assert(relocated(ADD_LO12, add_x1, 0, 0x5123, false) == 0x91048c21);
    assert(relocated(LDST128_LO12, ldr_q0, 0, 0x5ff0, false) == 0x3dc3fc20);
    assert(relocated(LDST128_LO12, ldr_q0, 0, 0x5ff8, false) == REFUSED);

    assert(relocated(CALL26, bl, 8, 0, false) == 0x97fffffe);
    assert(relocated(CALL26, bl, 0, branch_reach - 4, false) == 0x95ffffff);
    assert(relocated(CALL26, bl, 0, branch_reach, false) == REFUSED);
    assert(relocated(PREL32, 0, 0, four_gigabytes / 2, false) == REFUSED);

    /* What is foreign is reached through its link, at any distance. */
    assert(relocated(CALL26, bl, 0, 64 * four_gigabytes, true) == 0x94000400);
    assert(relocated(GOT_PAGE, adrp_x1, 0, 64 * four_gigabytes, true) == 0xb0000001);
    assert(relocated(GOT_LO12, ldr_x1, 0, 64 * four_gigabytes, true) == 0xf9400421);
    assert(relocated(UINT32_MAX, bl, 0, 0, false) == REFUSED);
    return 0;
}
