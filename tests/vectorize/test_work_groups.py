"""Barriers and masks against NumPy, since width 1 shares the code that cuts a kernel into regions."""

import ctypes
import mmap

import numpy as np
import pytest

import harness
from harness import call_fresh, run_kernel


def barriers_in_loops_and_branches():
    source = """kernel void k(global uint *data, local uint *ring, int rounds) {
        uint me = get_local_id(0), n = get_local_size(0), mine = data[get_global_id(0)];
        uint2 pair = (uint2)(mine, me);
        for (int round = 0; round < rounds + get_group_id(0); round++) {
            for (uint gap = 1; gap < n; gap *= 3) {
                ring[me] = mine;
                barrier(CLK_LOCAL_MEM_FENCE);
                mine = mine * 3 + ring[(me + gap) % n];
                if (round & 1) {
                    barrier(CLK_LOCAL_MEM_FENCE);
                    continue;
                }
                pair = pair.yx + mine;
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        }
        data[get_global_id(0)] = mine ^ pair.x;
    }"""
    for n in (1, 13, 64):
        data = np.arange(3 * n, dtype=np.uint32).reshape(3, n) * 7
        expected = []
        for group, mine in enumerate(data):
            pair = mine, np.arange(n, dtype=np.uint32)
            for turn in range(2 + group):
                for gap in [gap for gap in (1, 3, 9, 27) if gap < n]:
                    mine = mine * 3 + np.roll(mine, -gap)
                    pair = pair if turn % 2 else (pair[1] + mine, pair[0] + mine)
            expected.append(mine ^ pair[0])
        run_kernel(source, data, harness.opencl().LocalMemory(4 * n), np.int32(2), size=3 * n, local=n)
        np.testing.assert_array_equal(data, expected)


def items_that_return_stay_away():
    source = """kernel void k(global int *out, int count) {
        local int shared[32];
        int i = get_global_id(0), me = get_local_id(0);
        if (i >= count) return;
        shared[me] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = shared[me / 2];
    }"""
    out = np.full(64, -1, np.int32)
    run_kernel(source, out, np.int32(43), local=32)
    assert out.tolist() == [i - i % 32 + i % 32 // 2 for i in range(43)] + [-1] * 21


def items_at_another_barrier_stay_there():
    source = """kernel void k(global int *out) {
        int me = get_local_id(0), kept = out[me];
        if (me < 5) {
            out[me] = -1;
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[me + 32] = -2;
        } else {
            barrier(CLK_LOCAL_MEM_FENCE);
            out[me] = 2 * kept;
        }
    }"""
    out = np.arange(64, dtype=np.int32)
    run_kernel(source, out, size=32, local=32)
    assert out.tolist() == [-1] * 5 + list(range(10, 64, 2)) + list(range(32, 64))


def value_that_one_item_reads_and_changes():
    source = """kernel void k(global int *counter) {
        int seen = counter[0];
        if (get_local_id(0) == 0) counter[0] = seen + 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0) counter[1] = seen;
    }"""
    counter = np.array([5, 0], np.int32)
    run_kernel(source, counter, size=128, local=128)
    assert counter.tolist() == [6, 5]


def shared_value_that_outlives_a_loop_with_its_test_on_top():
    source = """kernel void k(global int *data, int n) {
        int scale = n * n + get_group_id(0), sum = 0, j = 0;
        barrier(CLK_GLOBAL_MEM_FENCE);
        while (true) {
            sum += work_group_reduce_add(j);
            if (++j == n) break;
            for (int k = 0; k < j; k++) data[get_global_id(0)] += k;
        }
        data[get_global_id(0)] += sum * scale;
    }"""
    data = np.zeros(32, np.int32)
    run_kernel(source, data, np.int32(4), local=16, options="-cl-std=CL3.0")
    assert data.tolist() == [4 + 96 * 16] * 16 + [4 + 96 * 17] * 16


def partners_by_xor():
    source = """kernel void k(global int *data, int gap) {
        local int values[64];
        int me = get_local_id(0);
        values[me] = data[me];
        barrier(CLK_LOCAL_MEM_FENCE);
        int other = values[me ^ gap];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (other % 3) values[me ^ gap] = -other;
        barrier(CLK_LOCAL_MEM_FENCE);
        data[me] = values[me] * 100 + other;
    }"""
    start = np.arange(64, dtype=np.int32)
    for gap in (1, 6, 8, 45):
        data = start.copy()
        run_kernel(source, data, np.int32(gap), local=64)
        np.testing.assert_array_equal(data, np.where(start % 3, -start, start) * 100 + (start ^ gap))


def masked_accesses_at_the_edges_of_a_page():
    cl, page = harness.opencl(), mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, 3 * page), np.uint8)
    for offset in (0, 2 * page):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + offset), page, 0) == 0
    for name, dtype in [("uchar", np.uint8), ("uint", np.uint32), ("ulong", np.uint64)]:
        source = f"""kernel void k(global {name} *out, global {name} *edge, uint n) {{
            uint i = get_global_id(0);
            {name} sum = i - 5 < n ? edge[i - 5] : 0;
            if (3 * i + 1 < n) sum += edge[3 * i + 1];
            if (i < n) sum += edge[n - 1 - i];
            out[i] = sum;
        }}"""
        edge = memory[page : 2 * page].view(dtype)
        edge[:] = np.arange(n := len(edge)) % 50
        expected = np.zeros(n + 64, dtype)
        expected[5 : n + 5] += edge
        expected[: len(edge[1::3])] += edge[1::3]
        expected[:n] += edge[::-1]
        out = np.zeros_like(expected)
        run_kernel(source, out, cl.Buffer(harness.context(), cl.mem_flags.USE_HOST_PTR, hostbuf=edge), np.uint32(n))
        np.testing.assert_array_equal(out, expected)


