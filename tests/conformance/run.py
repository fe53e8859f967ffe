"""Run an already built Khronos OpenCL conformance suite on weftcl, and print a table of the results.

Each test runs in its own process and leaves a log and a verdict in the results folder. A test with a verdict is not
run again, so an interrupted run resumes, and several runs may share a folder at the same time. A verdict names the
build that it came from.
"""

import argparse
import fcntl
import fnmatch
import hashlib
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The suites that try the largest objects would otherwise fill the machine's memory.
SMALL_DEVICE = {"CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE": "512MB", "CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE": "128MB"}
TINY_DEVICE = {"CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE": "64MB", "CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE": "32MB"}
# The tests of async copies allocate 555 times the local memory, whatever the largest buffer is. With buffers of 128 MB,
# the random sizes of bufferreadwriterect lead it to a copy that overlaps, which it fails to notice.
BASIC_DEVICE = {
    "CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE": "1024MB",
    "CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE": "256MB",
    "CL_CONFIG_CPU_FORCE_LOCAL_MEM_SIZE": "32KB",
}

UNKNOWN_BUILD = "unknown"
IMAGE_STREAMS = "kernel_read_write/test_image_streams"


@dataclass(frozen=True)
class Suite:
    name: str
    program: str
    arguments: str = ""
    tests: str = "*"  # patterns, separated by spaces
    environment: Mapping[str, str] = field(default_factory=dict)
    is_whole: bool = False  # its program cannot run a part, so it counts as one test


def plain(*folders: str) -> list[Suite]:
    return [Suite(folder, f"{folder}/test_{folder.lower()}") for folder in folders]


def images(name: str, program: str, arguments: str = "") -> Suite:
    return Suite(f"images_{name}", f"images/{program}", arguments, environment=TINY_DEVICE)


def image_sizes(
    name: str, program: str, arguments: str = "", pitch_formats: str = "", max_formats: str = ""
) -> list[Suite]:
    modes = {"": "", "_pitch": f"use_pitches {pitch_formats}", "_max": f"max_images {max_formats}"}
    return [images(name + suffix, program, f"{mode} {arguments}") for suffix, mode in modes.items()]


def extension(name: str) -> Suite:
    return Suite(name, f"extensions/{name}/test_{name}")


# The quick list of the suite, with conversions added and without the features that weftcl does not offer.
SUITES = [
    *plain("computeinfo", "api", "compiler", "commonfns", "geometrics", "relationals", "vectors", "atomics"),
    *plain("profiling", "events", "printf", "device_partition", "buffers", "mem_host_flags", "select", "contractions"),
    *plain("device_execution", "generic_address_space", "pipes", "SVM"),
    *plain("workgroups", "device_timer", "spirv_new", "subgroups"),
    Suite("c11_atomics", "c11_atomics/test_c11_atomics", "-internalIterations 200"),
    # It runs every test if it is given any name, and none if not.
    Suite("non_uniform_work_group", "non_uniform_work_group/test_non_uniform_work_group", "all", is_whole=True),
    Suite("basic", "basic/test_basic", environment=BASIC_DEVICE),
    Suite("multiple_device_context", "multiple_device_context/test_multiples"),
    Suite("thread_dimensions", "thread_dimensions/test_thread_dimensions", tests="quick*", environment=SMALL_DEVICE),
    Suite("allocations_single", "allocations/test_allocations", "single", environment=SMALL_DEVICE),
    Suite("allocations_multiple", "allocations/test_allocations", "multiple", environment=SMALL_DEVICE),
    images("info", "clGetInfo/test_cl_get_info"),
    images("methods", "kernel_image_methods/test_kernel_image_methods"),
    images("copy", "clCopyImage/test_cl_copy_images"),
    images("copy_max", "clCopyImage/test_cl_copy_images", "max_images"),
    *image_sizes("read_write", "clReadWriteImage/test_cl_read_write_images"),
    *image_sizes("fill", "clFillImage/test_cl_fill_images"),
    *image_sizes("samplerless", "samplerlessReads/test_samplerless_reads"),
    *image_sizes("nearest", IMAGE_STREAMS, "CL_FILTER_NEAREST", max_formats="CL_RGBA CL_UNORM_INT8"),
    *image_sizes(
        "linear",
        IMAGE_STREAMS,
        "CL_FILTER_LINEAR",
        pitch_formats="CL_RGBA CL_UNORM_INT8",
        max_formats="CL_RGBA CL_FLOAT",
    ),
    Suite("integer_ops", "integer_ops/test_integer_ops", tests="integer_* quick_* extended_bit_ops_*"),
    Suite("math", "math_brute_force/test_bruteforce", "-[1024]"),
    Suite("half", "half/test_half", "-[4096]"),
    Suite("conversions", "conversions/test_conversions", "-[4096]", is_whole=True),
    extension("cl_ext_buffer_device_address"),
    extension("cl_ext_cxx_for_opencl"),
    extension("cl_khr_kernel_clock"),
    extension("cl_khr_command_buffer"),
    Suite(
        "cl_khr_command_buffer_mutable_dispatch",
        "extensions/cl_khr_command_buffer/cl_khr_command_buffer_mutable_dispatch/test_cl_khr_mutable_dispatch",
    ),
]


