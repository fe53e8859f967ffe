/* What the oneTBB plug-in takes from the static part of Microsoft's C++ runtime, which only Visual Studio has. */
#include <malloc.h>
#include <stdlib.h>
#include <windows.h>

void *operator_new(size_t size) __asm__("??2@YAPEAX_K@Z");
void *operator_new(size_t size)
{
    return malloc(size);
}

void aligned_delete(void *block) __asm__("??3@YAXPEAX_KW4align_val_t@std@@@Z");
void aligned_delete(void *block)
{
    _aligned_free(block);
}

/* Only its address is used. */
void *const type_info_table[1] __asm__("??_7type_info@@6B@") = {NULL};

/* For std::this_thread::yield() in mingw-w64's headers. */
int sched_yield(void)
{
    SwitchToThread();
    return 0;
}
