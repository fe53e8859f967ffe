"""bundle.py PREFIX: makes an installed weftcl need nothing but glibc, wherever it is moved.

Each library that it loads is copied into lib/weftcl under a private name, as the build has done for oneTBB.
"""

import json
import re
import shutil
import sys
from pathlib import Path

from private_libraries import (
    PRIVATE,
    STRIP,
    SYSROOT,
    copy_library,
    copy_privately,
    dependencies,
    find_in_sysroot,
    output,
)

LOADER = "libOpenCL.so.1"
# The conda packages whose code is compiled in, which no list of needed libraries shows.
EMBEDDED_PACKAGES = {"clangdev", "llvmdev", "opencl-headers", "spirv-headers", "xxhash", "zstd"}


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def add_loader(loader: Path, copy: Path) -> None:
    """Conda's loader reads its own prefix. This takes the prefix out as conda puts it in, keeping the length."""
    copy_library(loader, copy)
    output("patchelf", "--remove-rpath", copy)
    in_prefix = re.escape(bytes(loader.parent.parent)) + rb"(/etc/OpenCL[^\0]*)"
    copy.write_bytes(re.sub(in_prefix, lambda found: found[1].ljust(len(found[0]), b"\0"), copy.read_bytes()))


def add_licences(environment: Path, bundled: set[Path], folder: Path) -> None:
    """Copies the licences of the conda packages that the bundled files came from, and lists those packages."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(Path(__file__).parent.parent / "LICENSE", folder / "LICENSE")
    index = []
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        files = {environment / name for name in package["files"]}
        if package["name"] not in EMBEDDED_PACKAGES and not files & bundled:
            continue
        texts = [*Path(package["extracted_package_dir"]).glob("info/licenses/**/*")]
        texts += [path for path in files if path.is_relative_to(environment / "share/licenses")]
        if not texts:
            sys.exit(f"the package {package['name']} is bundled, but its licence was not found")
        (folder / package["name"]).mkdir(exist_ok=True)
        for text in filter(Path.is_file, texts):
            shutil.copyfile(text, folder / package["name"] / text.name)
        index.append("{name} {version} (conda-forge, {build}): {license}\n".format_map(package))
    (folder / "THIRD-PARTY").write_text("".join(index))


def main(prefix: Path) -> None:
    folder = prefix / "lib/weftcl"
    on_host_tbb = folder / "libweftcl-host-tbb.so"
    finished = {on_host_tbb, *folder.glob("libweftcl-tbb*")}
    own = [prefix / "bin/weftcl", *prefix.glob("lib/libweftcl*.so"), *filter(is_elf, set(folder.iterdir()) - finished)]
    libraries = {name: path for binary in own for name, path in dependencies(binary).items()}
    bundled = {*libraries.values(), *dependencies(on_host_tbb).values()}
    # It may find only the libraries that the host has loaded.
    output("patchelf", "--remove-rpath", on_host_tbb)

    # The library keeps its symbols: gdb finds compiled kernels through two of them.
    output(STRIP, prefix / "bin/weftcl", folder / "weftcl-compiler", folder / "weftcl-keeper")
    copy_privately(libraries, own, folder, PRIVATE)

    conda_loader = (Path(output("pkg-config", "--variable=libdir", "OpenCL").strip()) / LOADER).resolve()
    loader = find_in_sysroot(LOADER) if SYSROOT else conda_loader
    add_loader(loader, folder / "loader" / LOADER)
    add_licences(conda_loader.parent.parent, {loader, *bundled}, prefix / "share/licenses/weftcl")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
