"""Living inside someone else's process."""

import os
import re
import sys

import pytest

from harness import ROOT, SANITIZED, built, device, run, run_program

pytestmark = pytest.mark.usefixtures("no_background_compiles")

CPUS = sorted(os.sched_getaffinity(0))
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


# With more threads than oneTBB allows, they are all the library's own.
@pytest.mark.parametrize("threads", [2, len(CPUS) + 1])
@pytest.mark.parametrize(
    "case",
    [
        "goes_idle",
        "forks",
        "exits_while_busy",
        "keeps_signals",
        "keeps_float_mode",
        "keeps_descriptors_and_locale",
        "many_threads",
        "uses_two_threads",
        "uses_two_threads_unawaited",
    ],
)
def test_host(case, threads):
    result = run_program("host-process", case, env={"WEFTCL_THREADS": threads})
    assert (result.stdout, result.stderr) == ("passed\n", "")


@needs_two_cpus
def test_threads_and_tbb_start_only_when_needed():
    result = run_program("host-process", "starts_lazily", env={"WEFTCL_THREADS": 2, "WEFTCL_LOG": 1})
    assert result.stdout == "passed\n"
    assert "threads of our own" not in result.stderr


def test_a_compiler_starts_whatever_the_host_has_done_to_its_environment():
    result = run_program("host-process", "changes_its_environment", env={"WEFTCL_CACHE": 0})
    assert (result.stdout, result.stderr) == ("passed\n", "")


def units_and_pinned_threads(**options):
    return tuple(map(int, run_program("host-process", "reports_affinity", **options).stdout.split()[:2]))


def test_compute_units_follow_the_affinity_mask():
    units, _ = units_and_pinned_threads(preexec_fn=lambda: os.sched_setaffinity(0, CPUS[-1:]))
    assert units == 1


@needs_two_cpus
def test_workers_are_pinned_only_on_request():
    assert units_and_pinned_threads()[1] == 0
    assert units_and_pinned_threads(env={"DPCPP_CPU_CU_AFFINITY": "close", "DPCPP_CPU_PLACES": "threads"})[1] > 0


def test_dlclose_with_a_command_running():
    assert run_program("unloading", built("libweftcl")).stdout == "passed\n"


@pytest.mark.skipif(SANITIZED, reason="replaces malloc")
def test_every_failed_allocation_is_an_error_code():
    assert int(run_program("failing-allocations").stdout) >= 10


@pytest.mark.skipif(SANITIZED, reason="a sanitizer adds its own symbols and libraries")
def test_library_exports_and_needs_little():
    symbols = run("llvm-nm", "--dynamic", "--defined-only", "--just-symbol-name", built("libweftcl")).stdout.split()
    assert sorted(symbols) == ["clGetExtensionFunctionAddress", "clGetPlatformInfo", "clIcdGetPlatformIDsKHR"]
    needed = re.findall(r"NEEDED.*\[(?:lib)?(\w+)", run("llvm-readelf", "--dynamic", built("libweftcl")).stdout)
    assert set(needed) <= {"c", "m", "dl", "pthread", "z", "ld"}


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/\n", {"cpu.max": "max 100000", "memory.max": "max"}, "-1 -1"),
        ("0::/hidden/by/container\n", {"cpu.max": "150000 100000", "memory.max": "4096"}, "2 4096"),
        (
            "0::/a/b\n",
            {
                "a/cpu.max": "300000 100000",
                "a/b/cpu.max": "800000 100000",
                "a/memory.max": "900",
                "a/b/memory.max": "70",
            },
            "3 70",
        ),
        (
            "5:memory:/job\n4:cpu,cpuacct:/job\n3:cpuset:/\n",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "-1",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "cpu,cpuacct/job/cpu.cfs_quota_us": "20000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
                "memory/job/memory.limit_in_bytes": "8192",
            },
            "1 8192",
        ),
        (
            "4:cpuacct,cpu:/job\n2:hugetlb,memory:/\n",
            {
                "cpu,cpuacct/job/cpu.cfs_quota_us": "300000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "8192",
            },
            "3 8192",
        ),
        ("nonsense", {}, "-1 -1"),
    ],
)
def test_control_group_limits(tmp_path, membership, files, expected):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert run_program("cgroup-limits", tmp_path / "membership", tmp_path).stdout.strip() == expected


def cache_entries(folder):
    return {path: path.stat().st_ino for path in folder.rglob("*")}


@needs_two_cpus
@pytest.mark.skipif(SANITIZED, reason="the MPI library is not built for a sanitizer")
def test_mpi_ranks_keep_to_their_cores_and_share_a_cache(tmp_path):
    command = (
        "mpiexec",
        "-launcher",
        "fork",
        "-hosts",
        "127.0.0.1",
        "-n",
        2,
        sys.executable,
        ROOT / "examples" / "mpi_pi.py",
    )
    env = {
        "WEFTCL_CACHE_DIR": tmp_path / "cache",
        "UCX_TLS": "self,sm",
        "FI_PROVIDER": "shm",
        "WEFTCL_SPECIALIZE": "never",
    }
    output = run(*command, env=env).stdout
    assert "pi = 3.14159265" in output
    ranks = re.findall(r"(\d+) compute units on CPUs (.*)", output)
    first, second = (set(cpus.split(",")) for _, cpus in ranks)
    assert not first & second
    assert all(int(units) <= min(len(cpus.split(",")), device().max_compute_units) for units, cpus in ranks)

    # A later process finds what the ranks compiled, and so writes nothing.
    entries = cache_entries(tmp_path)
    assert "pi = 3.14159265" in run(*command, env=env).stdout
    assert entries and cache_entries(tmp_path) == entries
