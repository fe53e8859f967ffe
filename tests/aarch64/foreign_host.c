/* For a compiler for AArch64 that runs on another instruction set. */
#include "target/target.h"

struct target target_host(void)
{
    return target_at(0);
}
