"""Builds the packages, gates them with the CPU matrix, and publishes those that passed. See docs/releasing.md."""

import argparse
import filecmp
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from aarch64 import packages as cross_packages
from wheel_backend import ROOT, VERSION, pack_wheel

MACHINE = platform.machine()
CONDA_PLATFORM = "linux-aarch64" if MACHINE == "aarch64" else "linux-64"
LEGS = {
    "x86_64": ("haswell", "broadwell", "skylake", "skylake-sp", "cascadelake"),
    "aarch64": ("cortex-a72", "neoverse-n1"),
}
# On x86-64, the folder of the packages that are cross-built, and the report of their matrix.
CROSS = "aarch64"
CROSS_REPORT = "matrix-aarch64.xml"
CHECKSUMS = "SHA256SUMS"
# Holds the matrix's report and the checksums of the files that it is about.
GATE = "gate"
# What scripts written for Intel's tarball look for.
INTEL_LINKS = {
    "x64/libintelocl.so": "../lib/libweftcl.so",
    "x64/libintelocl_emu.so": "../lib/libweftcl-fpga.so",
    # The dynamic linker looks for a library's dependencies beside the link, not beside its target.
    "x64/weftcl": "../lib/weftcl",
    "x64/libOpenCL.so.1": "../lib/weftcl/loader/libOpenCL.so.1",
}


class ReleaseError(Exception):
    pass


def run(*command: str | Path, **variables: str) -> None:
    if subprocess.run(command, env=os.environ | variables).returncode:
        raise ReleaseError(f"this failed: {' '.join(map(str, command))}")