@dataclass(frozen=True)
class Test:
    suite: Suite
    name: str
    program: Path
    results: Path

    def file(self, suffix: str) -> Path:
        return self.results / self.suite.name / f"{self.name}.{suffix}"

    def record(self) -> list[str]:
        path = self.file("verdict")
        return path.read_text().split() if path.exists() else []

    def verdict(self) -> str | None:
        """One of pass, fail and skip, or None if the test has not run."""
        return next(iter(self.record()), None)

    def build(self) -> str:
        return next(iter(self.record()[1:]), UNKNOWN_BUILD)


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def list_tests(suite: Suite, folder: Path, results: Path) -> list[Test]:
    program = folder / suite.program
    if not program.is_file():
        print(f"{suite.name}: {program} has not been built", file=sys.stderr)
        return []
    if suite.is_whole:
        return [Test(suite, suite.name, program, results)]
    lines = subprocess.run([program, "--list"], capture_output=True, text=True, check=True).stdout.splitlines()
    names = [line.strip() for line in lines if line.startswith("\t")]
    return [Test(suite, name, program, results) for name in names if matches(name, suite.tests.split())]


def require_weftcl() -> None:
    import pyopencl

    try:
        names = [platform.name for platform in pyopencl.get_platforms()]
    except pyopencl.Error:
        names = []
    if len(names) != 1 or "weftcl" not in names[0]:
        sys.exit(f"OCL_ICD_VENDORS={os.environ['OCL_ICD_VENDORS']} must give weftcl alone, but gives {names}")


