"""Kernels that enqueue kernels."""

import numpy as np
import pyopencl as cl
import pytest

import harness

SOURCE = """
#define NOW get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT

kernel void captures(global int *out) {
    int row = get_global_id(0);
    int4 extra = (int4)(1, 2, 3, 100 * row);
    size_t offset[2] = {0, row}, size[2] = {20, 1}, group[2] = {8, 1};
    enqueue_kernel(NOW, ndrange_2D(offset, size, group), ^{
        out[get_global_id(1) * 20 + get_global_id(0)] = extra.w + get_local_id(0);
    });
}

kernel void halve(global int *values, int count) {
    int i = get_global_id(0);
    values[i] += values[i + count];
    if (i == 0 && count > 1)
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(count / 2),
                       ^{ halve(values, count / 2); });
}

kernel void reverse(global int *values) {
    void (^block)(local void *, local void *) = ^(local void *first, local void *second) {
        local int *a = first, *b = second;
        size_t i = get_local_id(0);
        a[i] = values[i];
        b[i] = 1000;
        barrier(CLK_LOCAL_MEM_FENCE);
        values[i] = a[31 - i] + b[31 - i];
    };
    if (get_kernel_work_group_size(block) >= 32 && get_kernel_preferred_work_group_size_multiple(block) > 0)
        enqueue_kernel(NOW, ndrange_1D(32, 32), block, 128u, 128u);
}

kernel void order(global ulong *out) {
    ndrange_t one = ndrange_1D(1);
    clk_event_t gate = create_user_event(), first, marker, last;
    enqueue_kernel(NOW, one, 1, &gate, &first, ^{
        out[0] = out[0] * 10 + 2;
        enqueue_kernel(NOW, ndrange_1D(1), ^{ out[0] = out[0] * 10 + 3; });
    });
    enqueue_marker(get_default_queue(), 1, &first, &marker);
    enqueue_kernel(NOW, one, 1, &marker, &last, ^{ out[0] = out[0] * 10 + 4; });
    enqueue_kernel(NOW, one, ^{ out[0] = 1; set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
    capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, out + 1);
    release_event(first);
    release_event(marker);
    release_event(last);
}

kernel void refusals(global int *out) {
    void (^block)(void) = ^{ out[0] = 1; };
    clk_event_t none = CLK_NULL_EVENT;
    queue_t queue = get_default_queue();
    out[1] = enqueue_kernel(CLK_NULL_QUEUE, 0, ndrange_1D(1), block);
    out[2] = enqueue_kernel(queue, 0, ndrange_1D(1 << 24, 1 << 24), block);
    out[3] = enqueue_kernel(queue, 0, ndrange_1D(1), 1, &none, NULL, block);
    out[4] = enqueue_kernel(queue, 0, ndrange_1D(1), ^(local void *p) { out[0] = 1; }, 0u);
    out[5] = is_valid_event(none) + (queue == CLK_NULL_QUEUE);
}

kernel void gated(global int *out, int status) {
    clk_event_t gate = create_user_event();
    enqueue_kernel(NOW, ndrange_1D(1), 1, &gate, NULL, ^{ out[0] = 1; });
    if (status < 0)
        set_user_event_status(gate, status);
}
"""
CLK_ENQUEUE_FAILURE = -101


@pytest.fixture(scope="module", autouse=True)
def default_queue():
    kinds = cl.command_queue_properties
    flags = kinds.ON_DEVICE | kinds.ON_DEVICE_DEFAULT | kinds.OUT_OF_ORDER_EXEC_MODE_ENABLE
    return cl.CommandQueue(harness.context(), properties=flags)


def run(name, values, *arguments, size=1):
    harness.run_kernel(SOURCE, values, *arguments, size=size, name=name, options="-cl-std=CL2.0")
    return values


def test_kernels_of_blocks_are_hidden():
    names = harness.build(SOURCE, "-cl-std=CL2.0").kernel_names.split(";")
    assert sorted(names) == ["captures", "gated", "halve", "order", "refusals", "reverse"]


def test_each_work_item_enqueues_with_its_own_captures():
    got = run("captures", np.zeros((37, 20), np.int32), size=37)
    assert np.array_equal(got, 100 * np.arange(37)[:, None] + np.arange(20) % 8)


def test_recursion_ends_before_the_parent_completes():
    assert run("halve", np.arange(4096, dtype=np.int32), np.int32(2048), size=2048)[0] == 4096 * 4095 // 2


def test_local_arguments():
    assert np.array_equal(run("reverse", np.arange(32, dtype=np.int32)), 1000 + np.arange(32)[::-1])


def test_events_order_children_and_cover_grandchildren():
    digits, own_time, whole_time = run("order", np.zeros(3, np.uint64))
    assert digits == 1234
    assert 0 < own_time < whole_time


def test_bad_requests_are_refused():
    assert run("refusals", np.zeros(6, np.int32)).tolist() == [0, *[CLK_ENQUEUE_FAILURE] * 4, 0]


@pytest.mark.parametrize("status", [-7, 1], ids=["failed", "never set"])
def test_an_event_that_does_not_complete_fails_the_parent(context, status):
    out = np.zeros(1, np.int32)
    kernel = cl.Kernel(harness.build(SOURCE, "-cl-std=CL2.0"), "gated")
    event = kernel(cl.CommandQueue(context), (1,), None, cl.SVM(out), np.int32(status))
    with pytest.raises(cl.Error):
        event.wait()
    assert event.command_execution_status < 0
    assert out[0] == 0
