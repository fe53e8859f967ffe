"""Which machine code is made, and when. The proxy records what the compiler is asked for."""

import functools

import numpy as np
import programs
import pytest
from programs import build, cl, result, with_proxy
from proxy_compiler import requests

import harness

SPIN = """
kernel void k(global uint *out, global const uint *in, int rounds, uint step)
{
    uint v = in[get_global_id(0)];
    for (int i = 0; i < rounds; i++)
        v = v * v + step;
    out[get_global_id(0)] = v;
}
"""


def kernel_requests(folder):
    return [request for request in requests(folder) if request["kind"] == "kernel"]


def run_two_of_many(_folder):
    built = build("".join(f"kernel void k{n}(global int *o) {{ o[get_global_id(0)] = {n}; }}" for n in range(50)))
    return [result(built, name) for name in ("k7", "k30", "k7")]


def test_only_kernels_that_run_are_compiled_and_the_program_is_sent_once(tmp_path):
    assert with_proxy(run_two_of_many, tmp_path, WEFTCL_SPECIALIZE="never") == [7, 30, 7]
    assert [(each["kind"], each["inputs"]) for each in requests(tmp_path)] == [("source", 1), *[("kernel", 0)] * 2]


def run_many_shapes(_folder):
    built = build(programs.VALUE % "get_local_size(0)")
    for size in (*range(4, 15), 5):
        out = np.zeros(size, np.int32)
        harness.run_kernel(built, out, local=size, name="k")
        assert (out == size).all()


def test_many_shapes_share_a_general_variant(tmp_path):
    with_proxy(run_many_shapes, tmp_path, WEFTCL_SPECIALIZE="never")
    assert [request["local"][0] for request in kernel_requests(tmp_path)] == [4, 5, 6, 0]


@functools.cache
def spun(rounds, step):
    values = np.arange(64, dtype=np.uint32)
    for _ in range(rounds):
        values = values * values + np.uint32(step)
    return np.tile(values, 256)


def spin(built, rounds, step, in_place=False):
    source = spun(0, 0).copy()
    out = source if in_place else np.zeros_like(source)
    harness.run_kernel(built, out, source, np.int32(rounds), np.uint32(step), name="k")
    assert (out == spun(rounds, step)).all()


def heat_up(folder):
    def spin_until(count, rounds):
        def is_hot():
            spin(built, rounds, 5)
            return sum(request["hot"] for request in kernel_requests(folder)) == count

        programs.wait_until(is_hot)
        spin(built, rounds, 5)

    built = build(SPIN)
    spin_until(1, 1000)
    spin(built, 1000, 5, in_place=True)
    spin_until(2, 1001)


def test_a_hot_kernel_is_fitted_to_the_arguments_that_never_changed(tmp_path):
    with_proxy(heat_up, tmp_path)
    first, second = (request for request in kernel_requests(tmp_path) if request["hot"])
    assert (first["pinned"], second["pinned"]) == ([[2, 1000], [3, 5]], [[3, 5]])


def vary_everything(_folder):
    built = build(SPIN)
    for arguments in ((3, 5), (3, 5), (3, 6), (3, 7), (3, 7, True)):
        spin(built, *arguments)


def test_a_variant_serves_only_launches_that_keep_its_promises(tmp_path):
    with_proxy(vary_everything, tmp_path, WEFTCL_SPECIALIZE="always")
    assert [(request["pinned"], request["disjoint"]) for request in kernel_requests(tmp_path)] == [
        ([[2, 3], [3, 5]], True),
        ([[2, 3]], True),
        ([[2, 3]], False),
    ]


def vary_the_range(_folder):
    source = "kernel void k(global int *o) { int i = get_global_id(0); o[i] = i < 100 ? get_global_size(0) : -1; }"
    for size, offset in ((64, 0), (64, 0), (64, 64), (128, 0)):
        out = np.zeros(128, np.int32)
        harness.run_kernel(source, out, size=size, offset=offset)
        assert out[offset : offset + size].tolist() == [size if i < 100 else -1 for i in range(offset, offset + size)]


def test_the_global_size_is_promised_until_it_or_the_offset_changes(tmp_path):
    with_proxy(vary_the_range, tmp_path, WEFTCL_SPECIALIZE="always")
    assert [request["size"][0] for request in kernel_requests(tmp_path)][:2] == [64, 0]


def overlap_in_part(_folder):
    whole = cl.Buffer(harness.context(), 0, 4096)
    kernel = cl.Kernel(build(SPIN), "k")
    for second in (whole[1024:2048], whole[896:1920]):
        kernel(harness.queue(), (8,), None, whole[:1024], second, np.int32(1), np.uint32(1)).wait()


def test_sub_buffers_are_disjoint_only_if_their_bytes_are(tmp_path):
    with_proxy(overlap_in_part, tmp_path, WEFTCL_SPECIALIZE="always")
    assert [request["disjoint"] for request in kernel_requests(tmp_path)] == [True, False]


# Few lanes of a vector have work, so the compiler cannot tell whether vectors pay.
UNEVEN = """
kernel void k(global uint *out, int rounds)
{
    uint v = get_global_id(0);
    for (int i = 0; i < (v * v % 61 ? 1 : rounds); i++)
        out[get_global_id(0)] += v * i;
}
"""


def race_widths(folder, rounds):
    def run_once():
        out = np.zeros(1 << 14, np.uint32)
        harness.run_kernel(built, out, np.int32(rounds), name="k")
        ids = np.arange(len(out), dtype=np.uint64)
        assert (out == np.where(ids % 61, 0, ids * (rounds * (rounds - 1) // 2 % 2**32)).astype(np.uint32)).all()
        return any(request["candidate"] and request["width"] == 1 for request in kernel_requests(folder))

    built = build(UNEVEN)
    programs.wait_until(run_once)
    for _ in range(3 if rounds > 10000 else 20):
        run_once()


@pytest.mark.parametrize("rounds", [1000, 100000], ids=["whole launches", "slices"])
def test_a_candidate_width_takes_turns_and_each_work_item_runs_once(tmp_path, rounds):
    with_proxy(functools.partial(race_widths, rounds=rounds), tmp_path)
    hot, *candidates = [request for request in kernel_requests(tmp_path) if request["hot"] or request["candidate"]]
    assert hot["width"] == 0
    assert (1, hot["pinned"]) in [(candidate["width"], candidate["pinned"]) for candidate in candidates[:2]]


@pytest.mark.parametrize(
    ("times", "winner"),
    [
        ((100, 50), 1),
        ((100, 200), 0),
        ((100, 100), 0),
        ((100, 90, 500), 1),
        ((100, 200, 150, 80), 3),
        ((200, 100, 80, 90, 60), 4),
        ((200, 100, 120, 70, 75), 3),
    ],
)
def test_the_fastest_code_wins_its_trials_and_a_later_process_runs_no_other(times, winner):
    output = harness.run_program("autotuning", *(10000 * time for time in times)).stdout
    (found, *launches), (recalled, *later_launches) = (list(map(int, line.split())) for line in output.splitlines())
    assert found == recalled == winner
    assert all(3 <= count <= 50 for time, count in zip(times, launches, strict=True) if time > times[0])
    assert sum(later_launches) == later_launches[winner]
