"""What is compiled while no launch waits for it, and what a later process makes of it."""

import json
from pathlib import Path

import numpy as np
import programs
import pytest
from programs import build, cl, with_proxy
from proxy_compiler import requests, set_fault
from test_variants import SPIN, kernel_requests, spin

import harness


@pytest.mark.parametrize(
    ("cores", "used", "least", "most"),
    [(2, 0, 0.85, 1), (2, 1, 0.85, 1), (8, 6.5, 0.85, 1), (1, 1, 0.09, 0.11), (2, 2, 0.19, 0.21), (2, 1.5, 0.3, 0.45)],
)
def test_a_compile_gets_an_idle_core_or_else_a_tenth_of_the_machine(cores, used, least, most):
    share, spare_share, mispriced_ms, stretch_ms = map(
        float, harness.run_program("allowance", cores, used).stdout.split()
    )
    assert least <= share <= most
    assert mispriced_ms <= 100
    assert used < cores or stretch_ms <= 200
    assert spare_share >= least if cores - used >= 1 else spare_share == 0


@pytest.mark.parametrize(("period", "rest", "is_likely"), [(5, 10, True), (5, 500, False), (1000, 900, True)])
def test_a_kernel_counts_as_in_use_until_it_has_rested_longer_than_it_used_to(period, rest, is_likely):
    chance = float(harness.run_program("activity", period, rest).stdout)
    assert chance > 0.9 if is_likely else chance < 0.1


@pytest.mark.parametrize("build_ms", [0, 100, 1000])
def test_no_compile_begins_in_a_gap_between_two_phases(build_ms):
    in_use_ms, at_rest_ms = map(int, harness.run_program("phases", build_ms).stdout.split())
    assert 0 < in_use_ms - build_ms <= 50
    assert 250 < at_rest_ms - build_ms <= 300


def launch_in_many_sizes(built):
    for size in (64, 128, 32, 96, 256):
        out = np.zeros(size, np.int32)
        harness.run_kernel(built, out, local=size, name="k")
        assert (out == size).all()


def create_then_launch(folder):
    built = build(programs.VALUE % "get_local_size(0)" + "kernel void a() {} kernel void b() {}")
    kernel = cl.Kernel(built, "k")
    programs.wait_until(lambda: kernel_requests(folder))
    launch_in_many_sizes(built)
    del kernel


def test_a_kernel_that_is_created_gets_code_for_every_size_before_its_launch(tmp_path):
    with_proxy(create_then_launch, tmp_path)
    assert [request["local"] for request in kernel_requests(tmp_path)] == [[0, 0, 0]]


def run_beside_an_unused_kernel(folder):
    unused, built = build("kernel void a() {} kernel void b() {} kernel void c() {}"), build(SPIN)
    spin(built, 1000, 5)
    set_fault(folder, "spin when general")
    (folder / "general began").unlink(missing_ok=True)
    kernel = cl.Kernel(unused, "a")
    programs.wait_until((folder / "general began").exists)
    while not any(request["hot"] for request in kernel_requests(folder)):
        spin(built, 1000, 5)
    set_fault(folder, "")
    cl.enqueue_nd_range_kernel(harness.queue(), kernel, (1,), None).wait()
    assert harness.build_log(unused) == ""


def test_a_kernel_that_was_never_launched_makes_way_for_a_hot_one(tmp_path):
    with_proxy(run_beside_an_unused_kernel, tmp_path, WEFTCL_THREADS=1)


PRODUCT = """
kernel void product(global int *out, global const int *in) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int k = 0; k < 512; k++) sum += in[y * 512 + k] * in[k * 512 + x];
    out[y * 512 + x] = sum;
}"""


def launch_beside_its_general_compile(folder):
    set_fault(folder, "spin when general")
    built = build(PRODUCT)
    programs.wait_until((folder / "general began").exists)
    matrix = np.arange(512 * 512, dtype=np.int32).reshape(512, 512) % 7
    out = np.zeros_like(matrix)
    harness.run_kernel(built, out, matrix, size=matrix.shape, name="product")
    assert (out == matrix @ matrix).all()
    assert harness.build_log(built) == ""


def test_a_launch_that_wants_tiles_does_not_wait_for_code_without_them(tmp_path):
    with_proxy(launch_beside_its_general_compile, tmp_path)


