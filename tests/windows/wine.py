"""Windows Python with PyOpenCL, the libraries that the build needs, and a Wine prefix to run them in."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build-windows"
ENVIRONMENT = WORK / "environment"
LIBRARY = ENVIRONMENT / "Library"
PYTHON = ENVIRONMENT / "python.exe"

CONDA_PACKAGES = ["python=3.12", "vc14_runtime", "ucrt", "libxml2-16=2.15"]
PYOPENCL = "pyopencl==2026.1.5"
# pip would resolve dependencies for this system, so they are all listed.
WHEELS = [
    *(PYOPENCL, "numpy==2.*", "siphash24", "pytools", "platformdirs", "typing_extensions", "mako", "markupsafe"),
    *("pytest==9.*", "pluggy", "iniconfig", "packaging", "pygments", "colorama", "mpmath==1.*"),
    *("tbb==2023.*", "tbb-devel==2023.*", "meson==1.*", "pip"),
]
VARIABLES = {
    "WINEPREFIX": str(WORK / "wine"),
    "WINEDEBUG": "-all",
    # Wine's C runtime lacks functions that NumPy needs, and its OpenCL.dll leads to Linux's drivers.
    # The rest only cost time, but for the desktop, which would keep the pipes of a program open after its end.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;opencl=n;explorer.exe,dxgi,mscoree,mshtml,winebus.sys,wineusb.sys,winedbg.exe=",
    "LC_ALL": "C.UTF-8",
}


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def unpack_wheel(wheel):
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            _, is_data, inside = member.filename.partition(".data/data/")
            member.filename = inside or member.filename
            archive.extract(member, ENVIRONMENT if is_data else ENVIRONMENT / "Lib/site-packages")


def install():
    record, wanted = ENVIRONMENT / "packages.txt", "\n".join(CONDA_PACKAGES + WHEELS)
    if record.exists() and record.read_text() == wanted:
        return
    shutil.rmtree(ENVIRONMENT, ignore_errors=True)
    wheels = WORK / "wheels"
    shutil.rmtree(wheels, ignore_errors=True)
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    with subprocess.Popen([*download, "--platform=win_amd64", "--python-version=3.12", "-d", wheels, *WHEELS]) as pip:
        create = [os.environ["WEFTCL_CONDA"], "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
        foreign = {"CONDA_SUBDIR": "win-64", "CONDA_OVERRIDE_WIN": "10", "CONDA_ADD_PIP_AS_PYTHON_DEPENDENCY": "false"}
        subprocess.run([*create, "--prefix", ENVIRONMENT, *CONDA_PACKAGES], env=os.environ | foreign, check=True)
    if pip.returncode:
        raise subprocess.CalledProcessError(pip.returncode, pip.args)
    # Windows takes this for Lib, and Wine may then look in the wrong one.
    shutil.rmtree(ENVIRONMENT / "lib", ignore_errors=True)
    # Python does without this, which calls a function that Wine lacks.
    (ENVIRONMENT / "DLLs/_wmi.pyd").unlink()
    for wheel in wheels.iterdir():
        unpack_wheel(wheel)
    # It is the Khronos loader, which conda-forge also builds.
    (loader,) = ENVIRONMENT.glob("Lib/site-packages/pyopencl.libs/opencl-*.dll")
    shutil.copyfile(loader, LIBRARY / "bin/OpenCL.dll")
    record.write_text(wanted)


def start():
    """Wine's services outlive the program that starts them, and would keep its pipes open."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": os.environ | VARIABLES}
    Path(VARIABLES["WINEPREFIX"]).mkdir(parents=True, exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], check=False, **quiet)
    subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, **quiet)
    Path(VARIABLES["WINEPREFIX"], "drive_c/windows/system32/opencl.dll").unlink(missing_ok=True)


def stop():
    subprocess.run(["wineserver", "--kill"], env=os.environ | VARIABLES, check=False)
    subprocess.run(["wineserver", "--wait"], env=os.environ | VARIABLES, check=False)


def run(*command, variables=None, cwd=ROOT):
    """Shows the output, and returns it with the status. Python under Wine needs pipes on both sides."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    output = b""
    with subprocess.Popen(["wine", *command], env=os.environ | VARIABLES | (variables or {}), cwd=cwd, **pipes) as wine:
        wine.stdin.close()
        while piece := wine.stdout.read1():
            output += piece
            sys.stdout.buffer.write(piece.replace(b"\r", b""))
            sys.stdout.flush()
    return wine.returncode, output.decode(errors="replace").replace("\r", "")
