#include "abi/program/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digest digest_of(struct bytes content)
{
    XXH128_hash_t hash = XXH3_128bits(content.data, content.size);
    return (struct digest){hash.low64, hash.high64};
}

void wire_digest(struct wire *wire, struct digest *digest)
{
    wire_u64(wire, &digest->low);
    wire_u64(wire, &digest->high);
}
