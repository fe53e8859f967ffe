/* What DPC++'s device library and sanitizers expect of the runtime. */
#include "builtins/builtin.h"

void __weft_host_assert_fail(global void *launch, const char *expression, const char *file, int line,
                             const char *function, const ulong *ids);
void __weft_host_refuse_call(global void *launch, const char *cause, ulong x, ulong y, ulong z);

/* The work-item goes no further, since the code after an assertion relies on it. */
void __devicelib_assert_fail(const char *expression, const char *file, int line, const char *function, ulong global_x,
                             ulong global_y, ulong global_z, ulong local_x, ulong local_y, ulong local_z)
{
    ulong ids[] = {global_x, global_y, global_z, local_x, local_y, local_z};
    __weft_host_assert_fail(__weft_launch(), expression, file, line, function, ids);
    __weft_exit();
}

/* Where a call through a pointer cannot be made. */
void __refuse_call(const char *cause, ulong x, ulong y, ulong z)
{
    __weft_host_refuse_call(__weft_launch(), cause, x, y, z);
    __weft_exit();
}

void __devicelib_exit(void)
{
    __weft_exit();
}
