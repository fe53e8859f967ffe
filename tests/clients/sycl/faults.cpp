// Kernels with faults for an assertion or a sanitizer to report, and one without.
#undef NDEBUG
#include <cassert>

#include "parts.hpp"

namespace experimental = sycl::ext::oneapi::experimental;

experimental::device_global<int, decltype(experimental::properties{experimental::device_image_scope})> threshold;

// Counts the values above the threshold among `read` of 16, of which `written` were set.
static void count_large(sycl::queue &queue, size_t written, size_t read)
{
    int *values = sycl::malloc_device<int>(16, queue), *total = sycl::malloc_device<int>(1, queue);
    int limit = 9, count = 0;
    queue.copy(&limit, threshold);
    queue.parallel_for(written, [=](sycl::id<1> i) { values[i] = i; });
    queue.single_task([=] {
        *total = 0;
        for (size_t i = 0; i < read; i++)
            if (values[i] > threshold)
                sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>
                {
                    *total
                }
        ++;
    });
    queue.copy(total, &count, 1).wait();
    sycl::free(values, queue);
    sycl::free(total, queue);
    require(count == 6);
}

static void assertion(sycl::queue &queue)
{
    queue.parallel_for(sycl::nd_range<1>{32, 8}, [](sycl::nd_item<1> item) { assert(item.get_global_id(0) != 21); })
        .wait();
}

int main(int argc, char **argv)
{
    return run_parts(argc, argv,
                     {{"clean", [](sycl::queue &queue) { count_large(queue, 16, 16); }},
                      {"overrun", [](sycl::queue &queue) { count_large(queue, 16, 17); }},
                      {"uninitialized", [](sycl::queue &queue) { count_large(queue, 15, 16); }},
                      {"assertion", assertion}});
}
