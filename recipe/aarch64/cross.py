"""How an x86-64 machine builds programs for AArch64, and runs them under qemu."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from aarch64 import sysroot

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / ".env-aarch64"
SYSROOT = FOLDER / "sysroot"
CROSS_FILE = FOLDER / "cross.ini"
PRELOADED = "usr/lib/emulation.so"
QEMU = "qemu-aarch64"
# conda's configuration of Clang leads to libraries for x86-64.
FLAGS = ["--no-default-config", "--target=aarch64-linux-gnu", f"--sysroot={SYSROOT}"]


def cross_file() -> str:
    llvm = SYSROOT / "usr/lib/llvm-22"
    sections: dict[str, dict[str, object]] = {
        "host_machine": {"system": "linux", "cpu_family": "aarch64", "cpu": "aarch64", "endian": "little"},
        "binaries": {
            "c": ["ccache", "clang", *FLAGS],
            "cpp": ["ccache", "clang++", *FLAGS],
            "c_ld": "lld",
            "cpp_ld": "lld",
            "ar": "llvm-ar",
            "strip": "llvm-strip",
            "pkg-config": "pkg-config",
            "pack-builtins": str(ROOT / "build/src/compiler/library/pack-builtins"),
        },
        "built-in options": {"pkg_config_path": str(SYSROOT / "pkgconfig")},
        "properties": {
            "pkg_config_libdir": str(SYSROOT / "pkgconfig"),
            "sysroot": str(SYSROOT),
            "llvm_libdir": str(llvm / "lib"),
            "llvm_includedir": str(llvm / "include"),
        },
    }
    lines = [[f"[{name}]", *(f"{key} = {value!r}" for key, value in keys.items())] for name, keys in sections.items()]
    return "".join(f"{line}\n" for section in lines for line in section)


def build_preloaded() -> None:
    sources, library = sorted(Path(__file__).parent.glob("*.c")), SYSROOT / PRELOADED
    if not library.is_file() or library.stat().st_mtime < max(source.stat().st_mtime for source in sources):
        options = ["-D_GNU_SOURCE", "-O1", "-fPIC", "-shared", "-fuse-ld=lld"]
        subprocess.run(["clang", *FLAGS, *options, *sources, "-o", library], check=True)


def prepare(*, with_llvm: bool) -> None:
    sysroot.install(SYSROOT, ["libraries", "llvm"] if with_llvm else ["libraries"])
    # Meson configures again whenever the file has been touched.
    if not CROSS_FILE.is_file() or CROSS_FILE.read_text() != cross_file():
        CROSS_FILE.write_text(cross_file())
    build_preloaded()


def emulation() -> dict[str, str]:
    """The variables with which qemu finds the sysroot. They pass on to the programs that an emulated one starts."""
    return {
        "QEMU_LD_PREFIX": str(SYSROOT),
        "QEMU_SET_ENV": f"LD_PRELOAD=/{PRELOADED}",
        "QEMU_CPU": os.environ.get("QEMU_CPU", "neoverse-n1"),
    }


def install_python() -> Path:
    """A Python for AArch64 of this one's version, so that this one can do its installing and byte-compiling."""
    version = "{}.{}".format(*sys.version_info)
    prefix = FOLDER / f"python{version}"
    mark = prefix / "installed"
    if not mark.is_file():
        shutil.rmtree(prefix, ignore_errors=True)
        print(f"dev: installing Python for AArch64 in {prefix}", flush=True)
        create = [os.environ["WEFTCL_CONDA"], "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
        subprocess.run(
            [*create, "--prefix", prefix, f"python={version}"],
            env=os.environ | {"CONDA_SUBDIR": "linux-aarch64"},
            check=True,
        )
        mark.touch()
    return prefix / "bin/python"


def pip_install(folder: Path, *packages: str | Path) -> None:
    # pip does not take a tag for the older ones too.
    tags = [f"manylinux_{glibc}" for glibc in (sysroot.GLIBC, "2_28", "2_27", "2_26", "2_17")]
    options = ["--quiet", "--upgrade", "--root-user-action=ignore", "--only-binary=:all:", f"--target={folder}"]
    options += [f"--platform={tag}_aarch64" for tag in tags]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *packages], check=True)
