/* The relational functions. True is 1 for a scalar and -1 for an element of a vector. */
#include "builtins/builtin.h"

#define RELATION(T, name, parameters, condition)      \
    BUILTIN int name parameters { return condition; } \
    BUILTIN SIGNED(T) ELEMENT(name) parameters { return (condition) ? -1 : 0; }

#define RELATIONS(T)                                                      \
    RELATION(T, isequal, (T x, T y), x == y)                              \
    RELATION(T, isnotequal, (T x, T y), x != y)                           \
    RELATION(T, isgreater, (T x, T y), x > y)                             \
    RELATION(T, isgreaterequal, (T x, T y), x >= y)                       \
    RELATION(T, isless, (T x, T y), x < y)                                \
    RELATION(T, islessequal, (T x, T y), x <= y)                          \
    RELATION(T, islessgreater, (T x, T y), __builtin_islessgreater(x, y)) \
    RELATION(T, isordered, (T x, T y), !__builtin_isunordered(x, y))      \
    RELATION(T, isunordered, (T x, T y), __builtin_isunordered(x, y))     \
    RELATION(T, isfinite, (T x), __builtin_isfinite(x))                   \
    RELATION(T, isinf, (T x), __builtin_isinf(x))                         \
    RELATION(T, isnan, (T x), __builtin_isnan(x))                         \
    RELATION(T, isnormal, (T x), __builtin_isnormal(x))                   \
    RELATION(T, signbit, (T x), AS(SIGNED(T), x) < 0)

EACH_FLOAT(RELATIONS)

#define ANY_AND_ALL(T, n)                                          \
    BUILTIN int any(T##n x) { return __builtin_reduce_or(x) < 0; } \
    BUILTIN int all(T##n x) { return __builtin_reduce_and(x) < 0; }

#define SCALAR_ANY_AND_ALL(T)              \
    BUILTIN int any(T x) { return x < 0; } \
    BUILTIN int all(T x) { return x < 0; }

EACH_SIGNED(EACH_WIDTH, ANY_AND_ALL)
EACH_SIGNED(SCALAR_ANY_AND_ALL)

#define SELECT(T, Condition)                                      \
    BUILTIN T select(T a, T b, Condition c) { return c ? b : a; } \
    BUILTIN T ELEMENT(select)(T a, T b, Condition c) { return (SIGNED(T))c < 0 ? b : a; }

#define SELECTS(T)                                                                         \
    SELECT(T, SIGNED(T))                                                                   \
    SELECT(T, UNSIGNED(T))                                                                 \
    BUILTIN T bitselect(T a, T b, T c)                                                     \
    {                                                                                      \
        SIGNED(T) mask = AS(SIGNED(T), c);                                                 \
        return AS(T, (SIGNED(T))((AS(SIGNED(T), a) & ~mask) | (AS(SIGNED(T), b) & mask))); \
    }

EACH_NUMBER(SELECTS)
