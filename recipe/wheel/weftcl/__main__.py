"""Starts the `weftcl` command, which must stay beside its library."""

import os
import subprocess
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).resolve().parent
    # The loader that matters here is the one in PyOpenCL's wheel, set up as `import pyopencl` does it.
    for loader in package.parent.glob("pyopencl/.libs/libOpenCL*"):
        os.environ.setdefault("WEFTCL_LOADER", str(loader))
        os.environ.setdefault("PYOPENCL_HOME", str(package.parent / "pyopencl"))
    os.environ.setdefault("WEFTCL_PYTHON", sys.executable)
    if sys.platform == "win32":
        # There, exec would return to the shell before the command has ended.
        sys.exit(subprocess.call([package / "bin" / "weftcl.exe", *sys.argv[1:]]))
    os.execv(package / "bin" / "weftcl", ["weftcl", *sys.argv[1:]])


if __name__ == "__main__":
    main()
