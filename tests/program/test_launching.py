"""Arguments, ranges and queries of kernels."""

import functools
import threading

import numpy as np
import pytest
from programs import build, cl, fails_with, status

import harness

SOURCE = """
typedef struct { char c; double d; } pair;

kernel void mixed(char a, global double *o, float3 v, short b, pair p, long16 w, constant int *none)
{
    o[0] = a; o[1] = v.z; o[2] = b; o[3] = p.c; o[4] = p.d; o[5] = w.sf; o[6] = !none;
}

kernel void store(global int *restrict o, int value) { o[get_global_id(0)] = value; }

kernel void locals(global int *o, local char *a, local int *b)
{
    local int own[4];
    size_t i = get_local_id(0);
    a[i] = 1; b[i] = 20; own[i] = 300;
    barrier(CLK_LOCAL_MEM_FENCE);
    o[get_global_id(0)] = a[3 - i] + b[3 - i] + own[3 - i];
}

kernel void sizes(global int *o)
{
    o[get_global_linear_id()] = get_local_size(0) * 100 + get_local_size(1) * 10 + get_enqueued_local_size(0);
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global int *o) { *o = get_local_size(0); }
kernel void images(read_only image2d_t image, sampler_t sampler) {}
"""


@functools.cache
def built(options="-cl-std=CL3.0"):
    return build(SOURCE, options)


def kernel(name, *arguments, options="-cl-std=CL3.0"):
    made = cl.Kernel(built(options), name)
    for index, value in enumerate(arguments):
        made.set_arg(index, value)
    return made


@pytest.fixture
def buffer(context):
    return cl.Buffer(context, 0, 4096)


def read(buffer, count):
    out = np.zeros(count, np.int32)
    cl.enqueue_copy(harness.queue(), out, buffer)
    return out.tolist()


def test_arguments_of_every_alignment():
    out = np.zeros(7)
    pair = np.array((4, 5.5), np.dtype([("c", "i1"), ("d", "f8")], align=True))
    vectors = np.array([0, 0, 2.5, 0], np.float32).tobytes(), np.arange(16).tobytes()
    harness.run_kernel(built(), np.int8(-1), out, vectors[0], np.int16(3), pair, vectors[1], None, name="mixed", size=1)
    assert out.tolist() == [-1, 2.5, 3, 4, 5.5, 15, 1]


def test_a_launch_keeps_the_arguments_of_its_enqueue_and_a_clone_its_own(context, queue, buffer):
    original, gate = kernel("store", buffer, np.int32(1)), cl.UserEvent(context)
    clone = original.clone()
    original.set_arg(1, np.int32(2))
    cl.enqueue_nd_range_kernel(queue, original, (1,), None, wait_for=[gate])
    original.set_arg(1, np.int32(3))
    cl.enqueue_nd_range_kernel(queue, clone, (1,), None, (1,))
    gate.set_status(0)
    assert read(buffer, 2) == [2, 1]


def test_local_arguments_do_not_overlap_and_count_towards_the_limit(device, queue, buffer):
    locals_ = kernel("locals", buffer, cl.LocalMemory(4), cl.LocalMemory(16))
    cl.enqueue_nd_range_kernel(queue, locals_, (64,), (4,))
    assert read(buffer, 64) == [321] * 64
    assert locals_.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, device) >= 36
    for size in (device.local_mem_size, 2**64 - 1):
        locals_.set_arg(1, cl.LocalMemory(size))
        with fails_with(status.OUT_OF_RESOURCES):
            cl.enqueue_nd_range_kernel(queue, locals_, (4,), (4,))


def test_too_much_private_memory_is_refused(queue, buffer):
    source = "kernel void k(global int *o) { int a[1 << 28]; a[o[0]] = 1; o[1] = a[o[2]]; }"
    with fails_with(status.OUT_OF_RESOURCES):
        cl.Kernel(build(source), "k")(queue, (1,), None, buffer)


def test_wrong_arguments(context, device, queue, buffer):
    def image(flags, shape):
        return cl.create_image(context, flags, cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT), shape)

    for name, index, value, code in [
        ("store", 2, buffer, status.INVALID_ARG_INDEX),
        ("store", 1, np.int64(1), status.INVALID_ARG_SIZE),
        ("store", 0, np.int32(1), status.INVALID_ARG_SIZE),
        ("store", 1, cl.LocalMemory(4), status.INVALID_ARG_VALUE),
        ("store", 0, image(0, (2, 2)), status.INVALID_MEM_OBJECT),
        ("store", 0, cl.Buffer(cl.Context([device]), 0, 4), status.INVALID_CONTEXT),
        ("locals", 1, buffer, status.INVALID_ARG_VALUE),
        ("images", 0, buffer, status.INVALID_MEM_OBJECT),
        ("images", 0, image(0, (2, 2, 2)), status.INVALID_MEM_OBJECT),
        ("images", 0, image(cl.mem_flags.WRITE_ONLY, (2, 2)), status.INVALID_ARG_VALUE),
        ("images", 1, buffer, status.INVALID_SAMPLER),
    ]:
        with fails_with(code):
            kernel(name).set_arg(index, value)
    with fails_with(status.INVALID_KERNEL_ARGS):
        cl.enqueue_nd_range_kernel(queue, kernel("store", buffer), (1,), None)


