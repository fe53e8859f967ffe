// A design for `icpx -fsycl -fintelfpga`: kernel, host and I/O pipes, and what only guides the synthesis of hardware.
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>
#include <sycl/ext/intel/fpga_extensions.hpp>
#include <sycl/sycl.hpp>

namespace intel = sycl::ext::intel;
namespace experimental = sycl::ext::intel::experimental;

// More than any pipe holds.
constexpr int count = 5000;

struct sample {
    long index;
    float value;
    char tag;
};

static void require(bool holds, const char *part)
{
    if (!holds)
        throw std::runtime_error(std::string("FAIL ") + part);
    std::printf("pass %s\n", part);
}

using from_host = experimental::pipe<class from_host_id, int, 8>;
using to_host = experimental::pipe<class to_host_id, long, 8>;

static void pipeline(sycl::queue &queue)
{
    using between = intel::pipe<class between_id, sample, 4>;
    queue.single_task<class last_stage>([] {
        for (int i = 0; i < count;) {
            bool is_valid;
            sample got = between::read(is_valid);
            if (is_valid) {
                to_host::write(got.index + static_cast<long>(got.value) + got.tag);
                i++;
            }
        }
    });
    queue.single_task<class first_stage>([] {
        for (int i = 0; i < count; i++)
            between::write({i, 2.0f * intel::fpga_reg(from_host::read()), 7});
    });
    bool is_right = true;
    for (int i = 0; i < count; i += 4) {
        for (int j = i; j < i + 4; j++)
            from_host::write(queue, 10 * j);
        for (int j = i; j < i + 4; j++)
            is_right &= to_host::read(queue) == 21L * j + 7;
    }
    queue.wait();
    require(is_right, "pipeline");
}

static void ranges(sycl::queue &queue)
{
    using items = intel::pipe<class items_id, int>;
    int *out = sycl::malloc_shared<int>(count, queue);
    queue.parallel_for<class takes>(count, [=](sycl::id<1> i) { out[i] = items::read(); });
    queue.single_task<class gives>([] {
        for (int i = 0; i < count; i++)
            items::write(3 * i);
    });
    queue.wait();
    bool is_right = true;
    for (int i = 0; i < count; i++)
        is_right &= out[i] == 3 * i;
    sycl::free(out, queue);
    require(is_right, "ranges");
}

template <unsigned number> struct port {
    static constexpr unsigned id = number;
};

static void files(sycl::queue &queue)
{
    int numbers[] = {3, 5, 8};
    std::ofstream("0", std::ios::binary).write(reinterpret_cast<char *>(numbers), sizeof numbers);
    queue
        .single_task<class negates>([] {
            for (int i = 0; i < 3; i++)
                intel::kernel_writeable_io_pipe<port<1>, int, 4>::write(
                    -intel::kernel_readable_io_pipe<port<0>, int, 4>::read());
        })
        .wait();
    std::ifstream("1", std::ios::binary).read(reinterpret_cast<char *>(numbers), sizeof numbers);
    require(numbers[0] == -3 && numbers[1] == -5 && numbers[2] == -8, "files");
}

static void hints(sycl::queue &queue)
{
    using burst = intel::lsu<intel::burst_coalesce<true>, intel::statically_coalesce<false>>;
    int *shared = sycl::malloc_host<int>(16, queue), total = 0;
    for (int i = 0; i < 16; i++)
        shared[i] = i;
    {
        sycl::buffer result(&total, sycl::range(1));
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor out(result, handler, sycl::ext::oneapi::accessor_property_list{intel::buffer_location<1>});
            sycl::ext::oneapi::experimental::annotated_arg factor(2, experimental::conduit);
            handler.single_task<class hinted>([=]() [[intel::kernel_args_restrict, intel::max_global_work_dim(0),
                                                      intel::scheduler_target_fmax_mhz(300), intel::max_concurrency(1),
                                                      intel::use_stall_enable_clusters]] {
                [[intel::fpga_memory("MLAB"), intel::numbanks(2), intel::bankwidth(4), intel::doublepump]] int ram[16];
                [[intel::fpga_register]] int sums[2] = {};
                intel::host_ptr<int> input(shared);
                [[intel::ivdep, intel::initiation_interval(1), intel::speculated_iterations(0)]]
                for (int i = 0; i < 16; i++)
                    ram[i] = burst::load(input + i);
                intel::fpga_loop_fuse([&] {
                    [[intel::loop_coalesce(2), intel::max_interleaving(1)]]
                    for (int i = 0; i < 8; i++)
                        for (int j = 0; j < 2; j++)
                            sums[j] += ram[2 * i + j];
                });
                intel::math_dsp_control([&] { out[0] = sums[0] + factor * sums[1]; });
            });
        });
    }
    sycl::free(shared, queue);
    require(total == 56 + 2 * 64, "hints");
}

static void deadlock(sycl::queue &queue)
{
    try {
        queue.single_task<class starves>([] { intel::pipe<class nothing_id, int>::read(); }).wait();
    } catch (const sycl::exception &) {
        return;
    }
    require(false, "deadlock");
}

// With an argument, runs a design that cannot end.
int main(int argc, char **)
{
    sycl::queue queue{intel::fpga_emulator_selector_v};
    std::puts(queue.get_device().get_info<sycl::info::device::name>().c_str());
    if (argc > 1) {
        deadlock(queue);
        return 0;
    }
    for (auto part : {pipeline, ranges, files, hints})
        part(queue);
}
