/* Copies between global and local memory. The group's first work-item makes them at once; waiting is a barrier. */
#include "builtins/builtin.h"

HELPER void copy(void *destination, const void *source, size_t bytes)
{
    if (__weft_local_linear_id() == 0)
        __builtin_memmove(destination, source, bytes);
}

/* The stride applies to the side that is global. */
HELPER void copy_strided(char *destination, const char *source, size_t count, size_t stride, size_t size)
{
    if (__weft_local_linear_id() != 0)
        return;
    bool gathers = __weft_is_local(destination);
    size_t destination_step = gathers ? size : stride * size, source_step = gathers ? stride * size : size;
    for (size_t i = 0; i < count; i++)
        __builtin_memcpy(destination + i * destination_step, source + i * source_step, size);
}

/* The hardware's prefetcher does better than a hint for each work-item would. */
#define COPIES(T)                                                                                               \
    BUILTIN event_t async_work_group_copy(T *destination, const T *source, size_t count, event_t event)         \
    {                                                                                                           \
        copy(destination, source, count * sizeof(T));                                                           \
        return event;                                                                                           \
    }                                                                                                           \
    BUILTIN event_t async_work_group_strided_copy(T *destination, const T *source, size_t count, size_t stride, \
                                                  event_t event)                                                \
    {                                                                                                           \
        copy_strided((char *)destination, (const char *)source, count, stride, sizeof(T));                      \
        return event;                                                                                           \
    }                                                                                                           \
    BUILTIN void prefetch(const T *p, size_t count) {}

#define VECTOR_COPIES(T, n) COPIES(T##n)

EACH_NUMBER(COPIES)
EACH_NUMBER(EACH_WIDTH, VECTOR_COPIES)

BUILTIN void wait_group_events(int count, event_t *events)
{
    __weft_barrier();
}