def save_binary(_folder, source):
    return programs.binary_of(build(source))


def run_binary(_folder, binary):
    built = programs.from_binary(binary)
    built._build(b"")
    launch_in_many_sizes(built)


def test_a_binary_saved_before_any_launch_runs_without_a_compiler(tmp_path):
    binary = with_proxy(save_binary, tmp_path, programs.VALUE % "get_local_size(0)", WEFTCL_CACHE=0)
    with_proxy(run_binary, tmp_path, binary, WEFTCL_CACHE=0)
    assert [request["kind"] for request in requests(tmp_path)] == ["source", "kernel"]


def test_the_binary_of_a_large_program_waits_for_no_machine_code(tmp_path):
    with_proxy(save_binary, tmp_path, "".join(f"kernel void k{n}(global int *o) {{ *o = {n}; }}" for n in range(200)))
    assert not kernel_requests(tmp_path)


def notes(folder):
    """An entry with a suffix is still being written, and may be gone at any time."""
    return sum(path.stat().st_size < 500 for path in (folder / "cache").iterdir() if not path.suffix)


def spin_until_noted(folder, count):
    built = build(SPIN)
    programs.wait_until(lambda: spin(built, 1000, 5) or notes(folder) >= count)
    return built


def spin_a_few_times(_folder, count):
    built = build(SPIN)
    for _ in range(count):
        spin(built, 1000, 5)


def spin_through_trial(folder):
    """One note says that the hot compile has begun, and the second how the trial ended."""
    spin_until_noted(folder, 2)


def spans(trace, category):
    return [span for span in json.loads(trace.read_text())["traceEvents"] if span.get("cat") == category]


def test_a_later_process_runs_the_winner_of_a_trial_from_its_first_launch(tmp_path):
    first, later = tmp_path / "first.json", tmp_path / "later.json"
    with_proxy(spin_through_trial, tmp_path, WEFTCL_TRACE=first)
    assert {"variant": "hot"} in [span["args"] for span in spans(first, "background")]
    ran = [span["args"] for span in spans(first, "kernel")]
    assert all(each["width"] > 1 for each in ran)
    after_compile = [each["variant"] for each in ran][[each["variant"] for each in ran].index("hot") :]
    assert len(set(after_compile)) > 1, "the hot variant takes turns with the baseline"

    with_proxy(spin_a_few_times, tmp_path, 4, WEFTCL_TRACE=later)
    assert not spans(later, "build")[1:]
    assert len({span["args"]["variant"] for span in spans(later, "kernel")}) == 1


def outlive_no_compile(folder):
    set_fault(folder, "spin when hot")
    built = spin_until_noted(folder, 1)
    for _ in range(200):
        spin(built, 1000, 5)


def spin_and_find_compiles(_folder):
    built = build(SPIN)
    for _ in range(20):
        spin(built, 1000, 5)
    return [path for path in Path("/proc/self/task").glob("*/comm") if path.read_text() == "weftcl-compile\n"]


def test_a_compile_that_a_process_did_not_outlive_is_not_begun_by_a_shorter_one(tmp_path):
    with_proxy(outlive_no_compile, tmp_path)
    assert not with_proxy(spin_and_find_compiles, tmp_path)


def self_test_then_launch(_folder):
    lookups = "".join(f"v = v * {2 * n + 3} + table[v % 61];" for n in range(150))
    built = build(f"""kernel void k(global uint *out, global const uint *table) {{
        uint v = get_local_id(0); {lookups} out[get_global_id(0)] = v; }}""")
    programs.binary_of(built)
    for size, local in ((1, 1), (1024, 64)):
        harness.run_kernel(built, np.zeros(size, np.uint32), np.arange(61, dtype=np.uint32), local=local)


def test_code_for_a_lone_work_item_does_not_displace_the_code_for_vectors(tmp_path):
    trace = tmp_path / "trace.json"
    with_proxy(self_test_then_launch, tmp_path, WEFTCL_TRACE=trace, WEFTCL_CACHE=0)
    lone, wide = (span["args"] for span in spans(trace, "kernel"))
    assert lone == {"variant": "fitted", "width": 1}
    assert wide["variant"] == "general"
    assert wide["width"] > 1
