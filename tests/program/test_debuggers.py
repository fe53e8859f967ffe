"""gdb and perf see kernels."""

import os
import shutil
from pathlib import Path

import pytest
from programs import VALUE, build, result

import harness


def read_perf_map():
    built = build((VALUE % 1).replace(" k(", " busy("))
    result(built, "busy")
    path = Path(f"/tmp/perf-{os.getpid()}.map")
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return lines, Path("/proc/self/maps").read_text().splitlines()


def test_the_perf_map_names_executable_memory_that_is_not_writable():
    lines, mappings = harness.call_fresh(read_perf_map, env={"WEFTCL_PERF": 1})
    (start,) = (int(line.split()[0], 16) for line in lines if line.endswith(".busy"))
    ranges = {tuple(int(end, 16) for end in line.split()[0].split("-")): line.split()[1] for line in mappings}
    assert [access for (low, high), access in ranges.items() if low <= start < high] == ["r-xp"]


def test_there_is_no_perf_map_unless_it_is_asked_for():
    assert harness.call_fresh(read_perf_map, env={"WEFTCL_PERF": None, "PERF_BUILDID_DIR": None})[0] == []


def debug(*commands, options):
    script = [word for command in ("set breakpoint pending on", *commands) for word in ("-ex", command)]
    source = Path(__file__).with_name("debuggee.cl")
    program = harness.built("debuggee")
    command = ("gdb", "-nx", "-batch", *script, "--args", program, source.read_text(), options)
    return harness.run(*command, env={"WEFTCL_THREADS": 1}).stdout


def printed(output):
    """gdb also tells of threads that come and go."""
    return [line for line in output.splitlines() if line.startswith("$")]


needs_gdb = pytest.mark.skipif(not shutil.which("gdb") or harness.SANITIZED, reason="needs gdb, without ASan")


@needs_gdb
def test_gdb_stops_in_a_kernel_by_name():
    frame = debug("break weft_kernel.scale", "run", "backtrace 1", options="").partition("#0")[2].splitlines()[0]
    assert "scale" in frame


@needs_gdb
def test_gdb_stops_at_a_source_line_and_prints_variables():
    commands = ("break debuggee.cl:10 if i == 3", "run", "print product", "print factor", "print values[i]")
    output = debug(*commands, options="-g -cl-opt-disable -s debuggee.cl")
    assert "debuggee.cl:10" in output
    assert printed(output) == ["$1 = 21", "$2 = 7", "$3 = 3"]


@needs_gdb
def test_gdb_prints_private_and_local_variables_after_a_barrier():
    commands = ("break debuggee.cl:10 if i == 3", "run", "print product", "print products[7]")
    output = debug(*commands, options="-g -cl-opt-disable -s debuggee.cl -DSHARED")
    assert printed(output) == ["$1 = 21", "$2 = 49"]