def gathers_from_pointers_without_a_first_element():
    """Inactive lanes would like to read element 0, which here is absent, or lies in a page that cannot be read."""
    cl, page = harness.opencl(), mmap.PAGESIZE
    source = """kernel void k(global int *at, global const char *last, global const int *absent, long address) {
        int i = get_global_id(0), index = at[i], sum = 0;
        if (index < 0) sum += ((global const int *)(last + 1))[index];
        if (index > 100) sum += absent[index];
        if (index % 3 == -1) sum += absent[address / 4 + index];
        at[i] = sum;
    }"""
    memory = np.frombuffer(mmap.mmap(-1, 2 * page), np.int32)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + page), page, 0) == 0
    shared = cl.fsvm_empty(harness.context(), 1 << 20, np.int32)
    for array in (memory[: page // 4], shared):
        array[-50:] = np.arange(50)
        end = array.ctypes.data + array.nbytes
        pointer = cl.SVM(np.ctypeslib.as_array(ctypes.cast(end - 1, ctypes.POINTER(ctypes.c_uint8)), (1,)))
        indices = np.arange(64, dtype=np.int32) * 7 % 64 - 40
        at = indices.copy()
        run_kernel(source, at, pointer, None, np.int64(end))
        expected = np.where(indices < 0, 50 + indices, 0) + np.where(np.fmod(indices, 3) == -1, 50 + indices, 0)
        np.testing.assert_array_equal(at, expected)


def overflow_in_an_idle_first_lane():
    source = """kernel void k(global long *out, int low) {
        int i = get_global_id(0);
        if (i >= 3) out[i] = (long)(low + (i - 3));
    }"""
    out = np.zeros(64, np.int64)
    run_kernel(source, out, np.int32(-(2**31)))
    assert out.tolist() == [0] * 3 + [-(2**31) + i for i in range(61)]


def quotient_used_under_two_masks():
    source = """kernel void k(global ulong *out, ulong n) {
        ulong i = get_global_id(0), row = i / n, extra = 1;
        if (out[i] & 1) extra = (row * row ^ i) * row + (row >> 1) * i;
        out[i] = row + extra;
    }"""
    i = np.arange(64, dtype=np.uint64)
    out, row = i.copy(), i // 5
    run_kernel(source, out, np.uint64(5))
    np.testing.assert_array_equal(out, row + np.where(i & 1, (row * row ^ i) * row + (row >> 1) * i, 1))


def run_cases():
    barriers_in_loops_and_branches()
    items_that_return_stay_away()
    items_at_another_barrier_stay_there()
    value_that_one_item_reads_and_changes()
    shared_value_that_outlives_a_loop_with_its_test_on_top()
    partners_by_xor()
    masked_accesses_at_the_edges_of_a_page()
    gathers_from_pointers_without_a_first_element()
    overflow_in_an_idle_first_lane()
    quotient_used_under_two_masks()
    return harness.device().platform.name


@pytest.mark.parametrize(("width", "specialize"), [(1, "never"), (8, "never"), (None, "always"), (32, "never")])
def test_cases(width, specialize):
    assert "weftcl" in call_fresh(run_cases, env={"WEFTCL_WIDTH": width, "WEFTCL_SPECIALIZE": specialize})


def address_from_a_fused_load():
    source = """kernel void k(global int *bins, global const int *keys, global const int *weights, int n) {
        int i = get_global_id(0), pair[2] = {5};
        pair[0] = keys[i];
        atomic_add(bins + (pair[(get_local_id(0) & 1) ^ 1] & 3), weights[clamp(64 - (i & (n - 1)), 0, 127)]);
        atomic_add(bins + 4 + (keys[min(i, n)] & 3), weights[min(i, n)]);
    }"""
    ids = np.arange(128, dtype=np.int32)
    bins, keys = np.zeros(8, np.int32), ids * 7 // 3
    program = harness.build(source)
    run_kernel(program, bins, keys, ids, np.int32(32), size=128, local=64)
    first = np.bincount(keys * (ids & 1) & 3, 64 - ids % 32, 4)
    second = np.bincount(keys[np.minimum(ids, 32)] & 3, np.minimum(ids, 32), 4)
    assert bins.tolist() == [*first, *second]
    assert not program.get_build_info(harness.device(), harness.opencl().program_build_info.LOG).strip()


@pytest.mark.parametrize("width", [2, 8])
def test_an_address_may_leave_a_run_of_fused_accesses(width):
    harness.call_fresh(address_from_a_fused_load, env={"WEFTCL_WIDTH": width})
