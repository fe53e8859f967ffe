#include "runtime/fpga/polling.h"

/* In turns. The state is noted once in each interval, and compared after each of the next few. */
enum { INTERVAL = 4096, FIRST_NOTE = 16, LONGEST_PERIOD = 256 };

/* The stack holds a sanitizer's gaps between variables. */
__attribute__((no_sanitize("address"))) static uint64_t digest_words(uintptr_t start, size_t size)
{
    const uint64_t *words = (const uint64_t *)start;
    uint64_t digest = 0;
    for (size_t i = 0; i < size / sizeof *words; i++) {
        digest = (digest ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        digest ^= digest >> 29;
    }
    return digest;
}

/* A suspended fiber's registers are on it too. */
static uint64_t digest_stack(const struct fiber *fiber)
{
    return digest_words((uintptr_t)fiber->stack, (uintptr_t)fiber->top - (uintptr_t)fiber->stack);
}

void polling_observe(struct fiber *fiber)
{
    struct polling *polling = &fiber->polling;
    unsigned phase = ++polling->count % INTERVAL;
    if (polling->period)
        return;
    if (phase == FIRST_NOTE) {
        polling->stack_digest = digest_stack(fiber);
        polling->memory_digest = digest_words(fiber->memory.start, fiber->memory.size);
        polling->is_compared = true;
    } else if (polling->is_compared && digest_stack(fiber) == polling->stack_digest) {
        /* Only once, since its arrays may be large. */
        if (digest_words(fiber->memory.start, fiber->memory.size) == polling->memory_digest)
            polling->period = phase - FIRST_NOTE;
        polling->is_compared = false;
    } else if (phase == FIRST_NOTE + LONGEST_PERIOD) {
        polling->is_compared = false;
    }
}
