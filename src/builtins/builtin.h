/* What every file of the built-in library starts from. docs/builtins.md has the conventions. */
#ifndef WEFTCL_BUILTINS_BUILTIN_H
#define WEFTCL_BUILTINS_BUILTIN_H

#include "builtins/primitives.h"

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, unused))
/* Stays a call, which the vectorizer makes once per active lane. For long and rare paths. */
#define OUT_OF_LINE __attribute__((noinline, cold))

/* What the vector overloads of `name` do to each element, where that is not what the scalar overload does. */
#define ELEMENT(name) name##_element

/* These become constants when the library is linked into a kernel. */
WEFT_QUERY bool __library_has_fma(void);
WEFT_QUERY bool __library_orders_weakly(void);
WEFT_QUERY bool __library_is_math_relaxed(void);
WEFT_QUERY bool __library_flushes_denormals(void);

/* Each list expands `X(type, ...)` for its types. A list cannot be used inside its own expansion. */
// clang-format off
#define EACH_SIGNED(X, ...) \
    X(char, ##__VA_ARGS__) X(short, ##__VA_ARGS__) X(int, ##__VA_ARGS__) X(long, ##__VA_ARGS__)
#define EACH_UNSIGNED(X, ...) \
    X(uchar, ##__VA_ARGS__) X(ushort, ##__VA_ARGS__) X(uint, ##__VA_ARGS__) X(ulong, ##__VA_ARGS__)
#define EACH_FLOAT(X, ...) X(half, ##__VA_ARGS__) X(float, ##__VA_ARGS__) X(double, ##__VA_ARGS__)
#define EACH_INTEGER(X, ...) EACH_SIGNED(X, ##__VA_ARGS__) EACH_UNSIGNED(X, ##__VA_ARGS__)
#define EACH_NUMBER(X, ...) EACH_INTEGER(X, ##__VA_ARGS__) EACH_FLOAT(X, ##__VA_ARGS__)

/* Expands `X(type, width, ...)`, so that `EACH_NUMBER(EACH_WIDTH, X)` gives every `X(type, width)`. */
#define EACH_WIDTH(type, X, ...) \
    X(type, 2, ##__VA_ARGS__) X(type, 3, ##__VA_ARGS__) X(type, 4, ##__VA_ARGS__) X(type, 8, ##__VA_ARGS__) \
    X(type, 16, ##__VA_ARGS__)
// clang-format on

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)

/* The integer types of the same size as a scalar type. */
#define SIGNED(type) SIGNED_##type
#define UNSIGNED(type) PASTE(u, SIGNED_##type)
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long

#define BITS(type) (8 * (int)sizeof(type))
#define MIN_OF(integer) ((integer)((integer) - 1 < 0 ? 1UL << (BITS(integer) - 1) : 0))
#define MAX_OF(integer) ((integer)~MIN_OF(integer))
#define AS(type, x) __builtin_astype(x, type)

#endif
