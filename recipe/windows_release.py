"""Builds the Windows packages, tests them, and publishes those that passed. Runs on Windows; see docs/releasing.md."""

import argparse
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from release import CHECKSUMS, GATE, ReleaseError, checksums, require_built, require_unchanged, run
from wheel_backend import ROOT, VERSION, pack_wheel
from windows_bundle import LOADER, dependencies

ZIP = f"weftcl-{VERSION}-windows-x86_64.zip"
PACKAGES = ("zip", "wheel", "conda")


def pack_zip(prefix: Path, destination: Path) -> None:
    """Like Intel's, it has no top folder, and install.bat lies beside intelocl64.dll."""
    with zipfile.ZipFile(destination / ZIP, "w", zipfile.ZIP_DEFLATED) as archive:
        for folder, inside in ((prefix / "bin", Path()), (prefix / "share", Path("share"))):
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                archive.write(path, inside / path.relative_to(folder))
        archive.write(prefix / "bin/weftcl.dll", "intelocl64.dll")
        for script in ("install.bat", "uninstall.bat"):
            archive.write(ROOT / "recipe/windows" / script, script)


def repack(prefix: Path, dist: Path) -> None:
    """Makes the wheel and the zip from the conda package's Library folder, which it changes."""
    programs, private = prefix / "bin", prefix / "bin/weftcl"
    # Outside conda, no other package puts these beside the command.
    (private / "loader" / LOADER).replace(programs / LOADER)
    for library in dependencies([programs / "weftcl.exe"], private):
        shutil.copyfile(library, programs / library.name)
    dist.mkdir(parents=True, exist_ok=True)
    pack_wheel(prefix, "win_amd64", dist)
    pack_zip(prefix, dist)
    (dist / CHECKSUMS).write_text(checksums(dist), newline="\n")


def conda_package(dist: Path) -> Path:
    for package in dist.glob("conda/win-64/weftcl-*.conda"):
        return package
    raise ReleaseError(f"{dist} holds no conda package")


def build(dist: Path) -> None:
    work = ROOT / "build-conda"
    options = ["--channel=conda-forge", "--test=skip", "--no-build-id", "--no-include-recipe", f"--output-dir={work}"]
    run("rattler-build", "build", f"--recipe={ROOT}/recipe/recipe.yaml", *options, WEFTCL_VERSION=VERSION)
    shutil.rmtree(dist, ignore_errors=True)
    for platform in ("win-64", "noarch"):
        shutil.copytree(work / platform, dist / "conda" / platform)
    with tempfile.TemporaryDirectory() as temporary:
        run("rattler-build", "package", "extract", conda_package(dist), "--dest", temporary)
        repack(Path(temporary, "Library"), dist)


def run_registered(tool: Path, *commands: list[str | Path]) -> None:
    """A runner's processes are elevated, and find a driver only in the registry."""
    try:
        for command in commands:
            run(*command)
    finally:
        run(tool, "unregister")


def test_zip(dist: Path, folder: Path) -> None:
    shutil.unpack_archive(dist / ZIP, folder)
    tool = folder / "weftcl.exe"
    smoke: list[str | Path] = [tool, "smoke", "--hot", "--junit", folder / "smoke.xml"]
    run_registered(tool, ["cmd", "/c", folder / "install.bat"], [tool, "doctor"], smoke)


def test_wheel(dist: Path, folder: Path) -> None:
    python, tool = folder / "Scripts/python.exe", folder / "Scripts/weftcl.exe"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "pyopencl", "mako", *dist.glob("*.whl"))
    run_registered(tool, [tool, "register"], [tool, "smoke"], [python, ROOT / "recipe/bitonic_sort.py"])


def test_conda(dist: Path, folder: Path) -> None:
    package = f"--package-file={conda_package(dist)}"
    run("rattler-build", "test", "--channel=conda-forge", package, f"--output-dir={folder}")


def gate(dist: Path, packages: list[str]) -> None:
    require_built(dist)
    tested = checksums(dist)
    (dist / GATE).mkdir(exist_ok=True)
    for package in packages:
        record = dist / GATE / package
        record.unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            {"zip": test_zip, "wheel": test_wheel, "conda": test_conda}[package](dist, Path(temporary, "weft cl"))
        record.write_text(tested)


def publish(dist: Path, destination: Path) -> None:
    """Makes the files to attach to a release, beside Linux's."""
    require_built(dist)
    for package in PACKAGES:
        if not (dist / GATE / package).is_file():
            raise ReleaseError(f"the {package} package has not passed the gate")
        require_unchanged(dist, dist / GATE / package, "the gate ran")
    destination.mkdir()
    for path in dist.glob("weftcl-*"):
        shutil.copyfile(path, destination / path.name)
    shutil.make_archive(str(destination / "conda-channel-windows"), "gztar", dist, "conda")
    (destination / f"{CHECKSUMS}-windows").write_text(checksums(destination), newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="the folder of packages")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("dist").set_defaults(run=lambda given: build(given.dist))
    gating, publishing = commands.add_parser("gate"), commands.add_parser("publish")
    gating.add_argument("--only", choices=PACKAGES, action="append", help="test just this package")
    gating.set_defaults(run=lambda given: gate(given.dist.resolve(), given.only or list(PACKAGES)))
    publishing.add_argument("destination", type=Path, help="a new folder")
    publishing.set_defaults(run=lambda given: publish(given.dist, given.destination))
    given = parser.parse_args()
    try:
        given.run(given)
    except (ReleaseError, OSError) as error:
        sys.exit(f"{given.command}: refused: {error}")


if __name__ == "__main__":
    main()
