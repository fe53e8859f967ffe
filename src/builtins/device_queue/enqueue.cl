/*
 * enqueue_kernel and the queries on blocks, under the names that Clang gives their calls. `name` is that of the
 * block's kernel. The flags do not matter, as a child always starts after its parent's work-items have ended.
 */
#include "builtins/builtin.h"

queue_t __weft_host_default_queue(global void *launch);
bool __weft_host_enqueue_kernel(global void *launch, queue_t queue, const ndrange_t *range, uint wait_count,
                                const clk_event_t *wait_list, clk_event_t *event, const char *name, const void *literal,
                                uint local_count, const size_t *local_sizes);
bool __weft_host_enqueue_marker(global void *launch, queue_t queue, uint wait_count, const clk_event_t *wait_list,
                                clk_event_t *event);
uint __weft_host_block_group_size(global void *launch, const char *name, const ndrange_t *range);
uint __weft_host_block_sub_group_size(global void *launch, const char *name);

BUILTIN queue_t get_default_queue(void)
{
    return __weft_host_default_queue(__weft_launch());
}

BUILTIN int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *wait_list, clk_event_t *event)
{
    bool accepted = __weft_host_enqueue_marker(__weft_launch(), queue, wait_count, wait_list, event);
    return accepted ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE;
}

int __enqueue_kernel_events_varargs(queue_t queue, int flags, const ndrange_t *range, uint wait_count,
                                    const clk_event_t *wait_list, clk_event_t *event, const char *name,
                                    const void *literal, uint local_count, const size_t *local_sizes)
{
    bool accepted = __weft_host_enqueue_kernel(__weft_launch(), queue, range, wait_count, wait_list, event, name,
                                               literal, local_count, local_sizes);
    return accepted ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE;
}

int __enqueue_kernel_basic_events(queue_t queue, int flags, const ndrange_t *range, uint wait_count,
                                  const clk_event_t *wait_list, clk_event_t *event, const char *name,
                                  const void *literal)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, wait_count, wait_list, event, name, literal, 0, 0);
}

int __enqueue_kernel_varargs(queue_t queue, int flags, const ndrange_t *range, const char *name, const void *literal,
                             uint local_count, const size_t *local_sizes)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, name, literal, local_count, local_sizes);
}

int __enqueue_kernel_basic(queue_t queue, int flags, const ndrange_t *range, const char *name, const void *literal)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, name, literal, 0, 0);
}

uint __get_kernel_work_group_size_impl(const char *name, const void *literal)
{
    return __weft_host_block_group_size(__weft_launch(), name, 0);
}

uint __get_kernel_preferred_work_group_size_multiple_impl(const char *name, const void *literal)
{
    return __weft_host_block_sub_group_size(__weft_launch(), name);
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(const ndrange_t *range, const char *name, const void *literal)
{
    return __weft_host_block_sub_group_size(__weft_launch(), name);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(const ndrange_t *range, const char *name, const void *literal)
{
    uint lanes = __weft_host_block_sub_group_size(__weft_launch(), name);
    return (__weft_host_block_group_size(__weft_launch(), name, range) + lanes - 1) / lanes;
}