def build_files() -> list[Path]:
    """The library that the ICD loader has brought into this process, and the compiler that goes with it."""
    mapped = [line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
    library = next(Path(path) for path in mapped if Path(path).name.startswith("libweftcl.so"))
    return [library, Path(os.environ.get("WEFTCL_COMPILER") or library.parent / "weftcl" / "weftcl-compiler")]


class Build:
    """The runtime under test. Somebody may rebuild it while the suite runs."""

    def __init__(self) -> None:
        require_weftcl()
        self.files = build_files()
        self.digests: dict[tuple[int, ...], str] = {}

    def digest(self) -> str:
        times = tuple(path.stat().st_ctime_ns for path in self.files)
        if times not in self.digests:
            self.digests[times] = hashlib.sha256(b"".join(path.read_bytes() for path in self.files)).hexdigest()[:12]
        return self.digests[times]


def execute(test: Test, timeout: float) -> str:
    report = test.file("json")
    report.unlink(missing_ok=True)
    selection = [] if test.suite.is_whole else [test.name]
    command = [str(test.program), "--wimpy", *selection, *test.suite.arguments.split()]
    environment = {**test.suite.environment, **os.environ, "CL_CONFORMANCE_RESULTS_FILENAME": str(report)}
    with test.file("log").open("w") as log:
        print(*command, file=log, flush=True)
        try:
            status = subprocess.call(
                command, cwd=test.program.parent, env=environment, stdout=log, stderr=log, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            print(f"\nstopped after {timeout:g} s", file=log)
            return "fail"
        print(f"\nexit status {status}", file=log)
    if status != 0 or not report.exists():
        return "fail"
    verdicts = json.loads(report.read_text())["results"]
    if test.suite.is_whole:
        return "pass" if set(verdicts.values()) == {"pass"} else "fail"
    return verdicts.get(test.name, "fail")


def run_unless_taken(test: Test, is_wanted: Callable[[Test], bool], build: Build, timeout: float) -> str | None:
    """The new verdict, or None if another run has the test or has just settled it."""
    test.file("lock").parent.mkdir(parents=True, exist_ok=True)
    with test.file("lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        if not is_wanted(test):
            return None
        digest = build.digest()
        verdict = execute(test, timeout)
        test.file("new").write_text(f"{verdict} {digest if digest == build.digest() else UNKNOWN_BUILD}")
        test.file("new").replace(test.file("verdict"))
        return verdict


def run_tests(tests: list[Test], options: argparse.Namespace) -> None:
    build = Build()
    wanted = {None, "pass", "fail", "skip"} if options.again else {None, "fail"} if options.failed else {None}

    def is_wanted(test: Test) -> bool:
        return test.verdict() in wanted or (options.stale and test.build() != build.digest())

    pending = [test for test in tests if is_wanted(test)]
    for number, test in enumerate(pending, 1):
        print(f"[{number}/{len(pending)}] {test.suite.name}/{test.name}", end=" ", file=sys.stderr, flush=True)
        start = time.monotonic()
        verdict = run_unless_taken(test, is_wanted, build, options.timeout) or "left to another run"
        print(f"{verdict} ({time.monotonic() - start:.1f} s)", file=sys.stderr)


def print_table(suites: dict[str, list[Test]]) -> None:
    counts = {name: Counter(test.verdict() for test in tests) for name, tests in suites.items() if tests}
    counts["**Total**"] = sum(counts.values(), Counter())
    print("| Suite | Passed | Failed | Skipped | Not run |\n|---|--:|--:|--:|--:|")
    for name, count in counts.items():
        print(f"| {name} | {count['pass']} | {count['fail']} | {count['skip']} | {count[None]} |")
    builds = Counter(test.build() for tests in suites.values() for test in tests if test.verdict())
    if len(builds) > 1 or UNKNOWN_BUILD in builds:
        shares = ", ".join(f"{count} from {build}" for build, count in builds.most_common())
        print(f"\nThe table mixes builds: {shares}. `--stale` brings it to one.")
    elif builds:
        print(f"\nAll verdicts come from build {next(iter(builds))}.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="the build folder of KhronosGroup/OpenCL-CTS")
    parser.add_argument("patterns", nargs="*", metavar="SUITE[/TEST]", help="what to run; * matches any text")
    parser.add_argument("--results", type=Path, default=ROOT / "build" / "conformance", help="default: %(default)s")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for one test; default: %(default)s")
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--failed", action="store_true", help="also run the tests that failed before")
    again.add_argument("--stale", action="store_true", help="also run the tests whose verdict is from another build")
    again.add_argument("--again", action="store_true", help="also run all tests that ran before")
    again.add_argument("--table", action="store_true", help="run nothing")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_options()
    os.environ["OCL_ICD_VENDORS"] = os.path.abspath(os.environ.get("OCL_ICD_VENDORS", ROOT / "build" / "vendors"))
    folder = options.folder.resolve()
    if (folder / "test_conformance").is_dir():
        folder /= "test_conformance"

    patterns = [pattern if "/" in pattern else f"{pattern}/*" for pattern in options.patterns or ["*"]]
    suites = {
        suite.name: list_tests(suite, folder, options.results.resolve())
        for suite in sorted(SUITES, key=lambda suite: suite.name.lower())
        if matches(suite.name, [pattern.split("/")[0] for pattern in patterns])
    }
    tests = [test for name in suites for test in suites[name] if matches(f"{name}/{test.name}", patterns)]
    if not tests:
        sys.exit(f"no test in {folder} matches; the suites are {', '.join(suite.name for suite in SUITES)}")

    if not options.table:
        run_tests(tests, options)
    print_table(suites)
    failures = [test for test in tests if test.verdict() == "fail"]
    for test in failures:
        print(f"failed: {test.file('log')}", file=sys.stderr)
    return 1 if failures or not all(suites.values()) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("\ninterrupted; run the same command to resume")
