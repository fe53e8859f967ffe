/* Which address space a generic pointer belongs to. Clang calls `__to_global` for to_global, and so on. */
#include "builtins/builtin.h"

void *__to_global(void *p)
{
    return __weft_is_local(p) || __weft_is_private(p) ? NULL : p;
}

void *__to_local(void *p)
{
    return __weft_is_local(p) ? p : NULL;
}

void *__to_private(void *p)
{
    return __weft_is_private(p) ? p : NULL;
}

BUILTIN cl_mem_fence_flags get_fence(const void *p)
{
    return __weft_is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
