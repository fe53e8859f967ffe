/*
 * Atomic functions and fences.
 *
 * An operation is either relaxed or as strong as can be. On a CPU with strong ordering the strongest is free for all but
 * a store and a fence, so only those look at their order. They also look at their scope. A relaxed minimum or maximum
 * stays relaxed on any CPU, which lets the compiler skip it where it changes nothing.
 */
#include "builtins/fence.h"

#define STRONGEST __ATOMIC_SEQ_CST

HELPER bool needs_full_fence(memory_order order, memory_scope scope)
{
    return order == memory_order_seq_cst && spans_threads(scope);
}

HELPER bool gains_by_relaxing(memory_order order)
{
    return __library_orders_weakly() && order == memory_order_relaxed;
}

/* Calls one of Clang's functions, whose last argument is a constant order. */
#define ORDERED(function, ...) \
    (gains_by_relaxing(order) ? function(__VA_ARGS__, __ATOMIC_RELAXED) : function(__VA_ARGS__, STRONGEST))

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
    if (!covers_shared_memory(flags) || !spans_threads(scope))
        __atomic_signal_fence(__ATOMIC_ACQ_REL);
    else if (order == memory_order_seq_cst)
        __atomic_thread_fence(STRONGEST);
    else
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

/* These need not reach beyond the work-group, but programs pass data between groups with them, as GPUs allow. */
#define OLD_FENCE(name)                                                           \
    BUILTIN void name(cl_mem_fence_flags flags)                                   \
    {                                                                             \
        atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device); \
    }

OLD_FENCE(mem_fence)
OLD_FENCE(read_mem_fence)
OLD_FENCE(write_mem_fence)

/* OpenCL C 1.x. These could be relaxed, but programs make locks of them. */

#define OLD_FETCH(T, prefix, op, order) \
    BUILTIN T prefix##_##op(volatile T *p, T x) { return __atomic_fetch_##op((T *)p, x, order); }

#define OLD_ATOMICS(T, prefix)                                                                        \
    OLD_FETCH(T, prefix, add, STRONGEST)                                                              \
    OLD_FETCH(T, prefix, sub, STRONGEST)                                                              \
    OLD_FETCH(T, prefix, min, __ATOMIC_RELAXED)                                                       \
    OLD_FETCH(T, prefix, max, __ATOMIC_RELAXED)                                                       \
    OLD_FETCH(T, prefix, and, STRONGEST)                                                              \
    OLD_FETCH(T, prefix, or, STRONGEST)                                                               \
    OLD_FETCH(T, prefix, xor, STRONGEST)                                                              \
    BUILTIN T prefix##_inc(volatile T *p) { return __atomic_fetch_add((T *)p, 1, STRONGEST); }        \
    BUILTIN T prefix##_dec(volatile T *p) { return __atomic_fetch_sub((T *)p, 1, STRONGEST); }        \
    BUILTIN T prefix##_xchg(volatile T *p, T x) { return __atomic_exchange_n((T *)p, x, STRONGEST); } \
    BUILTIN T prefix##_cmpxchg(volatile T *p, T expected, T desired)                                  \
    {                                                                                                 \
        __atomic_compare_exchange_n((T *)p, &expected, desired, false, STRONGEST, STRONGEST);         \
        return expected;                                                                              \
    }

OLD_ATOMICS(int, atomic)
OLD_ATOMICS(uint, atomic)
OLD_ATOMICS(int, atom)
OLD_ATOMICS(uint, atom)
OLD_ATOMICS(long, atom)
OLD_ATOMICS(ulong, atom)

BUILTIN float atomic_xchg(volatile float *p, float x)
{
    return as_float(atomic_xchg((volatile int *)p, as_int(x)));
}

/* OpenCL C 2.0 and cl_ext_float_atomics */

/* A function's three forms, of which the body sees `order` and `scope`. */
#define FORMS(Result, name, body, ...)                                                            \
    BUILTIN Result name##_explicit(__VA_ARGS__, memory_order order, memory_scope scope) { body; } \
    BUILTIN Result name##_explicit(__VA_ARGS__, memory_order order)                               \
    {                                                                                             \
        __attribute__((unused)) memory_scope scope = memory_scope_device;                         \
        body;                                                                                     \
    }                                                                                             \
    BUILTIN Result name(__VA_ARGS__)                                                              \
    {                                                                                             \
        __attribute__((unused)) memory_order order = memory_order_seq_cst;                        \
        __attribute__((unused)) memory_scope scope = memory_scope_device;                         \
        body;                                                                                     \
    }

