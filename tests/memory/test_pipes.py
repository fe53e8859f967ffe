"""Pipes, with every form of reservation."""

import numpy as np
import pyopencl as cl
import pytest

import harness

SOURCE = """
#define ID get_global_id(0)
kernel void put(global int *values, write_only pipe int p) { values[ID] = write_pipe(p, &values[ID]); }
kernel void get(global int *values, read_only pipe int p) { int v; values[ID] = read_pipe(p, &v) == 0 ? v : -1; }
kernel void count(global uint *out, read_only pipe int p) {
    out[0] = get_pipe_num_packets(p);
    out[1] = get_pipe_max_packets(p);
    out[2] = is_valid_reserve_id(reserve_read_pipe(p, out[0] + 1)) + is_valid_reserve_id(CLK_NULL_RESERVE_ID);
}

#define RESERVED(name, verb, scope, packets, index) \\
    kernel void name(global int *values, verb##_only pipe int p) { \\
        reserve_id_t id = scope##reserve_##verb##_pipe(p, packets); \\
        if (is_valid_reserve_id(id)) { \\
            verb##_pipe(p, id, index, &values[ID]); \\
            scope##commit_##verb##_pipe(p, id); \\
        } \\
    }
#define BOTH(scope, ...) \\
    RESERVED(scope##put_reserved, write, scope, __VA_ARGS__) RESERVED(scope##get_reserved, read, scope, __VA_ARGS__)
BOTH(, 1, 0)
BOTH(work_group_, get_local_size(0), get_local_id(0))
BOTH(sub_group_, get_sub_group_size(), get_sub_group_local_id())
"""


def run(name, values, pipe, **options):
    harness.run_kernel(SOURCE, values, pipe, name=name, options="-cl-std=CL3.0", **options)
    return values


def pipe_of(capacity):
    return cl.Pipe(harness.context(), 0, 4, capacity, ())


def test_full_and_empty_pipe():
    pipe = pipe_of(700)
    refused = run("put", np.arange(1000, dtype=np.int32), pipe) != 0
    assert run("count", np.zeros(3, np.uint32), pipe, size=1).tolist() == [700, 700, 0]
    got = run("get", np.zeros(1000, np.int32), pipe)
    assert np.array_equal(np.sort(got), [-1] * 300 + np.flatnonzero(~refused).tolist())


@pytest.mark.parametrize(("scope", "run_length"), [("", 1), ("sub_group_", 4), ("work_group_", 64)])
def test_reservations_are_contiguous_and_wrap_around(scope, run_length):
    pipe = pipe_of(1000)
    values = np.arange(640, dtype=np.int32)
    for _ in range(3):
        run(f"{scope}put_reserved", values, pipe, local=64)
        got = run(f"{scope}get_reserved", np.zeros_like(values), pipe, local=64)
        assert np.array_equal(np.sort(got), values)
        assert (np.diff(got.reshape(-1, run_length)) == 1).all()
