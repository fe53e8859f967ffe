"""Cross-builds for Windows into build-windows/, packs the zip and the wheel, and tests the zip under Wine."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor

import cross
import relay
import wine
from wine import LIBRARY, ROOT, WORK, windows_path

sys.path.append(str(ROOT / "recipe"))
import windows_bundle
import windows_release

# The Khronos loader takes a driver's path in the ANSI code page, so this name has nothing beyond Latin-1.
INSTALL = WORK / "wéft cl"
DIST = WORK / "dist"

# The lists of each command run side by side, all but the last, whose tests change the registry.
RULES, TOOL, PACKAGING = (f"tests/windows/check_{name}.py" for name in ("rules", "tool", "packaging"))
TESTS = {
    "check": [
        [RULES],
        [
            *("tests/memory/test_pipes.py", "tests/memory/test_device_queue.py", "tests/program/test_kernel_printf.py"),
            *("tests/frontend/test_routines.py::test_what_builds_also_runs", "tests/runtime/test_queues.py"),
        ],
        [TOOL],
    ],
    "full": [
        [RULES, "tests/frontend/test_routines.py", "tests/check/test_races.py"],
        [
            "tests/runtime/test_queues.py",
            *(
                f"tests/program/test_{name}.py"
                for name in ("building", "extension_calls", "kernel_printf", "launching")
            ),
        ],
        ["tests/memory", "tests/fpga/test_fpga.py::test_designs[strict]"],
        ["tests/builtins"],
        [TOOL, PACKAGING],
    ],
}
# These need Linux's clang, clinfo or ocl-icd, or `long double`.
NOT_FOR_WINDOWS = "not (test_every_overload or test_clinfo or unlisted_extensions or 0x1p100L)"


def pack():
    """As bld.bat and windows_release.py do once Meson has built, but with no conda package in between."""
    cross.install(LIBRARY)
    windows_bundle.main(LIBRARY)
    package = WORK / "package"
    for folder in (package, DIST, INSTALL):
        shutil.rmtree(folder, ignore_errors=True)
    for name in ("bin/weftcl", "share/weftcl", "share/licenses/weftcl"):
        shutil.copytree(LIBRARY / name, package / name)
    for name in ("bin/weftcl.exe", "bin/weftcl.dll", "bin/weftcl-fpga.dll"):
        shutil.move(LIBRARY / name, package / name)
    windows_release.repack(package, DIST)
    shutil.unpack_archive(DIST / windows_release.ZIP, INSTALL)


def pytest(port, *words, cwd=ROOT, **variables):
    """Returns how many tests passed and failed."""
    variables |= {
        "WEFTCL_RELAY_PORT": str(port),
        "WEFTCL_TEST_BUILD": windows_path(cross.BUILD),
        "WEFTCL_TEST_INSTALL": windows_path(INSTALL),
        "WINEPATH": ";".join(map(windows_path, (INSTALL, wine.ENVIRONMENT))),
        "PYTHONPYCACHEPREFIX": windows_path(WORK / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONUTF8": "1",
    }
    with tempfile.TemporaryDirectory() as folder:
        options = ["-p", "no:cacheprovider", f"--basetemp={windows_path(folder)}"]
        status, output = wine.run(wine.PYTHON, "-m", "pytest", *options, *words, variables=variables, cwd=cwd)
    passed, failed = (int([0, *re.findall(rf"(\d+) {word}", output)][-1]) for word in ("passed", "failed"))
    return passed, max(failed, int(status != 0))


def pyopencl_suite(port, *words):
    """PyOpenCL's own tests, from its source distribution."""
    name = wine.PYOPENCL.replace("==", "-")
    if not (WORK / name).exists():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary=pyopencl"]
        subprocess.run([*download, "--dest", WORK, wine.PYOPENCL], check=True)
        with tarfile.open(WORK / f"{name}.tar.gz") as archive:
            wanted = [member for member in archive if member.name.startswith((f"{name}/test", f"{name}/pyproject"))]
            archive.extractall(WORK, wanted, filter="data")
    variables = {"PYOPENCL_TEST": "weftcl", "PYOPENCL_CTX": "weftcl", "PYOPENCL_NO_CACHE": "1"}
    variables["PYTHONPATH"] = windows_path(ROOT / "tests/clients")
    return pytest(port, "-p", "pyopencl_alias", "-q", "-rfE", *words, cwd=WORK / name / "test", **variables)


def run_tests(port, command, words):
    if command == "test":
        return [pytest(port, *words)]
    if command == "pyopencl":
        return [pyopencl_suite(port, *words)]
    *together, alone = ([*tests, "-k", NOT_FOR_WINDOWS] for tests in TESTS[command])
    with ThreadPoolExecutor(len(together)) as pool:
        counts = [*pool.map(lambda tests: pytest(port, *tests), together), pytest(port, *alone)]
    # It registers another install, so it comes after those.
    action = [sys.executable, "-m", "pytest", "--noconftest", ROOT / "tests/windows/check_action.py"]
    counts.append((0, 1) if subprocess.run(action, check=False).returncode else (1, 0))
    return [*counts, cross.compile_the_compiler((".c", ".cpp") if command == "full" else (".c",))]


def main():
    parser = argparse.ArgumentParser(prog="./dev windows", description=__doc__)
    parser.add_argument("command", choices=("check", "full", "test", "pyopencl"))
    parser.add_argument("words", nargs=argparse.REMAINDER, help="for pytest, after `test` or `pyopencl`")
    given = parser.parse_args()
    if missing := [name for name in ("wine", f"{cross.TRIPLE}-g++-posix") if not shutil.which(name)]:
        sys.exit(f"dev windows: {' and '.join(missing)} not found; .ci/install-system-packages.sh installs them")
    for name in [name for name in os.environ if name.startswith("OCL_ICD_")]:
        del os.environ[name]
    WORK.mkdir(exist_ok=True)
    try:
        with ThreadPoolExecutor() as pool:
            started = pool.submit(wine.start)
            wine.install()
            cross.configure()
            cross.build()
            started.result()
        pack()
        if wine.run("cmd", "/c", windows_path(INSTALL / "install.bat"))[0]:
            sys.exit("dev windows: install.bat failed")
        with relay.serving() as port:
            passed, failed = map(sum, zip(*run_tests(port, given.command, given.words), strict=True))
    finally:
        wine.stop()
    print(f"{passed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
