#include "runtime/program/symbols.h"

#include <math.h>
#include <string.h>

#include "runtime/memory/host_functions.h"
#include "runtime/program/launch.h"
#include "runtime/program/printf.h"

/* Baseline x86-64 has no instructions for these, so the C compiler supplies its own routines. */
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

static const struct {
    const char *name;
    void *address;
} symbols[] = {
    {"memcpy", (void *)memcpy},
    {"memmove", (void *)memmove},
    {"memset", (void *)memset},
    {"memcmp", (void *)memcmp},
    {"bcmp", (void *)memcmp},
    {"fma", (void *)fma},
    {"fmaf", (void *)fmaf},
    {"fmod", (void *)fmod},
    {"fmodf", (void *)fmodf},
    {"__extendhfsf2", (void *)half_to_float},
    {"__truncsfhf2", (void *)float_to_half},
    {"__truncdfhf2", (void *)double_to_half},
    {HOST_PRINTF_SYMBOL, (void *)host_printf},
    {HOST_ASSERT_SYMBOL, (void *)host_assert_fail},
};

void *host_symbol_address(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(symbols); i++)
        if (strcmp(symbols[i].name, name) == 0)
            return symbols[i].address;
    return memory_host_function(name);
}
