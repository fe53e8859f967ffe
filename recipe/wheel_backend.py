"""Makes the wheel from a bundled install, for `./dev dist` and, as a build backend, for `pip install .`."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r"\bversion: '(.+?)'", (ROOT / "meson.build").read_text())[0]
METADATA = f"""Metadata-Version: 2.1
Name: weftcl
Version: {VERSION}
Summary: An open OpenCL runtime for x86-64 and AArch64 CPUs
License: MIT
Requires-Python: >=3.8
"""
ENTRY_POINTS = """[console_scripts]
weftcl = weftcl.__main__:main
[pytest11]
weftcl = weftcl.pytest_weftcl
"""


def pack_wheel(prefix: Path, platform: str, destination: Path) -> str:
    tag = f"py3-none-{platform}"
    information = f"weftcl-{VERSION}.dist-info"
    texts = {
        f"{information}/METADATA": METADATA,
        f"{information}/WHEEL": f"Wheel-Version: 1.0\nGenerator: weftcl\nRoot-Is-Purelib: false\nTag: {tag}\n",
        f"{information}/entry_points.txt": ENTRY_POINTS,
    }
    folders = ["bin"]
    if "linux" in platform:
        folders.append("lib")
        # The loader in PyOpenCL's wheel lives in this folder and reads it.
        texts["pyopencl/.libs/weftcl.icd"] = "$ORIGIN/../../weftcl/lib/libweftcl.so\n"
    with tempfile.TemporaryDirectory() as temporary:
        tree = Path(temporary)
        shutil.copytree(ROOT / "recipe/wheel/weftcl", tree / "weftcl", ignore=shutil.ignore_patterns("__pycache__"))
        for folder in folders:
            shutil.copytree(prefix / folder, tree / "weftcl" / folder)
        shutil.copy(prefix / "share/weftcl/pytest/pytest_weftcl.py", tree / "weftcl")
        shutil.copytree(prefix / "share/licenses/weftcl", tree / information / "licenses")
        for name, text in texts.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text, encoding="utf-8")
        subprocess.run([sys.executable, "-m", "wheel", "pack", "--dest-dir", destination, tree], check=True)
    return f"weftcl-{VERSION}-{tag}.whl"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        prefix = Path(temporary, "prefix")
        folders = {"PREFIX": str(prefix), "WEFTCL_BUILD_FOLDER": f"{temporary}/build"}
        subprocess.run(["bash", ROOT / "build.sh"], env=os.environ | folders, check=True)
        # Nothing is known about the glibc of this machine's compiler, so it is no manylinux wheel.
        return pack_wheel(prefix, f"linux_{os.uname().machine}", Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"weftcl-{VERSION}"
    archive = Path(sdist_directory, f"{name}.tar.gz").resolve()
    options = [f"--prefix={name}/", f"--add-virtual-file={name}/PKG-INFO:{METADATA}", f"--output={archive}"]
    subprocess.run(["git", "archive", *options, "HEAD"], cwd=ROOT, check=True)
    return archive.name