def test_wrong_ranges(device, queue, buffer):
    most = device.max_work_group_size
    for name, size, local, offset, code in [
        ("sizes", (1, 1, 1, 1), None, None, status.INVALID_WORK_DIMENSION),
        ("sizes", (2,), None, (2**64 - 2,), status.INVALID_GLOBAL_OFFSET),
        ("sizes", (2**32, 2**32), None, None, status.INVALID_GLOBAL_WORK_SIZE),
        ("sizes", (4,), (0,), None, status.INVALID_WORK_GROUP_SIZE),
        ("sizes", (most, 2), (most, 2), None, status.INVALID_WORK_GROUP_SIZE),
        ("sizes", (2 * most,), (2 * most,), None, status.INVALID_WORK_ITEM_SIZE),
        ("fixed", (8, 8), (2, 4), None, status.INVALID_WORK_GROUP_SIZE),
        ("fixed", (8,), (4,), None, status.INVALID_WORK_GROUP_SIZE),
    ]:
        with fails_with(code):
            cl.enqueue_nd_range_kernel(queue, kernel(name, buffer), size, local, offset)


def test_the_last_group_may_be_short_unless_groups_must_be_uniform(queue, buffer):
    cl.enqueue_nd_range_kernel(queue, kernel("sizes", buffer), (5, 3), (4, 2), (7, 9))
    assert read(buffer, 15) == ([424] * 4 + [124]) * 2 + [414] * 4 + [114]
    uniform = kernel("sizes", buffer, options="-cl-std=CL3.0 -cl-uniform-work-group-size")
    old = cl.Kernel(build("kernel void k() {}", "-cl-std=CL1.2"), "k")
    for each in (uniform, old):
        with fails_with(status.INVALID_WORK_GROUP_SIZE):
            cl.enqueue_nd_range_kernel(queue, each, (5,), (4,))


def test_an_empty_range_runs_nothing_and_a_required_size_is_the_default(queue, buffer):
    cl.enqueue_nd_range_kernel(queue, kernel("fixed", buffer), (8, 8), None)
    cl.enqueue_nd_range_kernel(queue, kernel("store", buffer, np.int32(9)), (8, 0), None).wait()
    assert read(buffer, 1) == [4]


def test_queries(device):
    fixed, store = kernel("fixed"), kernel("store")
    assert (fixed.function_name, fixed.num_args) == ("fixed", 1)
    assert fixed.get_info(cl.kernel_info.ATTRIBUTES) == "reqd_work_group_size(4,2,1)"
    assert fixed.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, device) == [4, 2, 1]
    info = cl.kernel_arg_info
    assert [store.get_arg_info(0, name) for name in (info.NAME, info.TYPE_NAME)] == ["o", "int*"]
    assert store.get_arg_info(0, info.TYPE_QUALIFIER) == cl.kernel_arg_type_qualifier.RESTRICT
    assert store.get_arg_info(0, info.ADDRESS_QUALIFIER) == cl.kernel_arg_address_qualifier.GLOBAL


def test_sub_group_queries_agree_with_the_kernel(device):
    source = "kernel void k(global int *o) { o[0] = get_max_sub_group_size(); o[1] = get_num_sub_groups(); }"
    program, out, info = build(source, "-cl-std=CL3.0"), np.zeros(2, np.int32), cl.kernel_sub_group_info
    harness.run_kernel(program, out, name="k", size=(12, 7), local=(12, 7))
    ask = functools.partial(cl.Kernel(program, "k").get_sub_group_info, device)
    assert [ask(info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE, (12, 7)), ask(info.SUB_GROUP_COUNT_FOR_NDRANGE, (12, 7))] == [*out]
    assert ask(info.LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3) == [3 * out[0], 1, 1]
    assert ask(info.LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 2**40) == [0, 0, 0]


def wait_for_the_host():
    source = "kernel void k(global atomic_int *flag) { while (!atomic_load(flag)); }"
    waiting = cl.Kernel(build(source, "-cl-std=CL2.0"), "k")
    flags = cl.svm_mem_flags
    flag = cl.svm_empty(harness.context(), flags.SVM_FINE_GRAIN_BUFFER | flags.SVM_ATOMICS, 1, np.int32)
    for raised_early in (1, 1, 1, 0):
        flag[0] = raised_early
        event = waiting(harness.queue(), (1,), None, cl.SVM(flag))
        flag[0] = 1
        event.wait()
    return event.command_execution_status


def test_a_kernel_that_was_quick_may_still_wait_for_the_host():
    assert harness.call_fresh(wait_for_the_host, timeout=120) == cl.command_execution_status.COMPLETE


def run_a_huge_kernel_on_a_small_stack():
    steps = 1500
    lines = "".join(f"if (v & {1 << i % 7}) v = v * 3 + {i}; else v = (v >> 1) ^ out[{i % 5}];" for i in range(steps))
    start = "kernel void k(global uint *x, global uint *out) { uint v = x[get_global_id(0)];"
    built = build(start + lines + "x[get_global_id(0)] = v; }")
    values = np.arange(64, dtype=np.uint32)
    expected = values.copy()
    for i in range(steps):
        expected = np.where(expected & 1 << i % 7, expected * 3 + i, expected >> 1)

    def launch_often():
        for _ in range(20):  # once its time is known, the launch runs in this thread
            results.append(values.copy())
            harness.run_kernel(built, results[-1], np.zeros(5, np.uint32), name="k")

    results = []
    threading.stack_size(128 << 10 if harness.IS_AARCH64 else 64 << 10)  # the least that glibc takes
    thread = threading.Thread(target=launch_often)
    thread.start()
    thread.join()
    assert len(results) == 20
    assert (np.array(results) == expected).all()


def test_a_huge_kernel_does_not_use_the_stack_of_the_application():
    harness.call_fresh(run_a_huge_kernel_on_a_small_stack, env={"WEFTCL_SPECIALIZE": "never"})