#define FETCH(T, Operand, op) \
    FORMS(T, atomic_fetch_##op, return ORDERED(__atomic_fetch_##op, (T *)p, x), volatile atomic_##T *p, Operand x)

#define EXTREMUM(T, op)                                                                            \
    FORMS(T, atomic_fetch_##op,                                                                    \
          return order == memory_order_relaxed ? __atomic_fetch_##op((T *)p, x, __ATOMIC_RELAXED) \
                                               : __atomic_fetch_##op((T *)p, x, STRONGEST),       \
          volatile atomic_##T *p, T x)

/* Exchanges and comparisons work on a float's bits. */
#define BITS_AT(T, p) ((SIGNED(T) *)(p))

#define COMPARE_EXCHANGE(T, name)                                                                              \
    BUILTIN bool name(volatile atomic_##T *p, T *expected, T desired)                                          \
    {                                                                                                          \
        return __atomic_compare_exchange_n(BITS_AT(T, p), BITS_AT(T, expected), AS(SIGNED(T), desired), false, \
                                           STRONGEST, STRONGEST);                                              \
    }                                                                                                          \
    BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T desired, memory_order success,         \
                                 memory_order failure)                                                         \
    {                                                                                                          \
        return name(p, expected, desired);                                                                     \
    }                                                                                                          \
    BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T desired, memory_order success,         \
                                 memory_order failure, memory_scope scope)                                     \
    {                                                                                                          \
        return name(p, expected, desired);                                                                     \
    }

#define STORE(T, p, x)                                                       \
    if (gains_by_relaxing(order))                                            \
        __atomic_store_n(BITS_AT(T, p), AS(SIGNED(T), x), __ATOMIC_RELAXED); \
    else if (needs_full_fence(order, scope))                                 \
        __atomic_store_n(BITS_AT(T, p), AS(SIGNED(T), x), STRONGEST);        \
    else                                                                     \
        __atomic_store_n(BITS_AT(T, p), AS(SIGNED(T), x), __ATOMIC_RELEASE)

#define ORDERED_BITS(T, ...) AS(T, (SIGNED(T))ORDERED(__VA_ARGS__))

#define ATOMIC_NUMBER(T)                                                                                     \
    BUILTIN void atomic_init(volatile atomic_##T *p, T x) { *(T *)p = x; }                                   \
    FORMS(void, atomic_store, STORE(T, p, x), volatile atomic_##T *p, T x)                                   \
    FORMS(T, atomic_load, return ORDERED_BITS(T, __atomic_load_n, BITS_AT(T, p)), volatile atomic_##T *p)    \
    FORMS(T, atomic_exchange, return ORDERED_BITS(T, __atomic_exchange_n, BITS_AT(T, p), AS(SIGNED(T), x)),  \
          volatile atomic_##T *p, T x)                                                                       \
    COMPARE_EXCHANGE(T, atomic_compare_exchange_strong)                                                      \
    COMPARE_EXCHANGE(T, atomic_compare_exchange_weak)                                                        \
    FETCH(T, T, add)                                                                                         \
    FETCH(T, T, sub)                                                                                         \
    EXTREMUM(T, min)                                                                                         \
    EXTREMUM(T, max)

#define ATOMIC_INTEGER(T) ATOMIC_NUMBER(T) FETCH(T, T, and) FETCH(T, T, or) FETCH(T, T, xor)

ATOMIC_INTEGER(int)
ATOMIC_INTEGER(uint)
ATOMIC_INTEGER(long)
ATOMIC_INTEGER(ulong)
EACH_FLOAT(ATOMIC_NUMBER)

/* An atomic_uintptr_t takes a ptrdiff_t or an intptr_t, and an atomic_intptr_t a uintptr_t. */
#define MIXED_SIGNS(op) FETCH(ulong, long, op) FETCH(long, ulong, op)

FETCH(ulong, long, add)
FETCH(ulong, long, sub)
MIXED_SIGNS(and)
MIXED_SIGNS(or)
MIXED_SIGNS(xor)
MIXED_SIGNS(min)
MIXED_SIGNS(max)

FORMS(bool, atomic_flag_test_and_set, return __atomic_exchange_n((int *)p, 1, STRONGEST), volatile atomic_flag *p)
FORMS(void, atomic_flag_clear, STORE(int, p, 0), volatile atomic_flag *p)
