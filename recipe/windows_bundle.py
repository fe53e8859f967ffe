"""windows_bundle.py LIBRARY_PREFIX: makes an installed weftcl need only Windows and the Visual C++ runtime.

The libraries that its private programs load are copied beside them, from the conda environment that it was built in.
"""

import re
import shutil
import struct
import sys
from pathlib import Path

from bundle import add_licences

LOADER = "OpenCL.dll"
# A host has these loaded or installed, and must not get a copy of ours.
RUNTIME = re.compile(r"api-ms-win-|ucrtbase|vcruntime|msvcp", re.IGNORECASE)


def imports(binary: Path) -> list[str]:
    """The DLLs that a 64-bit PE file names."""
    data = binary.read_bytes()
    (header,) = struct.unpack_from("<I", data, 0x3C)
    section_count, optional_bytes = struct.unpack_from("<6xH12xH", data, header)
    optional = header + 24
    sections = [struct.unpack_from("<8xII4xI", data, optional + optional_bytes + 40 * i) for i in range(section_count)]

    def offset(address: int) -> int:
        return next(start + address - base for size, base, start in sections if base <= address < base + size)

    (table,) = struct.unpack_from("<I", data, optional + 120)
    names: list[str] = []
    while table and (address := struct.unpack_from("<12xI", data, offset(table) + 20 * len(names))[0]):
        names.append(data[offset(address) : data.index(b"\0", offset(address))].decode())
    return names


def dependencies(binaries: list[Path], folder: Path) -> set[Path]:
    """Those of `folder`, direct or not."""
    found: set[Path] = set()
    available = {path.name.lower(): path for path in folder.glob("*.dll") if not RUNTIME.match(path.name)}
    while binaries:
        names = {name.lower() for binary in binaries for name in imports(binary)}
        binaries = [available.pop(name) for name in names if name in available]
        found.update(binaries)
    return found


def main(prefix: Path) -> None:
    programs, private = prefix / "bin", prefix / "bin/weftcl"
    # An ICD loader does not look in a driver's folder, so this would work only with the environment on PATH.
    if needed := dependencies([programs / "weftcl.dll", private / "libweftcl-tbb.dll"], programs):
        sys.exit(f"the library must not need {', '.join(sorted(path.name for path in needed))}")
    bundled = dependencies([private / "weftcl-compiler.exe", private / "libweftcl-junit.dll"], programs)
    bundled |= dependencies([programs / "weftcl.exe"], programs)
    for library in bundled:
        shutil.copyfile(library, private / library.name)
    # Nothing links against a plug-in.
    for import_library in [*private.glob("*.lib"), *private.glob("*.a")]:
        import_library.unlink()
    (private / "loader").mkdir(exist_ok=True)
    shutil.copyfile(programs / LOADER, private / "loader" / LOADER)
    # The library has zlib linked in.
    bundled |= {programs / name for name in (LOADER, "tbb12.dll", "zlib.dll")}
    add_licences(prefix.parent, bundled, prefix / "share/licenses/weftcl")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
