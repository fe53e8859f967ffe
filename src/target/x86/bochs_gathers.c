/*
 * Preloaded in the Bochs guest. Bochs 2.7 takes a gather or scatter whose index is in zmm16 to zmm31 for an illegal
 * instruction. This carries out just those, on the saved registers, and lets every other SIGILL end the process.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

/* Offsets in the standard XSAVE format. */
enum { SAVED_XMM = 160, SAVED_IN_USE = 512, SAVED_YMM = 576, SAVED_MASKS = 1088, SAVED_ZMM = 1152, SAVED_UPPER = 1664 };
enum { VECTOR_BYTES = 64, VECTOR_STATES = 0xe6 };

struct access {
    bool scatters;
    size_t index_bytes, element_bytes, lanes, length;
    size_t data, index, mask; /* register numbers */
    int64_t base, scale;
};

static uint8_t *vector_byte(uint8_t *saved, size_t vector, size_t byte)
{
    if (vector >= 16)
        return saved + SAVED_UPPER + (vector - 16) * VECTOR_BYTES + byte;
    if (byte >= 32)
        return saved + SAVED_ZMM + vector * 32 + byte % 32;
    return saved + (byte >= 16 ? SAVED_YMM : SAVED_XMM) + vector * 16 + byte % 16;
}

static int64_t read_signed(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return size ? (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

/* The bytes are 0x62, three of the EVEX prefix, the opcode, ModRM, SIB and a displacement. */
static bool decode(const uint8_t *code, const greg_t *registers, struct access *access)
{
    static const int numbered[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                   REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    if (code[0] != 0x62 || (code[1] & 0x0f) != 2 || (code[2] & 0x7f) != 0x7d || code[3] & 0x98 ||
        ((code[4] & 0xfc) != 0x90 && (code[4] & 0xfc) != 0xa0))
        return false;

    unsigned high_bits = ~code[1], mode = code[5] >> 6;
    bool has_base = mode != 0 || (code[6] & 7) != 5;
    size_t displacement_bytes = mode == 2 || !has_base ? 4 : mode;
    *access = (struct access){
        .scatters = code[4] & 0x20,
        .index_bytes = code[4] & 1 ? 8 : 4,
        .element_bytes = code[2] & 0x80 ? 8 : 4,
        .length = 7 + displacement_bytes,
        .data = (code[5] >> 3 & 7) | (high_bits >> 4 & 8) | (high_bits & 16),
        .index = (code[6] >> 3 & 7) | (high_bits >> 3 & 8) | 16,
        .mask = code[3] & 7,
        .base = has_base ? registers[numbered[(code[6] & 7) | (high_bits >> 2 & 8)]] : 0,
        .scale = 1 << (code[6] >> 6),
    };
    access->lanes = (16U << (code[3] >> 5 & 3)) / (access->index_bytes == 8 ? 8 : access->element_bytes);
    access->base += read_signed(code + 7, displacement_bytes) * (mode == 1 ? (int64_t)access->element_bytes : 1);
    return access->mask != 0 && (access->scatters || access->data != access->index);
}

static void carry_out(const struct access *access, uint8_t *saved)
{
    uint64_t *mask = (uint64_t *)(saved + SAVED_MASKS) + access->mask;
    for (size_t lane = 0; lane < access->lanes; lane++) {
        if (!(*mask >> lane & 1))
            continue;
        int64_t index = read_signed(vector_byte(saved, access->index, lane * access->index_bytes), access->index_bytes);
        uint8_t *memory = (uint8_t *)(access->base + index * access->scale);
        uint8_t *element = vector_byte(saved, access->data, lane * access->element_bytes);
        memcpy(access->scatters ? memory : element, access->scatters ? element : memory, access->element_bytes);
    }
    for (size_t byte = access->lanes * access->element_bytes; !access->scatters && byte < VECTOR_BYTES; byte++)
        *vector_byte(saved, access->data, byte) = 0;
    *mask = 0;
    saved[SAVED_IN_USE] |= VECTOR_STATES;
}

static void on_illegal_instruction(int number, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    struct access access;
    if (__builtin_cpu_supports("avx512f") && decode(info->si_addr, machine->gregs, &access)) {
        carry_out(&access, (uint8_t *)machine->fpregs);
        machine->gregs[REG_RIP] += (greg_t)access.length;
    } else {
        signal(number, SIG_DFL);
    }
}

__attribute__((constructor)) static void install_handler(void)
{
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = on_illegal_instruction, .sa_flags = SA_SIGINFO}, NULL);
}
