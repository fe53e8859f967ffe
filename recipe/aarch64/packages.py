"""Cross-builds the AArch64 packages' files on x86-64, and runs their leg of the gate under qemu."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from aarch64 import cross, sysroot

WHEEL_PLATFORM = f"manylinux_{sysroot.GLIBC}_aarch64"
# Those whose code is in the packages.
DEBIAN_PACKAGES = (
    *("llvm-22-dev", "libclang-22-dev", "libzstd-dev", "zlib1g", "libtbb12", "libstdc++6", "libgcc-s1"),
    *("ocl-icd-libopencl1", "libxml2", "libicu72", "liblzma5"),
)
COMMON_LICENCES = Path("/usr/share/common-licenses")


def add_debian_licences(folder: Path) -> None:
    for package in DEBIAN_PACKAGES:
        text = (cross.SYSROOT / "usr/share/doc" / package / "copyright").read_text()
        (folder / package).mkdir(exist_ok=True)
        (folder / package / "copyright").write_text(text)
        # Debian refers to the long ones.
        for name in set(re.findall(rf"{COMMON_LICENCES}/([\w.-]*\w)", text)):
            if (COMMON_LICENCES / name).is_file():
                shutil.copyfile(COMMON_LICENCES / name, folder / package / name)
    with (folder / "THIRD-PARTY").open("a") as index:
        index.writelines(f"{package} (Debian 12, arm64): see its copyright file\n" for package in DEBIAN_PACKAGES)


def install(prefix: Path) -> None:
    cross.prepare(with_llvm=True)
    subprocess.run([cross.ROOT / "dev", "build"], check=True)  # for the tool that packs the built-ins
    variables = {
        "PREFIX": str(prefix),
        "WEFTCL_BUILD_FOLDER": str(cross.ROOT / "build-aarch64-package"),
        "WEFTCL_SYSROOT": str(cross.SYSROOT),
    }
    subprocess.run(
        [cross.ROOT / "build.sh", f"--cross-file={cross.CROSS_FILE}"], env=os.environ | variables, check=True
    )
    add_debian_licences(prefix / "share/licenses/weftcl")


def binaries(prefix: Path) -> dict[Path, bytes]:
    paths = [*(prefix / "bin").rglob("*"), *(prefix / "lib").rglob("*")]
    return {path.relative_to(prefix): path.read_bytes() for path in paths if path.is_file()}


def gate(packages: Path, report: Path) -> None:
    """Installs the wheel beside PyOpenCL's, runs the bitonic sort and the matrix, and compares it with the tarball."""
    (wheel,), (tarball,) = packages.glob("*.whl"), packages.glob("*.tar.gz")
    cross.prepare(with_llvm=False)
    python = cross.install_python()
    with tempfile.TemporaryDirectory() as temporary:
        site, unpacked = Path(temporary, "site-packages"), Path(temporary, "tarball")
        cross.pip_install(site, wheel, "pyopencl", "mako")
        shutil.unpack_archive(tarball, unpacked, filter="tar")
        if binaries(site / "weftcl") != binaries(unpacked):
            sys.exit(f"dev gate: {wheel.name} and {tarball.name} hold different binaries")

        environment = {"PATH": os.environ["PATH"], "HOME": temporary, "PYTHONPATH": str(site)} | cross.emulation()
        for words in ([cross.ROOT / "recipe/bitonic_sort.py"], ["-m", "weftcl", "matrix", "--junit", report]):
            subprocess.run([cross.QEMU, python, *words], env=environment, cwd=temporary, check=True)
