/* Windows's own rules, and the parts of the C library that src/os/windows supplies. Takes the name of a case. */
#include "client.h"

#include <math.h>

#include "os/file.h"
#include "os/format.h"
#include "os/kernel_calls.h"
#include "os/path.h"
#include "os/section.h"
#include "os/stack.h"
#include "os/windows/win32.h"

enum { SAVED_WORDS = 2 * 10 + 2, STACK_BYTES = 1 << 20 };

/* Calls `function` with xmm6 to xmm15, rsi and rdi taken from `words`, and then stores those registers there. */
__attribute__((naked)) static KERNEL_CALL void call_with_registers(__attribute__((unused)) uint64_t words[SAVED_WORDS],
                                                                   __attribute__((unused)) void (*function)(void))
{
    __asm__("push %rbx; sub $32, %rsp; mov %rdi, %rbx; mov %rsi, %rax\n"
            ".irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n movups 16 * (\\n - 6)(%rbx), %xmm\\n\n .endr\n"
            "mov 160(%rbx), %rsi; mov 168(%rbx), %rdi\n"
            "call *%rax\n"
            ".irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n movups %xmm\\n, 16 * (\\n - 6)(%rbx)\n .endr\n"
            "mov %rsi, 160(%rbx); mov %rdi, 168(%rbx)\n"
            "add $32, %rsp; pop %rbx; ret");
}

static cl_kernel clobbering;

static void launch_and_wait(void)
{
    SUCCEEDS(clEnqueueTask(queue, clobbering, NO_EVENTS));
    SUCCEEDS(clFinish(queue));
}

/* The kernel notes its thread, as only a launch on the application's own can harm its registers. */
static void registers(void)
{
    clobbering = kernel_from(
        "kernel void k(global uint *thread) { uint id; __asm__ volatile(\"movl %%gs:0x48, %0\" : \"=r\"(id));"
        "*thread = id; __asm__ volatile(\".irp n,6,7,8,9,10,11,12,13,14,15\\n xorps %%xmm\\\\n, %%xmm\\\\n\\n .endr\\n"
        "\" :::); }");
    cl_mem buffer = zeroed_buffer(sizeof(DWORD));
    SUCCEEDS(clSetKernelArg(clobbering, 0, sizeof(cl_mem), (const void *)&buffer));
    DWORD thread = 0;
    for (int launch = 0; thread != GetCurrentThreadId(); launch++) {
        CHECK(launch < 10000);
        uint64_t words[SAVED_WORDS];
        for (int i = 0; i < SAVED_WORDS; i++)
            words[i] = 1000 + i;
        call_with_registers(words, launch_and_wait);
        for (unsigned i = 0; i < SAVED_WORDS; i++)
            CHECK(words[i] == 1000 + i);
        SUCCEEDS(clEnqueueReadBuffer(queue, buffer, true, 0, sizeof thread, &thread, NO_EVENTS));
    }
}

static void look_at_stack(void *bottom)
{
    const NT_TIB *block = (const NT_TIB *)NtCurrentTeb();
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    CHECK(low == (ULONG_PTR)bottom && block->StackLimit == bottom && high == low + STACK_BYTES);
    CHECK((ULONG_PTR)&low > low && (ULONG_PTR)&low < high);
}

static void stack_limits(void)
{
    char *bottom = malloc(STACK_BYTES);
    ULONG_PTR before[2], after[2];
    GetCurrentThreadStackLimits(&before[0], &before[1]);
    os_call_on_stack(bottom, look_at_stack, bottom, bottom + STACK_BYTES);
    GetCurrentThreadStackLimits(&after[0], &after[1]);
    CHECK(!memcmp(before, after, sizeof before));
    free(bottom);
}

