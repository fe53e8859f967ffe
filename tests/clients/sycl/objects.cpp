// What a kernel is given besides memory: specialization constants, device globals, streams, images and graphs.
#include <algorithm>
#include <unistd.h>

#include "parts.hpp"

namespace experimental = sycl::ext::oneapi::experimental;

struct line {
    float slope;
    bool is_negated;
    long offset;
};
constexpr sycl::specialization_id<line> chosen_line{2.f, false, 1L};
constexpr sycl::specialization_id<int> chosen_length{3};

static void specialization_constants(sycl::queue &queue)
{
    shared<float> out(1, queue);
    for (bool is_given : {false, true}) {
        queue.submit([&](sycl::handler &handler) {
            if (is_given) {
                handler.set_specialization_constant<chosen_line>({0.5f, true, 100});
                handler.set_specialization_constant<chosen_length>(9);
            }
            handler.single_task([result = out.data()](sycl::kernel_handler constants) {
                line f = constants.get_specialization_constant<chosen_line>();
                int length = constants.get_specialization_constant<chosen_length>();
                *result = (f.is_negated ? -f.slope : f.slope) * length + f.offset;
            });
        });
        queue.wait();
        require(out[0] == (is_given ? 95.5f : 7.f));
    }
}

experimental::device_global<int[3], decltype(experimental::properties{experimental::device_image_scope})> in_image;
experimental::device_global<double> in_memory;

static void device_globals(sycl::queue &queue)
{
    int numbers[3] = {4, 5, 6};
    double total = 0.5;
    queue.memcpy(in_image, numbers);
    queue.copy(&total, in_memory);
    queue.single_task([] { in_memory.get() += in_image[0] * in_image[1]++; });
    queue.memcpy(numbers, in_image);
    queue.copy(in_memory, &total).wait();
    require(total == 20.5 && numbers[1] == 6);
}

template <class Body> static std::string standard_output_of(Body body)
{
    std::FILE *capture = std::tmpfile();
    int saved = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    body();
    std::fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    std::string text(1000, '\0');
    text.resize(pread(fileno(capture), text.data(), text.size(), 0));
    std::fclose(capture);
    close(saved);
    return text;
}

#ifdef __SYCL_DEVICE_ONLY__
__attribute__((opencl_constant))
#endif
static const char format[] = "%d %.2f %lld %s\n";

static void printing(sycl::queue &queue)
{
    std::string text = standard_output_of([&] {
        queue.single_task([] { experimental::printf(format, -3, 2.5f, 1LL << 40, "end"); }).wait();
        queue.submit([](sycl::handler &handler) {
            sycl::stream out(1024, 128, handler);
            handler.single_task([=] { out << "x " << 42 << ' ' << 1.5f << ' ' << sycl::int2{1, 2} << sycl::endl; });
        });
        queue.wait();
    });
    require(text == "-3 2.50 1099511627776 end\nx 42 1.5 1, 2\n");
}

// DPC++ runs only the images of SYCL 1.2.1 on a device.
static void images(sycl::queue &queue)
{
    constexpr auto rgba = sycl::image_channel_order::rgba;
    std::vector<sycl::float4> ramp(4 * 2);
    std::vector<sycl::uchar4> bytes(4 * 2);
    for (int i = 0; i < 8; i++)
        ramp[i] = sycl::float4(16 * i);
    {
        sycl::image<2> source(ramp.data(), rgba, sycl::image_channel_type::fp32, {4, 2});
        sycl::image<2> target(bytes.data(), rgba, sycl::image_channel_type::unsigned_int8, {4, 2});
        sycl::sampler linear(sycl::coordinate_normalization_mode::unnormalized, sycl::addressing_mode::clamp_to_edge,
                             sycl::filtering_mode::linear);
        queue.submit([&](sycl::handler &handler) {
            auto in = source.get_access<sycl::float4, sycl::access::mode::read>(handler);
            auto out = target.get_access<sycl::uint4, sycl::access::mode::write>(handler);
            handler.parallel_for(sycl::range{4, 2}, [=](sycl::item<2> item) {
                sycl::int2 at{item[0], item[1]};
                unsigned between = in.read(sycl::float2{at.x() + 1.f, at.y() + 0.5f}, linear).x();
                out.write(at, sycl::uint4{between, unsigned(in.read(at).y()), unsigned(in.get_range()[0]), 200});
            });
        });
    }
    for (int i = 0; i < 8; i++)
        require(bytes[i].x() == 16 * i + (i % 4 < 3 ? 8 : 0) && bytes[i].y() == 16 * i && bytes[i].z() == 4 &&
                bytes[i].w() == 200);
}

static void graphs(sycl::queue &queue)
{
    shared<int> values(64, 1, queue);
    int *value = values.data();
    experimental::command_graph graph{queue};
    graph.begin_recording(queue);
    queue.parallel_for(64, [=](sycl::id<1> i) { value[i] *= 2; });
    queue.parallel_for(sycl::nd_range<1>{64, 8}, [=](sycl::nd_item<1> item) { value[item.get_global_id(0)] += 1; });
    graph.end_recording();
    auto executable = graph.finalize();
    require(value[0] == 1);
    for (int round = 0; round < 3; round++)
        queue.ext_oneapi_graph(executable);
    queue.wait();
    require(std::ranges::count(values, 15) == 64);
}

class bundled_kernel;

static void kernel_bundles(sycl::queue &queue)
{
    auto id = sycl::get_kernel_id<bundled_kernel>();
    auto bundle =
        sycl::link(sycl::compile(sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(), {id})));
    require(bundle.get_kernel(id)
                .get_info<sycl::info::kernel_device_specific::compile_work_group_size>(queue.get_device())
                .size() == 6);
    sycl::buffer<int, 2> buffer({4, 6});
    queue.submit([&](sycl::handler &handler) {
        handler.use_kernel_bundle(bundle);
        sycl::accessor out(buffer, handler, sycl::write_only);
        handler.parallel_for<bundled_kernel>(sycl::nd_range<2>{{4, 6}, {2, 3}},
                                             [=](sycl::nd_item<2> item) [[sycl::reqd_work_group_size(2, 3)]] {
                                                 out[item.get_global_id()] = item.get_group_linear_id();
                                             });
    });
    sycl::host_accessor result(buffer);
    require(result[0][2] == 0 && result[1][3] == 1 && result[3][5] == 3);
}

int main(int argc, char **argv)
{
    return run_parts(argc, argv,
                     {{"specialization_constants", specialization_constants},
                      {"device_globals", device_globals},
                      {"printing", printing},
                      {"images", images},
                      {"graphs", graphs},
                      {"kernel_bundles", kernel_bundles}});
}
