"""Runs the `weftcl` command, from the build or from a copy of it that a test may damage."""

import json
import shutil

import pytest

from harness import SANITIZED, built, run

needs_qemu = pytest.mark.skipif(
    SANITIZED or not shutil.which("qemu-x86_64"), reason="needs qemu-user, which cannot map ASan's shadow memory"
)


def weftcl(*arguments, prefix=None, **options):
    return run(prefix / "bin/weftcl" if prefix else built("weftcl"), *arguments, **options)


def weftcl_json(*arguments, **options):
    return json.loads(weftcl(*arguments, "--json", **options).stdout)


def copy_install(prefix, library="libweftcl"):
    """Lays the build out as an install. The private files are links, because the compiler is large."""
    (prefix / "bin").mkdir(parents=True)
    (prefix / "lib/weftcl").mkdir(parents=True)
    shutil.copy(built("weftcl"), prefix / "bin")
    shutil.copy(built(library), prefix / "lib/libweftcl.so")
    shutil.copy(built("libweftcl-fpga"), prefix / "lib")
    for path in (built("libweftcl").parent / "weftcl").iterdir():
        (prefix / "lib/weftcl" / path.name).symlink_to(path)
    return prefix
