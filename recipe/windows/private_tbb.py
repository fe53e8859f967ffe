"""private_tbb.py PLUG-IN TBB PRIVATE-PLUG-IN PRIVATE-TBB: copies the plug-in and oneTBB, with a new name for oneTBB.

Windows binds an import to any loaded library of that name, so a host that loaded its own oneTBB later would get ours.
"""

import shutil
import sys
from pathlib import Path


def main(plugin: Path, tbb: Path, private_plugin: Path, private_tbb: Path) -> None:
    old, new = (path.name.encode() + b"\0" for path in (tbb, private_tbb))
    content = plugin.read_bytes()
    if len(old) != len(new) or content.count(old) != 1:
        sys.exit(f"{plugin} must import {tbb.name} once, and {private_tbb.name} be a name of the same length")
    private_plugin.write_bytes(content.replace(old, new))
    shutil.copyfile(tbb, private_tbb)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
