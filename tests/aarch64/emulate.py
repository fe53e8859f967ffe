"""Cross-builds the library for AArch64 into build-aarch64/, and runs tests on it under qemu.

Its kernels come from a compiler that runs natively. QEMU_CPU names the CPU; the default is neoverse-n1.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from aarch64 import cross

BUILD = cross.ROOT / "build-aarch64"
COMPILER = "tests/aarch64/weftcl-compiler-aarch64"
SITE = cross.FOLDER / "test-packages"
PYTHON_PACKAGES = ("pyopencl==2026.1.*", "numpy==2.*", "pytest==9.*", "siphash24")
OLD_WITH_LARGE_PAGES = {"QEMU_CPU": "cortex-a72", "QEMU_PAGESIZE": "65536", "WEFTCL_CACHE": "0"}
NATIVE_TESTS = ["tests/aarch64/instructions.py", "tests/aarch64/same_loops.py"]
# What is most particular to the instruction set, and quick.
EMULATED_TESTS = [
    "tests/semantics/test_signalling_nans.py",
    "tests/runtime/test_host_modes.py::test_fill_image_rounds_to_nearest",
    *("tests/runtime/test_host_process.py::test_host", "-k", "keeps_float_mode or not test_host["),
    "tests/frontend/test_lowering.py::test_layout_of_structs_and_vectors",
    "tests/frontend/test_lowering.py::test_kernels_share_program_scope_variables",
    "tests/program/test_binaries.py::test_a_binary_of_the_first_release_still_runs",
    "tests/math/test_math_functions.py::test_native_functions_keep_their_documented_bounds",
    "tests/math/test_math_conversions.py::test_conversions[float]",
]


def build():
    subprocess.run(["ninja", "-C", cross.ROOT / "build", "all", COMPILER], check=True)
    cross.prepare(with_llvm=False)
    if not (BUILD / "build.ninja").is_file():
        options = [f"--cross-file={cross.CROSS_FILE}", "-Dcompiler=false", "-Doptimization=1"]
        subprocess.run(["meson", "setup", *options, BUILD, cross.ROOT], check=True)
    subprocess.run(["ninja", "-C", BUILD], check=True)


def emulate(*command, variables=None, **options):
    selection = {
        "OCL_ICD_VENDORS": str(BUILD / "vendors"),
        "WEFTCL_TEST_BUILD": str(BUILD),
        "WEFTCL_COMPILER": str(cross.ROOT / "build" / COMPILER),
        "PYTHONPATH": f"{cross.ROOT}/tests:{SITE}",
    }
    environment = os.environ | cross.emulation() | selection | (variables or {})
    return subprocess.run([cross.QEMU, *command], env=environment, check=False, **options)


def python():
    """With the tests' packages in a folder of their own, so that the gate gets a clean Python."""
    mark = SITE / "installed"
    if not mark.is_file() or mark.read_text() != str(PYTHON_PACKAGES):
        cross.pip_install(SITE, *PYTHON_PACKAGES)
        mark.write_text(str(PYTHON_PACKAGES))
    return cross.install_python()


def count(title, result):
    """The passes and failures in a step's closing line. A step that fails without saying so has one failure."""
    closing = re.findall(r"^(\d+) passed, (\d+) failed", result.stdout, re.MULTILINE)
    passed, failed = map(int, closing[-1]) if closing else (0, 0)
    failed = max(failed, 1) if result.returncode or not passed else failed
    print(f"{result.stdout if failed else ''}{title}: {passed} passed, {failed} failed", flush=True)
    return passed, failed


def check(_):
    """The short run of CI."""
    captured = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "cwd": cross.ROOT}
    pytest, smoke = ["-m", "pytest", "--no-skips"], [BUILD / "src/tool/weftcl", "smoke", "--hot"]
    steps = {
        "instructions and reports": lambda: subprocess.run([sys.executable, *pytest, *NATIVE_TESTS], **captured),
        "smoke on Neoverse N1": lambda: emulate(*smoke, **captured),
        "smoke on Cortex-A72 with pages of 64 KiB": lambda: emulate(*smoke, variables=OLD_WITH_LARGE_PAGES, **captured),
        "a sample of the tests": lambda: emulate(python(), *pytest, *EMULATED_TESTS, **captured),
        "generated kernels": lambda: emulate(python(), "-m", "differential.fuzz", "--seeds=15:35", **captured),
    }
    python()
    with ThreadPoolExecutor(2) as pool:
        counts = list(pool.map(lambda title: count(title, steps[title]()), steps))
    passed, failed = map(sum, zip(*counts, strict=True))
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


COMMANDS = {
    "build": lambda _: 0,
    "check": check,
    "test": lambda words: emulate(python(), "-m", "pytest", *words, cwd=cross.ROOT).returncode,
    "fuzz": lambda words: emulate(python(), "-m", "differential.fuzz", *words).returncode,
    "conformance": lambda words: (
        emulate(python(), cross.ROOT / "tests/conformance/run.py", f"--results={BUILD}/conformance", *words).returncode
    ),
    "exec": lambda words: emulate(*words).returncode,
}


def main():
    parser = argparse.ArgumentParser(prog="./dev aarch64", description=__doc__)
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    try:
        build()
        return COMMANDS[given.command](given.arguments)
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"dev aarch64: {error}")


if __name__ == "__main__":
    sys.exit(main())
