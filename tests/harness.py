"""What every test area shares: the build under test, kernels on NumPy arrays, and fresh processes."""

import functools
import json
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from platform import machine

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WEFTCL_TEST_BUILD", ROOT / "build")).resolve()
VENDORS = BUILD / "vendors"
# Under ./dev windows, the registered install that the tests run on.
WINDOWS_INSTALL = os.environ.get("WEFTCL_TEST_INSTALL")
TIMEOUT_SECONDS = 300
IS_AARCH64 = machine() == "aarch64"
# The target with the fewest features. Any CPU of this instruction set runs its code.
OLDEST_TARGET = "neon" if IS_AARCH64 else "sse4.2"
# How PyOpenCL warns of text in a build log. Naming its class would import PyOpenCL too early.
BUILD_LOG_WARNING = "(?s).*succeeded.* but (resulted in non-empty logs|said)"
# Under ./dev asan. Tests that cap the address space or look at the process's own memory cannot run then.
SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")


@functools.cache
def built(name):
    """The file that the Meson target `name` produces: "weftcl-compiler", "weftcl", "libweftcl", a test program."""
    if name == "libweftcl" and WINDOWS_INSTALL:
        return Path(WINDOWS_INSTALL, "weftcl.dll")
    for target in json.loads((BUILD / "meson-info" / "intro-targets.json").read_text()):
        path = Path(target["filename"][0])
        if path.name in (name, f"{name}.so", f"{name}.exe"):
            return path
    raise LookupError(f"{BUILD} has no target that makes {name}")


def run(*command, env=None, check=True, timeout=TIMEOUT_SECONDS, **options):
    """Run a command and capture its text. `env` is added to ours, and a value of None unsets a variable."""
    merged = {name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    options.setdefault("text", True)
    result = subprocess.run(
        [str(word) for word in command], env=merged, capture_output=True, timeout=timeout, check=False, **options
    )
    if check:
        assert result.returncode == 0, f"{command[0]} ended with {result.returncode}:\n{result.stdout}{result.stderr}"
    return result


def run_program(name, *arguments, **options):
    """Run a program of this build, such as a C test from tests/<area>/meson.build."""
    return run(built(name), *arguments, **options)


def run_python(code, *arguments, env=None, **options):
    """Run a snippet in a fresh interpreter, which can import this module and the test modules."""
    env = {"PYTHONPATH": os.pathsep.join(sys.path), **(env or {})}
    return run(sys.executable, "-c", code, *arguments, env=env, **options)


def call_fresh(function, *arguments, **options):
    """Call a module-level function in a fresh interpreter and return its value. Takes the options of run()."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "exchange")
        path.write_bytes(pickle.dumps((function, arguments)))
        run_python("import harness, sys; harness.answer_call(sys.argv[1])", path, **options)
        return pickle.loads(path.read_bytes())


def answer_call(name):
    warnings.filterwarnings("error", BUILD_LOG_WARNING)
    path = Path(name)
    function, arguments = pickle.loads(path.read_bytes())
    path.write_bytes(pickle.dumps(function(*arguments)))


def opencl():
    """Import PyOpenCL late: the ICD loader reads the environment once, and conftest.py must have set it."""
    import pyopencl

    return pyopencl


@functools.cache
def device():
    (platform,) = opencl().get_platforms()
    assert "weftcl" in platform.name, f"the tests must run on weftcl, not on {platform.name}"
    return platform.get_devices()[0]


@functools.cache
def context():
    return opencl().Context([device()])


@functools.cache
def queue():
    return opencl().CommandQueue(context())


@functools.lru_cache(maxsize=16)
def build(source, options=""):
    return opencl().Program(context(), source).build(options)


def build_log(program):
    return program.get_build_info(device(), opencl().program_build_info.LOG).strip()


def run_kernel(source, *arguments, size=None, local=None, offset=None, name=None, options=""):
    """Run a kernel from source text or a built program, and wait for it.

    NumPy arrays become buffers and are updated in place; other arguments go to PyOpenCL as they are.
    `size` is an integer or a tuple and defaults to the length of the first array.
    `name` is needed only if the program has several kernels.
    """
    cl = opencl()
    program = build(source, options) if isinstance(source, str) else source
    (kernel,) = [cl.Kernel(program, name)] if name else program.all_kernels()
    arrays = [value for value in arguments if isinstance(value, np.ndarray) and value.ndim]
    buffers = {id(array): cl.Buffer(context(), cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays}
    kernel.set_args(*(buffers.get(id(value), value) for value in arguments))
    size = len(arrays[0]) if size is None else size
    log = build_log(program)
    cl.enqueue_nd_range_kernel(queue(), kernel, as_range(size), as_range(local), as_range(offset)).wait()
    # Machine code is made at the launch, and only the log tells if that went wrong and a slower way was taken.
    assert build_log(program) == log, f"the launch wrote to the build log: {build_log(program)}"
    for array in arrays:
        if array.flags.writeable:
            cl.enqueue_copy(queue(), array, buffers[id(array)])


def as_range(value):
    return (int(value),) if isinstance(value, (int, np.integer)) else value
