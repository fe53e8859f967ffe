// Math on the device against the same expressions on the host.
#define SYCL_EXT_ONEAPI_COMPLEX
#include <cmath>
#include <complex>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/ext/oneapi/experimental/complex/complex.hpp>

#include "parts.hpp"

// `function` maps a number in (0, 1) to an array of doubles.
template <class Function> static void compare(sycl::queue &queue, double tolerance, Function function)
{
    constexpr int count = 50;
    shared<decltype(function(0.0))> out(count, queue);
    auto input = [](size_t i) { return (i + 1) / 64.0; };
    queue.parallel_for(count, [=, result = out.data()](sycl::id<1> i) { result[i] = function(input(i)); }).wait();
    for (int i = 0; i < count; i++) {
        auto expected = function(input(i));
        for (size_t j = 0; j < expected.size(); j++)
            if (!(std::abs(out[i][j] - expected[j]) <= tolerance * (1 + std::abs(expected[j]))))
                throw std::runtime_error("value " + std::to_string(j) + " is " + std::to_string(out[i][j]) + ", not " +
                                         std::to_string(expected[j]));
    }
}

template <class... T> static auto doubles(T... values)
{
    return std::array{double(values)...};
}

template <class T> static void real_math(sycl::queue &queue)
{
    compare(queue, 16 * double(std::numeric_limits<T>::epsilon()), [](double input) {
        T x = input, y = 2 + input, whole, cosine;
        int exponent;
        auto at = [](auto &variable) {
            return sycl::address_space_cast<sycl::access::address_space::private_space, sycl::access::decorated::no>(
                &variable);
        };
        T parts[] = {sycl::modf(y, at(whole)), sycl::sincos(x, at(cosine)), sycl::frexp(x, at(exponent))};
        return doubles(sycl::exp(x), sycl::log(y), sycl::pow(y, x), sycl::atan2(x, y), sycl::erf(x), sycl::tanh(x),
                       sycl::rsqrt(y), sycl::fma(x, y, x), sycl::fmod(y, T(0.75)), sycl::pown(y, 3), sycl::tgamma(y),
                       sycl::mix(x, y, x), sycl::isfinite(x), x * y - x / y, parts[0], parts[1], parts[2], whole,
                       cosine, exponent);
    });
}

static void vectors(sycl::queue &queue)
{
    compare(queue, 1e-5, [](double input) {
        float x = input;
        sycl::float3 a{x, 1, -2}, b{3, x, x};
        sycl::float4 c{a, 4 * x};
        sycl::int4 rounded = (c * 2.f).convert<int, sycl::rounding_mode::rtn>();
        sycl::marray<float, 5> row{x, 1, 2, 3, 2 * x};
        sycl::float4 reversed = c.swizzle<3, 2, 1, 0>();
        return doubles(sycl::dot(a, b), sycl::cross(a, b).y(), sycl::length(c), sycl::normalize(a).z(), rounded.w(),
                       sycl::select(c, reversed, c > 0.5f).x(), sycl::cos(row)[4], sycl::clamp(c, 0.2f, 0.6f).x(),
                       sycl::any(c < 0.3f), sycl::sqrt(c.convert<sycl::half>()).y());
    });
}

static void integers(sycl::queue &queue)
{
    compare(queue, 0, [](double input) {
        unsigned x = input * 4e9;
        return doubles(sycl::clz(x), sycl::popcount(x), sycl::mul_hi(x, x), sycl::add_sat(x, x), sycl::rotate(x, 7u),
                       sycl::abs_diff(int(x >> 1), 1000), sycl::upsample(uint8_t(x >> 9), uint8_t(x >> 20)),
                       x > 1u << 31 ? x - (1u << 31) : 0, __builtin_bswap32(x), x * 1234567UL % 1000003);
    });
}

static void standard_library(sycl::queue &queue)
{
    compare(queue, 1e-5, [](double x) {
        std::complex<double> z{x, 1 - x};
        std::complex<float> w{float(x), 2};
        return doubles(std::sin(x), std::cbrt(float(x)), std::hypot(x, 2.0), std::exp(z).imag(), std::abs(z),
                       (z * z / (z + 1.0)).real(), std::sqrt(w).real(), std::log(w).imag(), std::pow(w, w).real());
    });
}

static void extension_types(sycl::queue &queue)
{
    compare(queue, 1e-5, [](double x) {
        namespace experimental = sycl::ext::oneapi::experimental;
        experimental::complex<float> z{float(x), -1};
        sycl::ext::oneapi::bfloat16 short_float = float(x) * 1.001f;
        return doubles(experimental::cosh(z).real(), experimental::arg(z * z), float(short_float));
    });
}

int main(int argc, char **argv)
{
    return run_parts(argc, argv,
                     {{"half", real_math<sycl::half>},
                      {"float", real_math<float>},
                      {"double", real_math<double>},
                      {"vectors", vectors},
                      {"integers", integers},
                      {"standard_library", standard_library},
                      {"extension_types", extension_types}});
}
