"""private_libraries.py PLUGIN COPY: copies the oneTBB plug-in, and beside it the libraries that it loads.

The copies get private file and symbol names: a file name alone would still let a host's own oneTBB or libstdc++ answer
for them. The build runs this, and bundle.py uses its parts.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread|util)|ld-linux-(x86-64|aarch64))\.so\.\d")
# What replaces "lib" in the name of a copy. The two kinds may each have a libstdc++, and only one has renamed symbols.
PRIVATE = "libweftcl-private-"
FOR_TBB = "libweftcl-tbb-"
# src/api/weftcl/meson.build lists their copies.
TBB_AND_RUNTIME = ("libtbb.so.12", "libstdc++.so.6", "libgcc_s.so.1")
# The plug-in answers to the private name of this one, so that the copies leave no destructors for exit() to run.
AT_EXIT = "__cxa_atexit"

# In a cross-build, where the libraries are.
SYSROOT = os.environ.get("WEFTCL_SYSROOT")
STRIP = "llvm-strip" if SYSROOT else "strip"


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def find_in_sysroot(name: str) -> Path:
    root = Path(SYSROOT or "/")
    (library,) = [*root.glob(f"lib/*-linux-gnu/{name}"), *root.glob(f"usr/lib/*-linux-gnu/{name}")]
    return library.resolve()


def dependencies_in_sysroot(binary: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for name in output("patchelf", "--print-needed", binary).split():
        if not GLIBC.fullmatch(name):
            library = find_in_sysroot(name)
            found |= {name: library} | dependencies_in_sysroot(library)
    return found


def dependencies(binary: Path) -> dict[str, Path]:
    """All that the binary loads, directly or not, apart from glibc."""
    if SYSROOT:
        return dependencies_in_sysroot(binary)
    found = {name: Path(path) for name, path in re.findall(r"\t(\S+) => (.+) \(0x", output("ldd", binary))}
    return {name: path.resolve() for name, path in found.items() if not GLIBC.fullmatch(Path(name).name)}


def copy_library(source: Path, copy: Path) -> None:
    copy.parent.mkdir(exist_ok=True)
    copy.unlink(missing_ok=True)  # A running program keeps the old file.
    shutil.copyfile(source, copy)
    copy.chmod(0o755)
    output(STRIP, "--strip-unneeded", copy)


def link_privately(binary: Path, folder: Path, names: dict[str, str]) -> None:
    # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH.
    output("patchelf", "--remove-rpath", binary)
    output("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", binary)
    for name in set(names) & set(output("patchelf", "--print-needed", binary).split()):
        output("patchelf", "--replace-needed", name, names[name], binary)


def copy_privately(libraries: dict[str, Path], users: list[Path], folder: Path, prefix: str) -> list[Path]:
    """Copies the libraries into the folder under private file names, and makes the users load the copies."""
    names = {name: name.replace("lib", prefix, 1) for name in libraries}
    copies = [folder / name for name in names.values()]
    for library, copy in zip(libraries.values(), copies, strict=True):
        copy_library(library, copy)
        output("patchelf", "--set-soname", copy.name, copy)
    for binary in users + copies:
        link_privately(binary, folder, names)
    return copies


def defined_symbols(library: Path) -> set[str]:
    rows = (line.split() for line in output("nm", "--dynamic", "--defined-only", library).splitlines())
    # Absolute symbols are the names of versions.
    return {name.split("@")[0] for _, kind, name in rows if kind != "A"}


def rename_symbols(names: set[str], binaries: list[Path]) -> None:
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{name} weftcl_{name}\n" for name in sorted(names))
        table.flush()
        for binary in binaries:
            output("patchelf", "--rename-dynamic-symbols", table.name, binary)


def main(plugin: Path, copy: Path) -> None:
    found = dependencies(plugin)
    copy_library(plugin, copy)
    libraries = copy_privately({name: found[name] for name in TBB_AND_RUNTIME}, [copy], copy.parent, FOR_TBB)
    rename_symbols({AT_EXIT}.union(*map(defined_symbols, libraries)), [copy, *libraries])


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
