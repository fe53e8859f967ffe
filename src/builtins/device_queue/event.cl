/* The events of device queues, and the null handles that null_handles.h declares. */
#include "builtins/builtin.h"

clk_event_t __weft_host_create_user_event(global void *launch);
bool __weft_host_is_valid_event(clk_event_t event);
void __weft_host_retain_event(clk_event_t event);
void __weft_host_release_event(clk_event_t event);
void __weft_host_set_user_event_status(clk_event_t event, int status);
void __weft_host_capture_event_times(clk_event_t event, global void *times);

BUILTIN clk_event_t create_user_event(void)
{
    return __weft_host_create_user_event(__weft_launch());
}

BUILTIN bool is_valid_event(clk_event_t event)
{
    return __weft_host_is_valid_event(event);
}

BUILTIN void retain_event(clk_event_t event)
{
    __weft_host_retain_event(event);
}

BUILTIN void release_event(clk_event_t event)
{
    __weft_host_release_event(event);
}

BUILTIN void set_user_event_status(clk_event_t event, int status)
{
    __weft_host_set_user_event_status(event, status);
}

BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value)
{
    __weft_host_capture_event_times(event, value);
}

BUILTIN global void *__null_queue(void)
{
    return 0;
}

BUILTIN global void *__null_event(void)
{
    return (global void *)~(size_t)0;
}
