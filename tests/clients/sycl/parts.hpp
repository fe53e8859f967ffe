// Runs the named parts of a test program on weftcl, and prints a line for each.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <source_location>
#include <stdexcept>
#include <string>
#include <sycl/sycl.hpp>
#include <vector>

template <class T> using shared = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>>;

inline void require(bool holds, std::source_location where = std::source_location::current())
{
    if (!holds)
        throw std::runtime_error("wrong result at line " + std::to_string(where.line()));
}

struct part {
    const char *name;
    void (*run)(sycl::queue &);
};

// With an argument, runs only the part of that name.
inline int run_parts(int argc, char **argv, std::initializer_list<part> parts)
{
    sycl::queue queue{sycl::cpu_selector_v, sycl::property::queue::in_order{}};
    if (queue.get_device().get_platform().get_info<sycl::info::platform::name>().find("weftcl") == std::string::npos) {
        std::puts("FAIL: the device is not weftcl");
        return 1;
    }
    int failures = 0;
    for (const part &part : parts) {
        if (argc > 1 && std::string(argv[1]) != part.name)
            continue;
        try {
            part.run(queue);
            std::printf("pass %s\n", part.name);
        } catch (const std::exception &error) {
            std::printf("FAIL %s: %s\n", part.name, error.what());
            failures++;
        }
        std::fflush(stdout);
    }
    return failures != 0;
}
