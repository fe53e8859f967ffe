/* Counting and moving the bits of integers, cl_khr_extended_bit_ops included. */
#include "builtins/builtin.h"

/* OpenCL C takes shift counts modulo the size, so a field of no bits needs a case of its own. */
#define BIT_OPERATIONS(T)                                                                          \
    BUILTIN T clz(T x) { return __builtin_clzg((UNSIGNED(T))x, BITS(T)); }                         \
    BUILTIN T ctz(T x) { return __builtin_ctzg((UNSIGNED(T))x, BITS(T)); }                         \
    BUILTIN T popcount(T x) { return __builtin_elementwise_popcount(x); }                          \
    BUILTIN T rotate(T x, T count) { return __builtin_elementwise_fshl(x, x, count); }             \
    BUILTIN T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }                     \
    BUILTIN T bitfield_insert(T base, T insert, uint offset, uint count)                           \
    {                                                                                              \
        T field = count ? (UNSIGNED(T))-1 >> (BITS(T) - count) << offset : 0;                      \
        return (base & ~field) | (insert << offset & field);                                       \
    }                                                                                              \
    BUILTIN SIGNED(T) bitfield_extract_signed(T base, uint offset, uint count)                     \
    {                                                                                              \
        return count ? (SIGNED(T))(base << (BITS(T) - offset - count)) >> (BITS(T) - count) : 0;   \
    }                                                                                              \
    BUILTIN UNSIGNED(T) bitfield_extract_unsigned(T base, uint offset, uint count)                 \
    {                                                                                              \
        return count ? (UNSIGNED(T))(base << (BITS(T) - offset - count)) >> (BITS(T) - count) : 0; \
    }

EACH_INTEGER(BIT_OPERATIONS)
