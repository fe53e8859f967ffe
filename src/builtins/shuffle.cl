/* shuffle and shuffle2. With a constant mask, the optimizer turns each into one vector shuffle. */
#include "builtins/builtin.h"

#define SHUFFLE(T, from, to)                                                           \
    BUILTIN T##to shuffle(T##from x, PASTE(UNSIGNED(T), to) mask)                      \
    {                                                                                  \
        mask &= (UNSIGNED(T))(from - 1);                                               \
        return (T##to)(LIST_##to(FROM_ONE, from));                                     \
    }                                                                                  \
    BUILTIN T##to shuffle2(T##from x, T##from y, PASTE(UNSIGNED(T), to) mask)          \
    {                                                                                  \
        PASTE(SIGNED(T), to) is_from_y = (mask & (UNSIGNED(T))from) != (UNSIGNED(T))0; \
        return is_from_y ? shuffle(y, mask) : shuffle(x, mask);                        \
    }

#define FROM_ONE(from, i) x[mask.s##i]
#define LIST_2(X, from) X(from, 0), X(from, 1)
#define LIST_4(X, from) LIST_2(X, from), X(from, 2), X(from, 3)
#define LIST_8(X, from) LIST_4(X, from), X(from, 4), X(from, 5), X(from, 6), X(from, 7)
#define LIST_16(X, from) \
    LIST_8(X, from), X(from, 8), X(from, 9), X(from, a), X(from, b), X(from, c), X(from, d), X(from, e), X(from, f)

#define SHUFFLES_FROM(T, from) SHUFFLE(T, from, 2) SHUFFLE(T, from, 4) SHUFFLE(T, from, 8) SHUFFLE(T, from, 16)
#define SHUFFLES(T) SHUFFLES_FROM(T, 2) SHUFFLES_FROM(T, 4) SHUFFLES_FROM(T, 8) SHUFFLES_FROM(T, 16)

EACH_NUMBER(SHUFFLES)
