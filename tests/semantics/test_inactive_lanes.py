"""What a work-item would compute behind a guard that it fails must not reach its neighbours."""

import ctypes
import mmap

import numpy as np
from tiers import checks_of, every_tier, results_in

from harness import context, opencl, run_kernel

N = 256
IDS = np.arange(N)


def check_guarded_index_in_a_loop():
    source = """kernel void k(global int *out, global const int *a, global const int *weights, int delay, int taps) {
        int i = get_global_id(0), j = i - delay, sum = 0;
        for (int t = 0; t < taps; t++)
            if (j >= 0) sum += a[2 * j] * weights[t];
        out[i] = sum;
    }"""
    out = np.zeros(N, np.int32)
    run_kernel(source, out, np.arange(2 * N, dtype=np.int32), np.int32([1, 2, 4]), np.int32(5), np.int32(3))
    assert np.array_equal(out, 14 * np.maximum(IDS - 5, 0))


def check_guarded_product_in_a_loop():
    source = """kernel void k(global long *out, int delay, int steps) {
        int i = get_global_id(0), j = i - delay;
        long sum = 0;
        for (int t = 0; t < steps; t++)
            if (j >= 0) sum = 2 * sum + j * 20;
        out[i] = sum;
    }"""
    out = np.zeros(N, np.int64)
    run_kernel(source, out, np.int32(7), np.int32(3))
    assert np.array_equal(out, 7 * 20 * np.maximum(IDS - 7, 0))


def check_large_indices_into_a_small_buffer():
    """The first lanes are inactive, and the index wraps among them or right after the last active one."""
    for kind, first in [
        ("uint", 0x90000000),
        ("uint", 2**32 - N + 3),
        ("uint", 0),
        ("int", -(2**31)),
        ("int", 2**31 - N + 3),
    ]:
        for address in ["*(chunk + i - first)", "(chunk - first)[i]"]:
            source = f"""kernel void k(global int *chunk, long first, int count) {{
                int id = get_global_id(0) - 3;
                {kind} i = ({kind})first + id;
                if (id >= 0 && id < count) {address} = id + 1;
            }}"""
            out = np.zeros(N, np.int32)
            run_kernel(source, out, np.int64(first), np.int32(N - 5))
            assert np.array_equal(out, np.where(IDS < N - 5, IDS + 1, 0)), (kind, first, address)


def check_stepped_pointer_across_barriers():
    source = """kernel void k(global int *out, global const int *in, int start, int steps) {
        local int tile[64];
        int l = get_local_id(0), sum = 0;
        global const int *p = in + (start + (int)get_global_id(0));
        for (int t = 0; t < steps; t++, p += 3) {
            tile[l] = p >= in ? *p : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += tile[63 - l];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = sum;
    }"""
    out = np.zeros(N, np.int32)
    run_kernel(source, out, np.arange(2 * N, dtype=np.int32), np.int32(-5), np.int32(4), local=64)
    assert np.array_equal(out, sum(np.maximum((IDS ^ 63) - 5 + 3 * t, 0) for t in range(4)))


def check_row_goes_on_after_work_items_that_wrap():
    """`l - skip` is huge for the first work-items, which must not end the row."""
    source = """kernel void k(global uint *out, uint skip, uint count) {
        local uint sums[256];
        uint l = get_local_id(0);
        sums[l] = l;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l - skip < count) sums[l] += 1000;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] = sums[l];
    }"""
    out = np.zeros(N, np.uint32)
    run_kernel(source, out, np.uint32(130), np.uint32(40), local=N)
    assert np.array_equal(out, IDS + 1000 * ((IDS >= 130) & (IDS < 170)))


def check_store_at_the_end_of_a_local_argument():
    source = """kernel void k(global int *out, global const int *x, local int *a, local int *b) {
        int l = get_local_id(0), i = get_global_id(0), v = x[i];
        if (l < 4) a[28 + l] = v;
        b[l] = v + 1;
        if (l < 4 && v % 3) a[28 + l] += 2;
        out[i] = b[x[l]] + (l < 4 ? a[28 + x[l]] : 0);
    }"""
    out, local = np.zeros(N, np.int32), opencl().LocalMemory
    run_kernel(source, out, IDS.astype(np.int32), local(32 * 4), local(16 * 4), local=16)
    assert np.array_equal(out, IDS + 1 + np.where(IDS % 16 < 4, IDS + 2 * (IDS % 3 != 0), 0))


def check_guarded_products_beside_an_unreadable_page():
    source = """kernel void k(global float *out, global const float *a, int delay, int taps) {
        int i = get_global_id(0), j = i - delay;
        float sum = 0;
        for (int t = 0; t < taps; t++)
            if (j >= 0) sum += a[j] * a[t];
        out[i] = sum;
    }"""
    cl, memory = opencl(), np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), np.float32)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data), mmap.PAGESIZE, 0) == 0
    values, out = memory[len(memory) // 2 :][:N], np.zeros(N, np.float32)
    values[:] = IDS + 1
    buffer = cl.Buffer(context(), cl.mem_flags.USE_HOST_PTR, hostbuf=values)
    run_kernel(source, out, buffer, np.int32(5), np.int32(2), local=16)
    assert np.array_equal(out, 3 * np.maximum(IDS - 4, 0))


def check_shuffle_of_elements_that_a_mask_has_cleared():
    source = """kernel void k(global int16 *out, global const int16 *in, global const int16 *signs) {
        int16 keeps = signs[0] < 0, kept = select((int16)0, in[0], keeps);
        out[0] = select(signs[0], kept.s123056749ab8defc, keeps);
    }"""
    out, values, keeps = np.ones(16, np.int32), np.arange(1, 17, dtype=np.int32), np.arange(16) % 3 != 0
    run_kernel(source, out, values, -keeps.astype(np.int32), size=1)
    assert np.array_equal(out, keeps * np.roll((values * keeps).reshape(4, 4), -1, 1).ravel())


@every_tier
def test_checks_pass(tier):
    results_in(tier, checks_of(globals()))
