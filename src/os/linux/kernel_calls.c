#include "os/kernel_calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Not every CPU has instructions for these, so the C compiler supplies its own routines. */
static float half_to_float(_Float16 value)
{
    return value;
}

static _Float16 float_to_half(float value)
{
    return (_Float16)value;
}

static _Float16 double_to_half(double value)
{
    return (_Float16)value;
}

/*
 * The same goes for `long long`, which has 128 bits in OpenCL C, and `long double`. LLVM calls these routines
 * as the C compiler does, so only their addresses are needed here.
 */
// clang-format off
#define COMPILER_ROUTINES(X)                                                                                    \
    X(__divti3) X(__modti3) X(__udivti3) X(__umodti3)                                                           \
    X(__fixsfti) X(__fixdfti) X(__fixunssfti) X(__fixunsdfti) X(__fixhfti) X(__fixunshfti)                      \
    X(__floattisf) X(__floattidf) X(__floatuntisf) X(__floatuntidf) X(__floattihf) X(__floatuntihf)             \
    X(__addtf3) X(__subtf3) X(__multf3) X(__divtf3)                                                             \
    X(__eqtf2) X(__netf2) X(__lttf2) X(__letf2) X(__gttf2) X(__getf2) X(__unordtf2)                             \
    X(__extendhftf2) X(__extendsftf2) X(__extenddftf2) X(__trunctfhf2) X(__trunctfsf2) X(__trunctfdf2)          \
    X(__fixtfsi) X(__fixtfdi) X(__fixtfti) X(__fixunstfsi) X(__fixunstfdi) X(__fixunstfti)                      \
    X(__floatsitf) X(__floatditf) X(__floattitf) X(__floatunsitf) X(__floatunditf) X(__floatuntitf)
// clang-format on
#define DECLARE(name) void name(void);
#define SYMBOL(name) {#name, (void *)(name)},
COMPILER_ROUTINES(DECLARE)

static const struct {
    const char *name;
    void *address;
} routines[] = {{"abort", (void *)abort},
                {"strcmp", (void *)strcmp},
                {"strlen", (void *)strlen},
                {"memcpy", (void *)memcpy},
                {"memmove", (void *)memmove},
                {"memset", (void *)memset},
                {"memcmp", (void *)memcmp},
                {"bcmp", (void *)memcmp},
                {"fma", (void *)fma},
                {"fmaf", (void *)fmaf},
                {"fmin", (void *)fmin},
                {"fminf", (void *)fminf},
                {"fmax", (void *)fmax},
                {"fmaxf", (void *)fmaxf},
                {"fmod", (void *)fmod},
                {"fmodf", (void *)fmodf},
                {"__extendhfsf2", (void *)half_to_float},
                {"__truncsfhf2", (void *)float_to_half},
                {"__truncdfhf2", (void *)double_to_half},
                COMPILER_ROUTINES(SYMBOL)};

void *os_kernel_routine(const char *name)
{
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++)
        if (strcmp(routines[i].name, name) == 0)
            return routines[i].address;
    return NULL;
}