def files_in(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def checksums(dist: Path) -> str:
    """Of the packages, as sha256sum prints them."""
    names = [name for name in files_in(dist) if name.parts[0] not in (CHECKSUMS, GATE)]
    return "".join(f"{hashlib.sha256((dist / name).read_bytes()).hexdigest()}  {name}\n" for name in names)


def conda_package(dist: Path) -> Path:
    (package,) = dist.glob(f"conda/{CONDA_PLATFORM}/weftcl-*.conda")
    return package


def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if member.mode & 0o100 else 0o644
    return member.replace(uid=0, gid=0, uname="root", gname="root", mode=mode, deep=False)


def pack_tarballs(prefix: Path, machine: str, destination: Path) -> None:
    """Like Intel's two, they have no top folder. They differ only in the device that `install.sh` registers."""
    (prefix / "x64").mkdir()
    for link, target in INTEL_LINKS.items():
        (prefix / link).symlink_to(target)
    scripts = {"weftcl": "install.sh"}
    if machine == "x86_64":  # for scripts that expect Intel's second one
        scripts["fpgaemu-weftcl"] = "install-fpga.sh"
    for name, script in scripts.items():
        with tarfile.open(destination / f"{name}-{VERSION}-linux-{machine}.tar.gz", "w:gz", compresslevel=6) as archive:
            archive.add(ROOT / "recipe/tarball" / script, "install.sh", filter=owned_by_root)
            for folder in ("bin", "lib", "share", "x64"):
                archive.add(prefix / folder, folder, filter=owned_by_root)


def build(dist: Path) -> None:
    """Compiles once, for the conda package, and repacks its files as the wheel and the tarball."""
    # With no build id the paths are the same each time, so ccache helps.
    work = ROOT / "build-conda"
    shutil.rmtree(work, ignore_errors=True)
    options = ["--channel=conda-forge", "--test=skip", "--no-build-id", "--no-include-recipe", f"--output-dir={work}"]
    options.append("--package-format=conda:12")  # The default level takes minutes, for a few percent.
    run("rattler-build", "build", f"--recipe={ROOT}/recipe/recipe.yaml", *options, WEFTCL_VERSION=VERSION)

    shutil.rmtree(dist, ignore_errors=True)
    for folder in (CONDA_PLATFORM, "noarch"):
        shutil.copytree(work / folder, dist / "conda" / folder, copy_function=shutil.copyfile)
    repack(dist)
    if MACHINE != CROSS:
        cross_build(dist)
    (dist / CHECKSUMS).write_text(checksums(dist))
    print(f"The packages are in {dist}. `./dev gate` tests them.")


def cross_build(dist: Path) -> None:
    prefix = ROOT / "build-aarch64-install"
    for folder in (prefix, dist / CROSS):
        shutil.rmtree(folder, ignore_errors=True)
    cross_packages.install(prefix)
    (dist / CROSS).mkdir(parents=True)
    pack_wheel(prefix, cross_packages.WHEEL_PLATFORM, dist / CROSS)
    pack_tarballs(prefix, CROSS, dist / CROSS)


def repack(dist: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        prefix = Path(temporary)
        run("rattler-build", "package", "extract", conda_package(dist), "--dest", prefix)
        # These only lead a conda environment's Python to the pytest plug-in.
        for folder in prefix.glob("lib/python3.*"):
            shutil.rmtree(folder)
        pack_wheel(prefix, f"manylinux_2_28_{MACHINE}", dist)
        pack_tarballs(prefix, MACHINE, dist)


def require_unchanged(dist: Path, record: Path, since: str) -> None:
    changed = set(record.read_text().splitlines()) ^ set(checksums(dist).splitlines())
    if changed:
        names = sorted({line.split(maxsplit=1)[-1] for line in changed})
        raise ReleaseError(f"since {since}, these have changed: {', '.join(names)}")


def require_all_legs(report: Path, machine: str) -> None:
    if not report.is_file():
        raise ReleaseError("the CPU matrix has not run on these packages; run `./dev gate`")
    suites = {suite.get("name"): suite for suite in ElementTree.parse(report).iter("testsuite")}
    faults = []
    for leg in LEGS[machine]:
        tests = suites[leg].findall("testcase") if leg in suites else []
        causes = [f"{test.get('name')}: {cause.get('message')}" for test in tests for cause in test]
        if causes or not tests:
            faults.append(f"{leg} ({causes[0] if causes else 'did not run'})")
    if faults:
        raise ReleaseError(f"the CPU matrix did not pass on {'; '.join(faults)}")


def require_built(dist: Path) -> None:
    if not (dist / CHECKSUMS).is_file():
        raise ReleaseError(f"{dist} holds no packages; run `./dev dist`")
    require_unchanged(dist, dist / CHECKSUMS, "the build")


def cross_gate(dist: Path) -> None:
    if not (dist / CROSS).is_dir():
        raise ReleaseError(f"{dist} holds no packages for AArch64; run `./dev dist`")
    (dist / GATE).mkdir(exist_ok=True)
    cross_packages.gate(dist / CROSS, dist / GATE / CROSS_REPORT)
    require_all_legs(dist / GATE / CROSS_REPORT, CROSS)


def gate(dist: Path) -> None:
    require_built(dist)
    tested = checksums(dist)
    record = dist / GATE
    shutil.rmtree(record, ignore_errors=True)
    record.mkdir()
    # Among other things these show that the three packages hold the same binaries, so one matrix covers them all.
    tests = [ROOT / "tests/release/packages.py"]
    if MACHINE == "x86_64":  # DPC++ exists for no other
        tests.append(ROOT / "tests/release/beside_dpcpp.py")
    run(sys.executable, "-m", "pytest", "--noconftest", *tests, WEFTCL_DIST=str(dist))
    package = f"--package-file={conda_package(dist)}"
    run("rattler-build", "test", "--channel=conda-forge", package, WEFTCL_GATE_FOLDER=str(record))
    require_all_legs(record / "matrix.xml", MACHINE)
    if (dist / CROSS).is_dir():
        cross_gate(dist)
    (record / CHECKSUMS).write_text(tested)
    print("The packages passed. `./dev publish DESTINATION` releases them.")


def publish(dist: Path, destination: Path) -> None:
    require_built(dist)
    require_all_legs(dist / GATE / "matrix.xml", MACHINE)
    if (dist / CROSS).is_dir():
        require_all_legs(dist / GATE / CROSS_REPORT, CROSS)
    if not (dist / GATE / CHECKSUMS).is_file():
        raise ReleaseError("the gate did not pass; run `./dev gate`")
    require_unchanged(dist, dist / GATE / CHECKSUMS, "the gate ran")

    names = files_in(dist)
    for name in names:
        if (destination / name).exists() and not filecmp.cmp(dist / name, destination / name, shallow=False):
            raise ReleaseError(f"{destination / name} belongs to another release; give each release its own folder")
    # The checksums come last, and each file appears whole, so an interrupted run can be repeated.
    for name in sorted(names, key=lambda name: name == Path(CHECKSUMS)):
        partial = destination / f"{name}.part"
        partial.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(dist / name, partial)
        partial.replace(destination / name)
    print(f"Published {len(names)} files in {destination}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    building, gating, publishing = map(commands.add_parser, ("dist", "gate", "publish"))
    for command in (building, gating):
        command.add_argument("--cross-only", action="store_true", help="only for AArch64, which makes no release")
    building.set_defaults(run=lambda given: (cross_build if given.cross_only else build)(ROOT / "dist"))
    for command in (gating, publishing):
        command.add_argument("--dist", type=Path, default=ROOT / "dist", help="the folder of packages")
    gating.set_defaults(run=lambda given: (cross_gate if given.cross_only else gate)(given.dist.resolve()))
    publishing.add_argument("destination", type=Path, help="a folder")
    publishing.set_defaults(run=lambda given: publish(given.dist, given.destination))
    given = parser.parse_args()
    try:
        given.run(given)
    except (ReleaseError, OSError, subprocess.CalledProcessError, ElementTree.ParseError) as error:
        sys.exit(f"dev {given.command}: refused: {error}")


if __name__ == "__main__":
    main()
