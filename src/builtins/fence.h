/* Which fences must reach other cores. A work-group runs on one thread, which sees its own accesses in order. */
#ifndef WEFTCL_BUILTINS_FENCE_H
#define WEFTCL_BUILTINS_FENCE_H

#include "builtins/builtin.h"

HELPER bool spans_threads(memory_scope scope)
{
    return scope == memory_scope_device || scope == memory_scope_all_svm_devices;
}

HELPER bool covers_shared_memory(cl_mem_fence_flags flags)
{
    return flags != CLK_LOCAL_MEM_FENCE;
}

/* Comes after a barrier, and so after the earlier accesses of all its work-items: one fence releases and acquires. */
HELPER void fence_for_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    if (__library_orders_weakly() && spans_threads(scope) && covers_shared_memory(flags))
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

#endif
