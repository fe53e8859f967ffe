"""Cross-builds for Windows with Clang and mingw-w64, against Microsoft's C runtime as the packages are."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from wine import LIBRARY, ROOT, WORK

BUILD = WORK / "build"
TRIPLE = "x86_64-w64-mingw32"
TARGET = ["--no-default-config", f"--target={TRIPLE}", f"--sysroot=/usr/{TRIPLE}"]
HEADERS = Path(sys.prefix, "include")


def gcc_folder():
    library = subprocess.check_output([f"{TRIPLE}-gcc-posix", "-print-libgcc-file-name"], text=True)
    return Path(library.strip()).parent


def microsoft_abi():
    """Flags for Microsoft's C++ ABI, which oneTBB's DLL has, with mingw-w64's headers in place of Microsoft's."""
    library = gcc_folder() / "include/c++"
    folders = [library, library / TRIPLE]
    return [
        *("--target=x86_64-pc-windows-msvc", "-fno-ms-compatibility", "-fms-compatibility-version=0"),
        *("-fgnuc-version=12", "-D__MINGW32__", "-D__MINGW64__", "-D__MSVCRT__", "-fno-threadsafe-statics"),
        *(f"-isystem{folder}" for folder in folders),
        f"-idirafter/usr/{TRIPLE}/include",
    ]


def write_package_files(folder):
    """The environment's headers serve both systems. The linker takes a DLL in place of its import library."""
    tbb = [*microsoft_abi(), f"-I{LIBRARY}/include", "-D__TBB_NO_IMPLICIT_LINKAGE"]
    packages = {
        "OpenCL-Headers": ("", [], []),
        "SPIRV-Headers": (f"includedir={HEADERS}", [], []),
        "OpenCL": ("", [], [LIBRARY / "bin/OpenCL.dll"]),
        "libxml-2.0": ("", [f"-I{HEADERS}/libxml2"], [LIBRARY / "bin/libxml2.dll"]),
        "tbb": (
            f"prefix={LIBRARY}",
            tbb,
            [LIBRARY / "lib/tbb12.lib", LIBRARY / "bin/vcruntime140.dll", WORK / "cpp.obj"],
        ),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, (variables, flags, libraries) in packages.items():
        (folder / f"{name}.pc").write_text(
            f"{variables}\nName: {name}\nDescription:\nVersion: 0\n"
            f"Cflags: {shlex.join(flags)}\nLibs: {shlex.join(map(str, libraries))}\n"
        )


def write_cross_file(path):
    gcc = gcc_folder()
    runtime = ["-D_UCRT", "-D__MSVCRT_VERSION__=0xE00", "-D__USE_MINGW_ANSI_STDIO=0", f"-idirafter{HEADERS}"]
    runtime.append(f"-isystem{WORK}/include")
    cpp_headers = [f"-I{WORK}/llvm", f"-isystem{gcc}/include/c++", f"-isystem{gcc}/include/c++/{TRIPLE}"]
    linking = ["-fuse-ld=lld", f"-L{gcc}", f"-L/usr/{TRIPLE}/lib", "-static", "-lucrt"]
    path.write_text(f"""
[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'

[binaries]
c = {["ccache", "clang", *TARGET]}
cpp = {["ccache", "clang++", *TARGET]}
c_ld = 'lld'
cpp_ld = 'lld'
ar = 'llvm-ar'
strip = 'llvm-strip'
windres = '{TRIPLE}-windres'
pkg-config = 'pkg-config'
llvm-config = '{shutil.which("llvm-config")}'
pack-builtins = '{ROOT}/build/src/compiler/library/pack-builtins'
exe_wrapper = 'true'

[properties]
pkg_config_libdir = '{LIBRARY}/share/pkgconfig'

[built-in options]
pkg_config_path = []
werror = true
c_args = {runtime}
cpp_args = {runtime + cpp_headers}
c_link_args = {linking}
cpp_link_args = {linking}
""")


def write_headers():
    # The OpenCL headers and <windows.h> include every intrinsic, which would triple the time of the build.
    texts = dict.fromkeys(("include/intrin.h", "include/x86intrin.h"), "#include <emmintrin.h>\n")
    # LLVM's headers are those of Linux, and differ only in this.
    texts["llvm/llvm/Config/llvm-config.h"] = "#include_next <llvm/Config/llvm-config.h>\n#undef LLVM_ON_UNIX\n"
    for name, text in texts.items():
        if not (WORK / name).exists():
            (WORK / name).parent.mkdir(parents=True, exist_ok=True)
            (WORK / name).write_text(text)


def configure():
    write_headers()
    write_package_files(LIBRARY / "share/pkgconfig")
    write_cross_file(WORK / "cross.ini")
    if not (BUILD / "build.ninja").exists():
        runtime = ["clang", *TARGET, "-c", Path(__file__).with_name("microsoft_cpp.c"), "-o", WORK / "cpp.obj"]
        subprocess.run(runtime, check=True)
        options = ["--cross-file", WORK / "cross.ini", "--prefix=/"]
        subprocess.run(["meson", "setup", *options, BUILD, ROOT], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["ninja", "--quiet", "-C", BUILD, "build.ninja"], check=True, stdout=subprocess.DEVNULL)


def introspect(what):
    return json.loads((BUILD / f"meson-info/intro-{what}.json").read_text())


def is_of_compiler(path):
    return Path(path).is_relative_to(BUILD / "src/compiler") or Path(path).is_relative_to(BUILD / "src/builtins")


def build():
    """All but the compiler, which cannot be linked without LLVM for Windows."""
    files = [file for target in introspect("targets") for file in target["filename"] if not is_of_compiler(file)]
    subprocess.run(
        ["ninja", "--quiet", "-k0", "-C", BUILD, *(os.path.relpath(file, BUILD) for file in files)], check=True
    )


def install(prefix):
    """As `meson install` would, with the relay in the compiler's place."""
    for folder in ("bin/weftcl", "share/weftcl"):
        shutil.rmtree(prefix / folder, ignore_errors=True)
    for source, destination in introspect("installed").items():
        if is_of_compiler(source):
            source = BUILD / "tests/windows/relay.exe"
        target = prefix / destination.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if Path(source).is_dir() else shutil.copy)(source, target)


def compile_the_compiler(suffixes):
    """Makes an object of each of its sources, unoptimized to save time. Returns how many passed and failed."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    generated = ["src/compiler/frontend/opencl-c-base.h", "src/compiler/spirv/grammar_tables.c"]
    subprocess.run(["ninja", "--quiet", "-C", BUILD, *generated], check=True)
    # The table of built-ins is the same on every system, and takes a minute to make.
    shutil.copyfile(ROOT / "build/src/builtins/embedded.c", BUILD / "src/builtins/embedded.c")
    entries = [entry for entry in entries if is_of_compiler(BUILD / entry["output"])]

    def compile_one(entry):
        (BUILD / entry["output"]).parent.mkdir(parents=True, exist_ok=True)
        return subprocess.run([*shlex.split(entry["command"]), "-O0"], cwd=BUILD, check=False).returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(compile_one, (entry for entry in entries if entry["file"].endswith(suffixes))))
    return results.count(True), results.count(False)
