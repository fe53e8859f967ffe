"""apply.py DEPFILE FOLDER FILE...: copies third-party files into FOLDER and applies every patch that lies here."""

import shutil
import subprocess
import sys
from pathlib import Path


def main(depfile: Path, folder: Path, *originals: Path) -> None:
    here = Path(__file__).resolve().parent
    patches = sorted(here.glob("*.patch"))
    for original in originals:
        shutil.copyfile(original, folder / original.name)
    for patch in patches:
        if subprocess.run(["patch", "--force", "--fuzz=0", "-p1", "-d", folder, "-i", patch]).returncode:
            sys.exit(f"{patch} does not apply")
    # The folder is an input too, so that a patch which appears or goes is noticed.
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in [here, *patches])
    depfile.write_text(f"{folder / originals[0].name}: {inputs}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