static void long_paths(void)
{
    char folder[1024], *end = folder;
    for (int depth = 0; depth < 30; depth++)
        end = stpcpy(end, "\xe6\x97\xa5\xe6\x9c\xac and more/");
    CHECK(!wcsncmp(wide_path(folder).text, L"\\\\?\\Z:\\", 7) && !wcschr(wide_path(folder).text, L'/'));
    char *path = os_path_join(folder, "file");
    CHECK(os_folder_create(folder, OS_OWNER_ONLY) && os_file_replace(path, "text", 4, OS_OWNER_ONLY));
    char *real = os_path_real(path);
    CHECK(real && real[1] == ':' && !strcmp(os_file_read(real, NULL), "text"));

    char shared[1024] = "\\\\server\\share\\";
    memset(shared + strlen(shared), 'x', MAX_PATH);
    CHECK(!wcsncmp(wide_path(shared).text, L"\\\\?\\UNC\\server\\", 15));
    CHECK(!strcmp(narrow_path(wide_path(shared).text), shared));
}

static unsigned comparisons;

static int compare_addresses(const void *a, const void *b)
{
    comparisons++;
    return (a > b) - (a < b);
}

/* Addresses come in order, which is the worst case for a tree that is not balanced. */
static void tree(void)
{
    enum { COUNT = 1 << 14 };
    static char keys[COUNT];
    void *root = NULL;
    for (int i = 0; i < 2 * COUNT; i++)
        CHECK(*(char **)tsearch(&keys[i % COUNT], &root, compare_addresses) == &keys[i % COUNT]);
    CHECK(comparisons < 100 * COUNT);
    for (int i = 0; i < COUNT; i += 3)
        CHECK(tdelete(&keys[i], &root, compare_addresses));
    for (int i = 0; i < COUNT; i++)
        CHECK(!tdelete(&keys[i], &root, compare_addresses) == (i % 3 == 0));
    CHECK(!root);
}

static void formats(void)
{
    static const struct {
        const char *format;
        double value;
        const char *text;
    } rows[] = {
        {"%f", -NAN, "-nan"},     {"%+06G", NAN, "  +NAN"}, {"%-5.1e", INFINITY, "inf  "}, {"%.0f", 2.5, "2"},
        {"%a", 1.75, "0x1.cp+0"}, {"%.2A", 1, "0X1.00P+0"}, {"%a", 0, "0x0p+0"},           {"%e", 1, "1.000000e+00"},
    };
    for (size_t i = 0; i < ARRAYSIZE(rows); i++) {
        char text[32];
        CHECK(os_format_double(text, sizeof text, rows[i].format, rows[i].value) == (int)strlen(rows[i].text));
        check_at(!strcmp(text, rows[i].text), text, __FILE__, __LINE__);
    }
}

static uint16_t narrowed(const char *routine, double value)
{
    float result = ((KERNEL_CALL float (*)(double))os_kernel_routine(routine))(value);
    uint16_t bits;
    memcpy(&bits, &result, sizeof bits);
    return bits;
}

/* Rounding to float first would make ties of these. */
static void short_reals(void)
{
    CHECK(narrowed("__truncdfbf2", 1 + 0x1p-8) == 0x3f80 && narrowed("__truncdfbf2", 1 + 0x1p-8 + 0x1p-40) == 0x3f81);
    CHECK(narrowed("__truncdfbf2", 1 + 0x3p-8) == 0x3f82 && narrowed("__truncdfbf2", 1 + 0x3p-8 - 0x1p-40) == 0x3f81);
    CHECK(narrowed("__truncdfbf2", -1e300) == 0xff80 && narrowed("__truncdfbf2", NAN) == 0x7fc0);
    CHECK(narrowed("__truncdfhf2", 1 + 0x1p-11) == 0x3c00 && narrowed("__truncdfhf2", 1 + 0x1p-11 + 0x1p-40) == 0x3c01);
}

/* The compiler finds its passes in this way. */
OS_IN_SECTION(numbers) static const int one = 1;
OS_SECTION_ENDS(numbers, int, first_number, end_number);
OS_IN_SECTION(numbers) static const int two = 2;

static void sections(void)
{
    CHECK(end_number - first_number == 2 && first_number[0] + first_number[1] == 3);
}

static const struct test_case cases[] = {
    {"registers", registers}, {"stack_limits", stack_limits}, {"long_paths", long_paths}, {"tree", tree},
    {"formats", formats},     {"short_reals", short_reals},   {"sections", sections},     {0},
};

int main(int argc, char **argv)
{
    return run_case(argc, argv, cases);
}
