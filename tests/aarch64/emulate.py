"""Cross-builds the library for AArch64 into build-aarch64/, and runs tests on it under qemu.

Its kernels come from a compiler that runs natively. QEMU_CPU names the CPU; the default is neoverse-n1.
"""

import argparse
import os
import subprocess
import sys

from aarch64 import cross

BUILD = cross.ROOT / "build-aarch64"
COMPILER = "tests/aarch64/weftcl-compiler-aarch64"
PYTHON_PACKAGES = ("pyopencl==2026.1.*", "numpy==2.*", "pytest==9.*", "siphash24")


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
        "PYTHONPATH": str(cross.ROOT / "tests"),
    }
    environment = os.environ | cross.emulation() | selection | (variables or {})
    return subprocess.run([cross.QEMU, *command], env=environment, check=False, **options)


def python():
    return cross.install_python(*PYTHON_PACKAGES)


def check(_):
    raise NotImplementedError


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
