"""Async copies, address space queries and the clock."""

import numpy as np
import pytest
from gentypes import CL3, NUMBERS, PRELUDE, bits, random_bits

from harness import run_kernel


@pytest.mark.parametrize(("name", "width"), [("char", ""), ("half", 2), ("int", 3), ("float", ""), ("double", 16)])
def test_async_copies_stride_the_global_side(name, width):
    groups, count, stride = 3, 37, 2
    source = f"""{PRELUDE}
    typedef {name}{width} T;
    kernel void f(global T *in, global T *packed, global T *spread) {{
        local T gathered[{count}], plain[{count}];
        size_t first = get_group_id(0) * {count};
        prefetch(in, {count});
        event_t events[2];
        events[0] = async_work_group_strided_copy(gathered, in + first * {stride}, {count}, {stride}, 0);
        events[1] = async_work_group_copy(plain, in + first, {count}, 0);
        wait_group_events(2, events);
        events[0] = async_work_group_copy(packed + first, gathered, {count}, 0);
        async_work_group_strided_copy(spread + first * {stride}, plain, {count}, {stride}, events[0]);
        wait_group_events(1, events);
    }}"""
    elements = {"": 1, 3: 4}.get(width, width)
    data = bits(random_bits(NUMBERS[name], groups * count * stride * elements)).reshape(-1, elements)
    packed, spread = np.zeros_like(data[::stride]), np.zeros_like(data)
    run_kernel(source, data, packed, spread, size=(groups * 5, 3), local=(5, 3))
    np.testing.assert_array_equal(packed, data[::stride])
    np.testing.assert_array_equal(spread[::stride], data[: groups * count])
    assert not spread[1::stride].any()


def test_a_generic_pointer_chosen_at_run_time_knows_its_address_space():
    source = """global int program_variable;
    kernel void f(global int4 *out, global int *buffer) {
        local int shared[4];
        int own = 0;
        size_t i = get_global_id(0);
        int *pointers[] = {buffer, &program_variable, shared + 1, &own};
        int *p = pointers[buffer[i]];
        out[i] = (int4)(to_global(p) == p, to_local(p) == p, to_private(p) == p, get_fence(p) == CLK_LOCAL_MEM_FENCE);
    }"""
    choice = np.arange(40, dtype=np.int32) % 4
    out = np.zeros((40, 4), np.int32)
    run_kernel(source, out, choice, options=CL3)
    np.testing.assert_array_equal(out.T, [choice < 2, choice == 2, choice == 3, choice == 2])


def test_clocks_advance():
    source = """kernel void f(global ulong *times) {
        times[0] = clock_read_device();
        times[1] = clock_read_work_group();
        times[2] = clock_read_sub_group();
        uint2 halves = clock_read_hilo_device();
        times[3] = upsample(halves.hi, halves.lo);
    }"""
    first, second = np.zeros(4, np.uint64), np.zeros(4, np.uint64)
    for times in first, second:
        run_kernel(source, times, size=1, options=CL3)
    assert 0 < first[0] <= first[1] <= first[2] <= first[3] < second[0]
