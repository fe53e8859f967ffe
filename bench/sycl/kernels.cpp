// Five SYCL kernels. Prints a line of JSON for each: its best time, and whether its result is right.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

template <class T> using shared = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>>;

static bool all_correct = true;

template <class Launch, class Check> static void measure(const char *name, Launch launch, Check is_correct)
{
    using clock = std::chrono::steady_clock;
    constexpr int least_runs = 10;
    constexpr auto least_time = std::chrono::seconds(1);
    launch().wait();
    std::chrono::duration<double> best = clock::duration::max();
    auto first = clock::now();
    for (int run = 0; run < least_runs || clock::now() - first < least_time; run++) {
        auto start = clock::now();
        launch().wait();
        best = std::min<std::chrono::duration<double>>(best, clock::now() - start);
    }
    bool correct = is_correct();
    all_correct &= correct;
    std::printf("{\"kernel\": \"%s\", \"seconds\": %.6g, \"correct\": %s}\n", name, best.count(),
                correct ? "true" : "false");
}

// Small whole numbers, whose sums are exact in any order.
template <class T> static shared<T> pattern(sycl::queue &queue, size_t count, unsigned period)
{
    shared<T> values(count, queue);
    for (size_t i = 0; i < count; i++)
        values[i] = T(i * 7 % period);
    return values;
}

template <class Predicate> static bool holds_for(size_t count, Predicate predicate)
{
    for (size_t i = 0; i < count; i++)
        if (!predicate(i))
            return false;
    return true;
}

static void stream(sycl::queue &queue)
{
    constexpr size_t n = 1 << 22;
    auto as = pattern<float>(queue, n, 11), bs = pattern<float>(queue, n, 13), outs = pattern<float>(queue, n, 1);
    float *a = as.data(), *b = bs.data(), *out = outs.data();
    measure(
        "stream", [&] { return queue.parallel_for(n, [=](sycl::id<1> i) { out[i] = a[i] + 3 * b[i]; }); },
        [&] { return holds_for(n, [&](size_t i) { return out[i] == a[i] + 3 * b[i]; }); });
}

static void tiled_product(sycl::queue &queue)
{
    constexpr size_t n = 512, tile = 16;
    auto as = pattern<float>(queue, n * n, 11), bs = pattern<float>(queue, n * n, 13),
         outs = pattern<float>(queue, n * n, 1);
    float *a = as.data(), *b = bs.data(), *out = outs.data();
    auto commands = [&](sycl::handler &handler) {
        sycl::local_accessor<float, 2> left({tile, tile}, handler), right({tile, tile}, handler);
        handler.parallel_for(sycl::nd_range<2>{{n, n}, {tile, tile}}, [=](sycl::nd_item<2> item) {
            size_t row = item.get_global_id(0), column = item.get_global_id(1);
            size_t y = item.get_local_id(0), x = item.get_local_id(1);
            float sum = 0;
            for (size_t start = 0; start < n; start += tile) {
                left[y][x] = a[row * n + start + x];
                right[y][x] = b[(start + y) * n + column];
                sycl::group_barrier(item.get_group());
                for (size_t k = 0; k < tile; k++)
                    sum += left[y][k] * right[k][x];
                sycl::group_barrier(item.get_group());
            }
            out[row * n + column] = sum;
        });
    };
    auto is_right = [&](size_t i) {
        float sum = 0;
        for (size_t k = 0; k < n; k++)
            sum += a[i / n * n + k] * b[k * n + i % n];
        return out[i] == sum;
    };
    measure("tiled_product", [&] { return queue.submit(commands); }, [&] { return holds_for(n * n, is_right); });
}

static void reduction(sycl::queue &queue)
{
    constexpr size_t n = 1 << 22;
    auto values = pattern<int>(queue, n, 11), total = pattern<int>(queue, 1, 1);
    auto launch = [&] {
        auto sum = sycl::reduction(total.data(), sycl::plus<>(), sycl::property::reduction::initialize_to_identity{});
        return queue.parallel_for(sycl::range<1>{n}, sum,
                                  [value = values.data()](sycl::id<1> i, auto &partial) { partial += value[i]; });
    };
    measure("reduction", launch, [&] { return total[0] == std::accumulate(values.begin(), values.end(), 0); });
}

static void sub_group_scan(sycl::queue &queue)
{
    constexpr size_t n = 1 << 22, lanes = 16;
    auto ins = pattern<int>(queue, n, 11), outs = pattern<int>(queue, n, 1);
    int *in = ins.data(), *out = outs.data();
    auto body = [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(lanes)]] {
        size_t i = item.get_global_id(0);
        out[i] = sycl::inclusive_scan_over_group(item.get_sub_group(), in[i], sycl::plus<>());
    };
    measure(
        "sub_group_scan", [&] { return queue.parallel_for(sycl::nd_range<1>{n, 256}, body); },
        [&] { return holds_for(n, [&](size_t i) { return out[i] == in[i] + (i % lanes ? out[i - 1] : 0); }); });
}

static void math(sycl::queue &queue)
{
    constexpr size_t n = 1 << 21;
    auto ins = pattern<float>(queue, n, 1009), outs = pattern<float>(queue, n, 1);
    float *in = ins.data(), *out = outs.data();
    auto formula = [](auto x) {
        x = x / 100 + 1;
        return sycl::exp(-x) * sycl::sin(x) + sycl::log(x) / sycl::sqrt(x) + sycl::erf(x / 4) + sycl::pow(x, 1 / x);
    };
    measure(
        "math", [&] { return queue.parallel_for(n, [=](sycl::id<1> i) { out[i] = formula(in[i]); }); },
        [&] { return holds_for(n, [&](size_t i) { return std::abs(out[i] - formula(double(in[i]))) < 1e-5; }); });
}

int main()
{
    sycl::queue queue{sycl::cpu_selector_v};
    for (auto kernel : {stream, tiled_product, reduction, sub_group_scan, math})
        kernel(queue);
    return !all_correct;
}
