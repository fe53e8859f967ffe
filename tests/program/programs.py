"""What the tests of programs share."""

import contextlib
import os
import re
import struct
import time
from pathlib import Path

import numpy as np
import proxy_compiler
import pytest

import harness

cl = harness.opencl()
status = cl.status_code
BUILD_SUCCESS, BUILD_NONE, BUILD_ERROR, BUILD_IN_PROGRESS = 0, -1, -2, -3
VALUE = "kernel void k(global int *o) { o[get_global_id(0)] = %s; }"


def program(source):
    """Without PyOpenCL's wrapper, which adds options, retries and warnings."""
    return cl._cl._Program(harness.context(), source)


def build(source, options=""):
    built = program(source)
    built._build(options.encode())
    return built


def from_binary(binary):
    return cl._cl._Program(harness.context(), [harness.device()], [bytes(binary)])


def binary_of(built):
    return bytes(built.get_info(cl.program_info.BINARIES)[0])


def build_info(built, name):
    return built.get_build_info(harness.device(), getattr(cl.program_build_info, name))


def result(built, name="k"):
    out = np.zeros(64, np.int32)
    harness.run_kernel(built, out, name=name)
    assert (out == out[0]).all()
    return int(out[0])


def evaluate(expression, options="", prefix=""):
    return result(build(prefix + VALUE % expression, options))


def failed_log(source, options="", code=status.BUILD_PROGRAM_FAILURE):
    failing = program(source)
    with fails_with(code):
        failing._build(options.encode())
    assert build_info(failing, "STATUS") == BUILD_ERROR
    return build_info(failing, "LOG")


@contextlib.contextmanager
def fails_with(code):
    with pytest.raises(cl.Error) as caught:
        yield
    assert caught.value.code == code


def with_proxy(function, folder, *arguments, **settings):
    """Call `function(folder, *arguments)` in a fresh process whose compiler is the proxy."""
    env = proxy_compiler.environment(folder, harness.built("weftcl-compiler"))
    return harness.call_fresh(function, folder, *arguments, env=env | settings)


def process_status(process):
    """Empty if there is no such process."""
    try:
        return Path(f"/proc/{process}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def is_running(process):
    """A zombie's other threads may not have ended yet."""
    text = process_status(process)
    return bool(text) and not ("State:\tZ" in text and "Threads:\t1\n" in text)


# Compilers are no children of their host. They are known by the environment that it had at its first OpenCL call.
OWNER = os.environ["COMPILERS_OWNER"] = str(os.getpid())


def parent_of(process):
    found = re.search(r"^PPid:\t(\d+)", process_status(process), re.MULTILINE)
    return int(found[1]) if found else 0


def is_our_compiler(process):
    if not process_status(parent_of(process)).startswith("Name:\tweftcl-keeper\n"):
        return False
    try:
        return f"COMPILERS_OWNER={OWNER}".encode() in Path(f"/proc/{parent_of(process)}/environ").read_bytes().split(
            b"\0"
        )
    except OSError:
        return False


def compilers():
    """The running compilers of this process, and of its forks."""
    processes = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return [p for p in processes if is_our_compiler(p) and is_running(p)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def ahead_of_time_image(bitcode):
    names = b"\0.names\0.ocl.ir\0"
    section = struct.Struct("<IIQQQQIIQQ")
    start = 64 + 3 * section.size
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 0xFF04, 0, 1, 0, 0, 64, 0, 64, 0, 0, 64, 3, 1)
    sections = [(0, 0, 0, 0), (1, 3, start, len(names)), (8, 1, start + len(names), len(bitcode))]
    table = b"".join(section.pack(name, kind, 0, 0, at, size, 0, 0, 1, 0) for name, kind, at, size in sections)
    return header + table + names + bitcode


def from_clang(source, *flags):
    """An unbuilt program from another compiler's bitcode."""
    command = "clang", "--no-default-config", "-target", "spir64", "-emit-llvm", *flags, "-c", "-xcl", "-", "-o", "-"
    return from_binary(ahead_of_time_image(harness.run(*command, input=source.encode(), text=False).stdout))
