/* vloadn and vstoren, whose addresses are aligned only as an element is. */
#include "builtins/builtin.h"

#define LOAD_AND_STORE(T, n)                                                                           \
    typedef T##n __attribute__((aligned(sizeof(T)))) unaligned_##T##n;                                 \
    BUILTIN T##n vload##n(size_t offset, const T *p) { return ((const unaligned_##T##n *)p)[offset]; } \
    BUILTIN void vstore##n(T##n data, size_t offset, T *p) { ((unaligned_##T##n *)p)[offset] = data; }

/* An access to a vector of three would touch a fourth element. */
#define LOADS_AND_STORES(T)                              \
    LOAD_AND_STORE(T, 2)                                 \
    LOAD_AND_STORE(T, 4)                                 \
    LOAD_AND_STORE(T, 8)                                 \
    LOAD_AND_STORE(T, 16)                                \
    BUILTIN T##3 vload3(size_t offset, const T *p)       \
    {                                                    \
        p += 3 * offset;                                 \
        return (T##3)(p[0], p[1], p[2]);                 \
    }                                                    \
    BUILTIN void vstore3(T##3 data, size_t offset, T *p) \
    {                                                    \
        p += 3 * offset;                                 \
        p[0] = data.x;                                   \
        p[1] = data.y;                                   \
        p[2] = data.z;                                   \
    }

EACH_NUMBER(LOADS_AND_STORES)
