"""Installs each package of dist/ as a user would. `./dev gate` runs this; it needs the package indexes."""

import hashlib
import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import ROOT, run

DIST = Path(os.environ["WEFTCL_DIST"])
(WHEEL,) = DIST.glob("weftcl-*.whl")
(TARBALL,) = DIST.glob("weftcl-*.tar.gz")
FPGA_TARBALL = DIST / f"fpgaemu-{TARBALL.name}"
# No compiler, no development environment and no variable that selects a driver.
PLAIN = {name: None for name in os.environ if name != "HOME"} | {"PATH": "/nonexistent", "WEFTCL_CACHE": "0"}
PACKAGES = ["conda", "wheel", "tarball"]
COUNT_PLATFORMS = """
import ctypes, sys
count = ctypes.c_uint()
ctypes.CDLL(sys.argv[1]).clGetPlatformIDs(0, None, ctypes.byref(count))
print(count.value)
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    yield folder
    run("chmod", "-R", "u+w", folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def conda(work):
    channels = ["--override-channels", "-c", (DIST / "conda").as_uri(), "-c", "conda-forge"]
    packages = ["intel-opencl-rt", "python=3.12", "pyopencl"]
    # A client trusts its cache for a package whose name and version it has seen, and a rebuild keeps both.
    own_cache = {"CONDA_PKGS_DIRS": work / "conda-cache"}
    run(os.environ["WEFTCL_CONDA"], "create", "--yes", "--prefix", work / "conda", *channels, *packages, env=own_cache)
    return work / "conda"


@pytest.fixture(scope="module")
def venv(work):
    run(sys.executable, "-m", "venv", work / "a venv")
    run(work / "a venv/bin/python", "-m", "pip", "install", "pyopencl", WHEEL)
    return work / "a venv"


@pytest.fixture(scope="module")
def wheel(venv):
    (folder,) = venv.glob("lib/python*.*/site-packages/weftcl")
    return folder


@pytest.fixture(scope="module")
def tarball(work):
    run(ROOT / "recipe/tarball/unpack.sh", TARBALL, "", work / "weft cl é")
    run("chmod", "-R", "a-w", work / "weft cl é")
    return work / "weft cl é"


@pytest.fixture(scope="module")
def loaders(work):
    """NVIDIA's package is a build of an old Khronos loader, and conda-forge has none for Linux."""
    package = "nvidia-cuda-opencl==13.*"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", work / "khronos", package)
    return {"ocl-icd": Path(sys.prefix, "lib/libOpenCL.so.1"), "khronos": next(work.glob("khronos/**/libOpenCL.so.1"))}


@pytest.fixture(params=PACKAGES)
def prefix(request):
    return request.getfixturevalue(request.param)


def binaries(prefix):
    files = [prefix / "bin/weftcl", *prefix.glob("lib/libweftcl*.so"), *(prefix / "lib/weftcl").rglob("*")]
    return [path for path in files if path.is_file() and path.name != "platform-suffix"]


def run_demo(python, **variables):
    output = run(python, ROOT / "examples/demo.py", env=PLAIN | variables).stdout
    assert "Result:   correct" in output
    return output


def test_checksums():
    assert {WHEEL.name, TARBALL.name} <= set(
        re.findall(r"(.*): OK", run("sha256sum", "-c", "SHA256SUMS", cwd=DIST).stdout)
    )


def test_all_hold_the_same_binaries(conda, wheel, tarball):
    first, *others = (
        {path.relative_to(prefix): hashlib.sha256(path.read_bytes()).digest() for path in binaries(prefix)}
        for prefix in (conda, wheel, tarball)
    )
    assert others == [first, first]


