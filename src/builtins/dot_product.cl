/* cl_khr_integer_dot_product. */
#include "builtins/builtin.h"

#define DOT_PRODUCT(Result, A, B, signs)                                                                \
    BUILTIN Result dot(A a, B b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }              \
    BUILTIN Result dot_acc_sat(A a, B b, Result sum) { return add_sat(dot(a, b), sum); }                \
    BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) { return dot(AS(A, a), AS(B, b)); } \
    BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum)                 \
    {                                                                                                   \
        return dot_acc_sat(AS(A, a), AS(B, b), sum);                                                    \
    }

DOT_PRODUCT(uint, uchar4, uchar4, uu)
DOT_PRODUCT(int, char4, char4, ss)
DOT_PRODUCT(int, uchar4, char4, us)
DOT_PRODUCT(int, char4, uchar4, su)
