/*
 * Windows's own routines have another calling convention, so each gets a wrapper. Those of `long double` are missing:
 * Microsoft's ABI has no floating-point type of 128 bits, and so no runtime for one.
 */
#include "os/kernel_calls.h"

#include <CL/cl_half.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef __int128 int128;
typedef unsigned __int128 uint128;

/* A half or a bfloat travels in the low bits of the register that a float would take. */
union short_real {
    float in_register;
    uint16_t bits;
};

static float from_half(float half)
{
    return cl_half_to_float((union short_real){half}.bits);
}

static float to_half(double value)
{
    return (union short_real){.bits = cl_half_from_double(value, CL_HALF_RTE)}.in_register;
}

static float to_bfloat(double value)
{
    /* Rounded to odd first, so that the second rounding gives what a single one would. */
    float nearest = (float)value;
    uint32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    if (isnan(value))
        bits &= 0xffff0000;
    else if (nearest != value)
        bits = (fabs(nearest) > fabs(value) ? bits - 1 : bits) | 1;
    return (union short_real){.bits = (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16)}.in_register;
}

// clang-format off
#define ROUTINES(X)                                                                                 \
    X(void, abort, (void), abort())                                                                 \
    X(int, strcmp, (const char *a, const char *b), strcmp(a, b))                                    \
    X(size_t, strlen, (const char *text), strlen(text))                                             \
    X(void *, memcpy, (void *to, const void *from, size_t size), memcpy(to, from, size))            \
    X(void *, memmove, (void *to, const void *from, size_t size), memmove(to, from, size))          \
    X(void *, memset, (void *to, int byte, size_t size), memset(to, byte, size))                    \
    X(int, memcmp, (const void *a, const void *b, size_t size), memcmp(a, b, size))                 \
    X(int, bcmp, (const void *a, const void *b, size_t size), memcmp(a, b, size))                   \
    X(double, fma, (double a, double b, double c), fma(a, b, c))                                    \
    X(float, fmaf, (float a, float b, float c), fmaf(a, b, c))                                      \
    X(double, fmin, (double a, double b), fmin(a, b))                                               \
    X(float, fminf, (float a, float b), fminf(a, b))                                                \
    X(double, fmax, (double a, double b), fmax(a, b))                                               \
    X(float, fmaxf, (float a, float b), fmaxf(a, b))                                                \
    X(double, fmod, (double a, double b), fmod(a, b))                                               \
    X(float, fmodf, (float a, float b), fmodf(a, b))                                                \
    X(int128, __divti3, (int128 a, int128 b), a / b)                                                \
    X(int128, __modti3, (int128 a, int128 b), a % b)                                                \
    X(uint128, __udivti3, (uint128 a, uint128 b), a / b)                                            \
    X(uint128, __umodti3, (uint128 a, uint128 b), a % b)                                            \
    X(int128, __fixhfti, (float half), (int32_t)from_half(half))                                    \
    X(int128, __fixsfti, (float value), (int128)value)                                              \
    X(int128, __fixdfti, (double value), (int128)value)                                             \
    X(uint128, __fixunshfti, (float half), (uint32_t)from_half(half))                               \
    X(uint128, __fixunssfti, (float value), (uint128)value)                                         \
    X(uint128, __fixunsdfti, (double value), (uint128)value)                                        \
    X(float, __floattihf, (int128 value), to_half((double)value))                                   \
    X(float, __floattisf, (int128 value), (float)value)                                             \
    X(double, __floattidf, (int128 value), (double)value)                                           \
    X(float, __floatuntihf, (uint128 value), to_half((double)value))                                \
    X(float, __floatuntisf, (uint128 value), (float)value)                                          \
    X(double, __floatuntidf, (uint128 value), (double)value)                                        \
    X(float, __extendhfsf2, (float half), from_half(half))                                          \
    X(float, __truncsfhf2, (float value), to_half(value))                                           \
    X(float, __truncdfhf2, (double value), to_half(value))                                          \
    X(float, __truncsfbf2, (float value), to_bfloat(value))                                         \
    X(float, __truncdfbf2, (double value), to_bfloat(value))
// clang-format on

#define DEFINE(type, name, parameters, result)     \
    static KERNEL_CALL type wrap_##name parameters \
    {                                              \
        return result;                             \
    }
ROUTINES(DEFINE)

#define ENTRY(type, name, parameters, result) {#name, (void *)wrap_##name},
static const struct {
    const char *name;
    void *address;
} routines[] = {ROUTINES(ENTRY)};

void *os_kernel_routine(const char *name)
{
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++)
        if (strcmp(routines[i].name, name) == 0)
            return routines[i].address;
    return NULL;
}