def test_they_need_only_glibc_2_28(tarball):
    for binary in binaries(tarball):
        needs = run("readelf", "--dynamic", "--version-info", binary, check=False).stdout
        assert all(int(minor) <= 28 for minor in re.findall(r"GLIBC_2\.(\d+)", needs)), binary
        for name in re.findall(r"Shared library: \[(.*)\]", needs):
            # This plug-in is loaded only into a host that has these.
            of_host = binary.name == "libweftcl-host-tbb.so" and re.match(r"lib(tbb|stdc\+\+|gcc_s)\.", name)
            assert of_host or re.match(r"lib(c|m|dl|rt|pthread)\.so|ld-linux|libweftcl-(private|tbb)-", name), binary


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the recipe avoids ICU only there")
def test_the_wheel_is_small():
    assert WHEEL.stat().st_size <= 50e6
    assert not [name for name in zipfile.ZipFile(WHEEL).namelist() if "-icu" in name]


def test_junit_reports_are_written(tarball, tmp_path):
    run(tarball / "bin/weftcl", "smoke", "stencil", "--junit", tmp_path / "smoke.xml", env=PLAIN)
    assert [test.get("name") for test in ElementTree.parse(tmp_path / "smoke.xml").iter("testcase")] == ["stencil"]


def test_licences_are_included(conda, tarball):
    in_wheel = zipfile.ZipFile(WHEEL).namelist()
    for package in ("llvmdev", "clangdev", "tbb", "libstdcxx", "libzlib", "zstd", "ocl-icd", "libxml2-16"):
        assert any(f"/licenses/{package}/" in name for name in in_wheel)
        assert all(any((prefix / "share/licenses/weftcl" / package).iterdir()) for prefix in (conda, tarball))


def test_the_metapackage_answers_to_intel(conda):
    code = "import pyopencl; print(pyopencl.create_some_context(False).devices[0].platform.name)"
    name = run(conda / "bin/python", "-c", code, env=PLAIN | {"PYOPENCL_CTX": "intel"}).stdout
    assert re.fullmatch(r"weftcl.* \(intel-opencl-rt replacement\)\n", name)
    run_demo(conda / "bin/python")
    run(conda / "bin/weftcl", "doctor", env=PLAIN)


def test_pyopencl_finds_the_wheel(venv):
    assert "replacement" not in run_demo(venv / "bin/python")
    # The machine may have other drivers.
    choice = {"PYOPENCL_CTX": "weftcl"}
    diagnosis = run(venv / "bin/python", "-m", "weftcl", "doctor", env=PLAIN | choice).stdout
    assert "create_some_context() gets weftcl" in diagnosis
    assert run(venv / "bin/weftcl", "smoke", "stencil", env=PLAIN).stdout.endswith("1 passed, 0 failed\n")


def test_python_is_offered_the_pytest_plugin(conda, venv):
    code = "import importlib.metadata as m, importlib.util as u\n"
    code += "print(u.find_spec(m.entry_points(group='pytest11')['weftcl'].value).origin)"
    for prefix in (conda, venv):
        assert run(prefix / "bin/python", "-c", code, env=PLAIN).stdout.endswith("/pytest_weftcl.py\n")


def test_the_tarball_fits_scripts_for_intels(tarball, tmp_path):
    run("bash", tarball / "install.sh", "--dir", tmp_path)
    run_demo(sys.executable, OCL_ICD_VENDORS=tmp_path)
    (tmp_path / "weftcl.icd").write_text(f"{tarball}/x64/libintelocl.so\n")
    run_demo(sys.executable, OCL_ICD_VENDORS=tmp_path)


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="only Intel's platform has this tarball")
def test_the_emulators_tarball_fits_scripts_for_intels(tarball, loaders, tmp_path):
    def run_design(**variables):
        output = run(sys.executable, ROOT / "tests/fpga/designs.py", "autorun_units", env=PLAIN | variables).stdout
        assert "weftcl FPGA Emulation" in output

    run(ROOT / "recipe/tarball/unpack.sh", FPGA_TARBALL, "", tmp_path / "fpgaemu")
    vendors = tmp_path / "vendors"
    run("bash", tmp_path / "fpgaemu/install.sh", "--dir", vendors)
    run_design(OCL_ICD_VENDORS=vendors)
    (vendors / "weftcl-fpga.icd").write_text(f"{tmp_path}/fpgaemu/x64/libintelocl_emu.so\n")
    run("bash", tarball / "install.sh", "--dir", vendors)
    run_design(OCL_ICD_VENDORS=vendors)
    for loader in loaders.values():
        variables = PLAIN | {"OCL_ICD_VENDORS": f"{vendors}/"}
        assert run(sys.executable, "-c", COUNT_PLATFORMS, loader, env=variables).stdout == "2\n", loader


