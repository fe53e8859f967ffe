/* What the device and `weftcl smoke` say about the CPU that they run on. */
#include "target/target.h"

#include <cpuid.h>
#include <string.h>

#include "target/x86/features.h"

uint32_t target_host_vendor_id(void)
{
    static const struct {
        const char *signature;
        uint32_t id;
    } makers[] = {
        {"GenuineIntel", 0x8086}, {"AuthenticAMD", 0x1022}, {"HygonGenuine", 0x1d94},
        {"CentaurHauls", 0x1106}, {"  Shanghai  ", 0x1d17},
    };
    unsigned last_leaf;
    unsigned signature[3] = {0};
    __get_cpuid(0, &last_leaf, &signature[0], &signature[2], &signature[1]);
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        if (memcmp(signature, makers[i].signature, sizeof signature) == 0)
            return makers[i].id;
    }
    return 0;
}

const char *target_host_refusal(const struct target *host)
{
    return target_has(host, TARGET_SSE4_2) ? NULL : "this CPU lacks SSE4.2";
}

const char *target_instruction_set(const struct target *cpu)
{
    static const struct {
        enum target_feature feature;
        const char *name;
    } newest_first[] = {
        {TARGET_AVX512VNNI, "avx512-vnni"}, {TARGET_AVX512F, "avx512"}, {TARGET_AVX2, "avx2"}, {TARGET_AVX, "avx"},
        {TARGET_SSE4_2, "sse4.2"},
    };
    for (size_t i = 0; i < sizeof newest_first / sizeof *newest_first; i++) {
        if (target_has(cpu, newest_first[i].feature))
            return newest_first[i].name;
    }
    return "sse2";
}

/* Some versions of qemu take the index register ymm4 for "no index", as that number means outside of a gather. */
__attribute__((target("avx2"))) static bool gathers_wrongly(void)
{
    static const int32_t indices[8] = {7, 6, 5, 4, 3, 2, 1, 0};
    int32_t first;
    __asm__ volatile("vmovdqu (%1), %%ymm4\n"
                     "vpcmpeqd %%ymm1, %%ymm1, %%ymm1\n"
                     "vpgatherdd %%ymm1, (%1,%%ymm4,4), %%ymm0\n"
                     "vmovd %%xmm0, %0\n"
                     : "=r"(first)
                     : "r"(indices)
                     : "xmm0", "xmm1", "xmm4", "memory");
    return first != indices[indices[0]];
}

const char *target_host_fault(const struct target *host)
{
    return target_has(host, TARGET_AVX2) && gathers_wrongly() ? "gathers by ymm4 are wrong" : NULL;
}
