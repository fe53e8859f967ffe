"""Unpacks what a cross-build for AArch64 links against. It comes from Debian 12, whose LLVM has static libraries."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIBC = "2_36"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
SUITES = ("debian bookworm", "debian-security bookworm-security")
# Named one by one, since their dependencies would bring in most of a system.
PARTS = {
    "libraries": (
        *("libc6", "libc6-dev", "linux-libc-dev", "gcc-12-base", "libgcc-s1", "libgcc-12-dev"),
        *("libstdc++6", "libstdc++-12-dev", "libtbb12", "libtbb-dev", "ocl-icd-libopencl1", "ocl-icd-opencl-dev"),
        *("zlib1g", "zlib1g-dev", "libxml2", "libxml2-dev", "libicu72", "libicu-dev", "liblzma5"),
    ),
    "llvm": ("llvm-22-dev", "libclang-22-dev", "libzstd-dev"),
}
# These are the same for every instruction set, and Debian's are too old.
ENVIRONMENT_HEADERS = ("CL", "spirv", "xxhash.h")
# The flags for each of Meson's dependencies. Debian's own .pc files lead out of the sysroot.
PKG_CONFIG = {
    "OpenCL": "Libs: -lOpenCL",
    "OpenCL-Headers": "",
    "SPIRV-Headers": "",
    "libxml-2.0": "Cflags: -I${includedir}/libxml2\nLibs: -lxml2",
    "libzstd": "Libs: -lzstd",
    "tbb": "Libs: -ltbb",
    "zlib": "Libs: -lz",
}


def download(packages: list[str], folder: Path) -> None:
    """With lists of its own, so that it needs no privilege and leaves the machine's apt alone."""
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "status").touch()
    sources = [f"deb [signed-by={KEYRING}] http://deb.debian.org/{suite} main\n" for suite in SUITES]
    (folder / "sources.list").write_text("".join(sources))
    settings = {
        "Dir::Etc::sourcelist": folder / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": folder / "lists",
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder,
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "APT::Sandbox::User": "root",
        "Acquire::Languages": "none",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "--error-on=any", "update"], check=True)
    subprocess.run([*apt, "download", *packages], cwd=folder, check=True)


def keep_links_inside(root: Path) -> None:
    for link in root.rglob("*"):
        if link.is_symlink() and link.readlink().is_absolute():
            target = os.path.relpath(root / link.readlink().relative_to("/"), link.parent)
            link.unlink()
            link.symlink_to(target)


def describe_libraries(root: Path) -> None:
    for name in ENVIRONMENT_HEADERS:
        header = root / "usr/include" / name
        header.unlink(missing_ok=True)
        header.symlink_to(Path(sys.prefix, "include", name))
    (root / "pkgconfig").mkdir(exist_ok=True)
    for name, flags in PKG_CONFIG.items():
        head = f"includedir=${{pcfiledir}}/../usr/include\nName: {name}\nDescription: {name}\nVersion: 0\n"
        (root / "pkgconfig" / f"{name}.pc").write_text(f"{head}{flags}\n")


def install(root: Path, parts: list[str]) -> None:
    """Does nothing for a part that is there."""
    lists = {root / f"{part}.installed": " ".join(PARTS[part]) for part in parts}
    missing = {mark: text for mark, text in lists.items() if not mark.is_file() or mark.read_text() != text}
    if not missing:
        return
    if not shutil.which("apt-get") or not Path(KEYRING).is_file():
        sys.exit("dev: a cross-build for AArch64 needs apt-get and the package debian-archive-keyring")
    print(f"dev: unpacking Debian's arm64 packages in {root}", flush=True)
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        download(" ".join(missing.values()).split(), Path(temporary))
        for package in Path(temporary).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    keep_links_inside(root)
    describe_libraries(root)
    for mark, text in missing.items():
        mark.write_text(text)
