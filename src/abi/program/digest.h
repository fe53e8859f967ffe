/* Names content by a 128-bit hash. It tells versions apart; it is no defence against forgery. */
#ifndef WEFTCL_ABI_PROGRAM_DIGEST_H
#define WEFTCL_ABI_PROGRAM_DIGEST_H

#include "abi/program/wire.h"

struct digest {
    uint64_t low;
    uint64_t high;
};

struct digest digest_of(struct bytes content);
void wire_digest(struct wire *wire, struct digest *digest);

static inline bool digest_equal(struct digest a, struct digest b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
