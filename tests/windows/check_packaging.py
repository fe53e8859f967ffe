"""bld.bat and the release script, as far as they go without Clang for Windows. Runs on Windows Python; see run.py."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run

WORK = BUILD.parent
LIBRARY = Path(sys.prefix, "Library")


def build(folder, meson):
    """`meson` is the text of the batch file that has that name."""
    (folder / "meson.bat").write_text(f"@echo off\n{meson}\n")
    settings = {
        "LIBRARY_PREFIX": LIBRARY,
        "WEFTCL_BUILD_FOLDER": folder / "a b",
        "PATH": f"{folder};{os.environ['PATH']}",
    }
    return run("cmd", "/c", ROOT / "bld.bat", env=settings, cwd=folder, check=False)


def test_with_the_real_meson_the_build_gets_as_far_as_clang(tmp_path):
    result = build(tmp_path, "python -m mesonbuild.mesonmain %*\nexit /b %errorlevel%")
    assert result.returncode == 1
    assert "Project name: weftcl" in result.stdout and "Unknown compiler(s): [['clang']]" in result.stdout


def test_with_the_cross_build_in_mesons_place_it_goes_to_its_end(tmp_path):
    private = LIBRARY / "bin/weftcl"
    (private / "libxml2.dll").unlink()
    install = f'if %1 == install copy "{WORK}\\package\\bin\\weftcl.*" "{LIBRARY}\\bin"\nexit /b 0'
    result = build(tmp_path, install)
    for name in ("weftcl.dll", "weftcl.exe"):
        (LIBRARY / "bin" / name).unlink()
    assert result.returncode == 0, result.stderr
    assert (private / "libxml2.dll").exists()


def test_a_failed_step_ends_the_build(tmp_path):
    result = build(tmp_path, "echo ran %1\nexit /b 3")
    assert (result.returncode, result.stdout.split()) == (1, ["ran", "setup"])


@pytest.fixture
def release(tmp_path):
    shutil.copytree(WORK / "dist", tmp_path / "dist", copy_function=shutil.copyfile)  # Wine lacks CopyFile2.
    script = [sys.executable, ROOT / "recipe/windows_release.py", "--dist", tmp_path / "dist"]
    settings = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": WORK / "wheels", "PIP_NO_COMPILE": 0, "PYOPENCL_CTX": "weftcl"}
    yield lambda *words, **more: run(*script, *words, env=settings | more, cwd=tmp_path, check=False, timeout=900)
    run(Path(os.environ["WEFTCL_TEST_INSTALL"], "weftcl.exe"), "register")


def test_only_what_passed_the_gate_is_published(release, tmp_path):
    assert "the zip package has not passed" in release("publish", "out").stderr
    result = release("gate", "--only=zip", "--only=wheel")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "the conda package has not passed" in release("publish", "out").stderr

    # No conda package can be made here, so its record is copied.
    (tmp_path / "dist/conda").mkdir()
    shutil.copyfile(tmp_path / "dist/gate/zip", tmp_path / "dist/gate/conda")
    assert release("publish", "out").returncode == 0
    assert len((tmp_path / "out/SHA256SUMS-windows").read_text().splitlines()) == 3

    assert release("gate", "--only=zip", WEFTCL_COMPILER="absent").returncode == 1
    assert "the zip package has not passed" in release("publish", "again").stderr