def test_the_wheel_and_the_conda_package_carry_the_emulator(venv, conda, tmp_path):
    for prefix in (venv, conda):
        variables = PLAIN | {"CL_CONFIG_DEVICES": "fpga-emu"}
        run(prefix / "bin/python", ROOT / "tests/fpga/designs.py", "autorun_units", env=variables)
        run(prefix / "bin/weftcl", "register", "--fpga", "--dir", tmp_path, env=PLAIN)


def test_the_action_selects_the_tarball_once(venv, loaders, tmp_path):
    script = (ROOT / "action.yml").read_text().split("run: |\n")[1]
    files = {name: tmp_path / name for name in ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT")}
    inputs = {"SOURCE": TARBALL, "SHA256": hashlib.sha256(TARBALL.read_bytes()).hexdigest(), "FOLDER": ""}
    inputs["CHECK"] = "all"
    run("bash", "-ec", script, env=files | inputs | {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": ROOT})
    assert files["GITHUB_PATH"].read_text() == f"{tmp_path}/weftcl/bin\n"
    variables = dict(line.split("=", 1) for line in files["GITHUB_ENV"].read_text().splitlines())
    assert json.loads(Path(variables["WEFTCL_CHECK_REPORT"]).read_text())["runs"][0]["results"] == []
    assert "weftcl" in run(sys.executable, "-m", "pytest", "-VV", env=PLAIN | variables, cwd=tmp_path).stdout
    run_demo(sys.executable, **variables)
    for loader in [*loaders.values(), *venv.glob("lib/python*.*/site-packages/pyopencl/.libs/libOpenCL*")]:
        assert run(sys.executable, "-c", COUNT_PLATFORMS, loader, env=PLAIN | variables).stdout == "1\n", loader


@pytest.mark.parametrize("flags", [[], ["--keep-others"]])
def test_env_lists_the_platform_once(venv, loaders, flags):
    variables = PLAIN | json.loads(run(venv / "bin/weftcl", "env", "--json", *flags, env=PLAIN).stdout)
    code = "import pyopencl; print(sum('weftcl' in platform.name for platform in pyopencl.get_platforms()))"
    assert run(venv / "bin/python", "-c", code, env=variables).stdout == "1\n"
    if not flags:
        for loader in [*loaders.values(), *venv.glob("lib/python*.*/site-packages/pyopencl/.libs/libOpenCL*")]:
            assert run(sys.executable, "-c", COUNT_PLATFORMS, loader, env=variables).stdout == "1\n", loader


def test_the_tarball_runs_in_a_chroot_with_only_glibc(tmp_path):
    run(ROOT / "recipe/tarball/unpack.sh", TARBALL, "", tmp_path / "opt")
    system = Path(re.findall(r"=> (\S+/libc\.so\.6)", run("ldd", "/bin/sh").stdout)[0]).parent
    glibc = [system / name for name in ("libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1")]
    run("cp", "--parents", "--dereference", *Path("/").glob("lib*/ld-linux-[xa]*"), *glibc, tmp_path)
    as_root = ["unshare", "--map-root-user"] if os.geteuid() else []
    output = run(*as_root, "chroot", tmp_path, "/opt/bin/weftcl", "smoke", "--json").stdout
    bundled = "/opt/lib/weftcl/loader/libOpenCL.so.1"
    assert json.loads(output)["loader"] == bundled
    run(*as_root, "chroot", tmp_path, "/opt/bin/weftcl", "smoke", "stencil", "--junit", "/smoke.xml")
    doctor = run(
        *as_root, "chroot", tmp_path, "/opt/bin/weftcl", "doctor", env={"OCL_ICD_VENDORS": "/opt/lib/libweftcl.so"}
    )
    assert "ok       device" in doctor.stdout
    # The wheel's command sets this variable, which says nothing about what other programs will find.
    env = {"WEFTCL_LOADER": bundled, "LD_LIBRARY_PATH": None}
    output = run(*as_root, "chroot", tmp_path, "/opt/bin/weftcl", "env", "--json", env=env).stdout
    assert json.loads(output)["LD_LIBRARY_PATH"] == "/opt/lib/weftcl/loader"


@pytest.fixture(scope="module")
def host(work):
    """A C++ program that has loaded the system's libstdc++, whatever this environment has."""
    source = ROOT / "tests/release/cxx_host.cpp"
    run("clang++", "-O1", "-DCL_TARGET_OPENCL_VERSION=300", source, "-lOpenCL", "-o", work / "host")
    run("patchelf", "--remove-rpath", work / "host")
    return work / "host"


@pytest.mark.parametrize("loader", ["ocl-icd", "khronos"])
@pytest.mark.parametrize("other_tbb", [False, True])
def test_it_loads_in_a_cxx_host_beside_another_driver(prefix, loaders, loader, other_tbb, host, tmp_path):
    (tmp_path / "libOpenCL.so.1").symlink_to(loaders[loader])
    run("clang", "-shared", "-fPIC", ROOT / "tests/release/other_driver.c", "-o", tmp_path / "other.so")
    (tmp_path / "other.icd").write_text(f"{tmp_path}/other.so\n")
    run(prefix / "bin/weftcl", "register", "--dir", tmp_path)
    env = PLAIN | {"LD_LIBRARY_PATH": tmp_path, "OCL_ICD_VENDORS": f"{tmp_path}/", "LD_DEBUG": "bindings"}
    if other_tbb:
        env["LD_PRELOAD"] = f"{sys.prefix}/lib/libstdc++.so.6 {sys.prefix}/lib/libtbb.so.12"
    result = run(host, env=env)
    assert result.stdout == "2 platforms, right results\n"

    bindings = re.findall(r"binding file (.*) \[0\] to (.*) \[0\]", result.stderr)
    providers = {Path(provider).name for user, provider in bindings if re.search(r"/weftcl/[^/]*tbb[^/]*$", user)}
    if other_tbb:
        assert "libtbb.so.12" in providers
        assert "libweftcl-tbb" not in result.stderr
    else:
        assert "libweftcl-tbb-tbb.so.12" in providers
        assert not providers & {"libtbb.so.12", "libstdc++.so.6", "libgcc_s.so.1"}


def test_doctor_knows_the_khronos_loader(tarball, loaders):
    env = PLAIN | {"WEFTCL_LOADER": loaders["khronos"], "OCL_ICD_VENDORS": tarball / "lib/libweftcl.so"}
    assert "the Khronos loader takes nothing else" in run(tarball / "bin/weftcl", "doctor", env=env, check=False).stdout
    run(tarball / "bin/weftcl", "smoke", "stencil", env=env)


def test_doctor_knows_that_an_old_loader_needs_a_final_slash(tarball, loaders, tmp_path):
    run(tarball / "bin/weftcl", "register", "--dir", tmp_path)
    env = PLAIN | {"WEFTCL_LOADER": loaders["khronos"], "OCL_ICD_VENDORS": tmp_path}
    result = run(tarball / "bin/weftcl", "doctor", env=env, check=False)
    assert result.returncode == 1
    assert f"export OCL_ICD_VENDORS='{tmp_path}/'" in result.stdout
    assert "weftcl register" not in result.stdout
    run(tarball / "bin/weftcl", "doctor", env=env | {"OCL_ICD_VENDORS": f"{tmp_path}/"})
