"""The `weftcl` command of the unpacked zip. Runs on Windows Python; see run.py."""

import json
import os
import winreg
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import run

INSTALL = Path(os.environ["WEFTCL_TEST_INSTALL"])
LIBRARY = str(INSTALL / "weftcl.dll")


def weftcl(*words, **options):
    return run(INSTALL / "weftcl.exe", *words, **options)


@pytest.fixture
def registry():
    """Afterwards it holds just this install again."""
    with winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, r"SOFTWARE\Khronos\OpenCL\Vendors") as key:
        yield key
        for name in drivers(key):
            winreg.DeleteValue(key, name)
        add(key, LIBRARY)


def drivers(key):
    return dict(winreg.EnumValue(key, i)[:2] for i in range(winreg.QueryInfoKey(key)[1]))


def add(key, path, value=0):
    winreg.SetValueEx(key, path, 0, winreg.REG_DWORD, value)


def findings(**options):
    result = weftcl("doctor", "--json", check=False, **options)
    report = json.loads(result.stdout)
    assert report["healthy"] == (result.returncode == 0)
    return {finding["subject"]: finding for finding in report["findings"]}


def test_smoke(tmp_path):
    lines = weftcl("smoke", "--hot", "--junit", tmp_path / "日本.xml").stdout.splitlines()
    names = [case.get("name") for case in ElementTree.parse(tmp_path / "日本.xml").iter("testcase")]
    assert lines[-1] == f"{len(names)} passed, 0 failed"
    assert {"sub_groups", "sub_groups/hot"} <= set(names)


def test_the_fpga_emulator_has_an_entry_of_its_own(registry):
    weftcl("register", "--fpga")
    code = "import pyopencl; print(sorted('FPGA' in platform.name for platform in pyopencl.get_platforms()))"
    assert run("python", "-c", code).stdout == "[False, True]\n"


def test_doctor_finds_all_well():
    found = findings()
    assert {"library", "compiler", "threads", "loader", "registry", "device", "PyOpenCL"} <= set(found)
    assert [finding for finding in found.values() if finding["level"] not in ("ok", "note")] == []


def test_doctor_names_what_is_wrong_in_the_registry(registry):
    add(registry, LIBRARY, 1)
    add(registry, r"C:\gone\other.dll")
    found = findings(env={"WEFTCL_PYTHON": "absent"})
    assert "turned off" in found[LIBRARY]["message"] and "stale" in found[r"C:\gone\other.dll"]["message"]
    assert (found["platform"]["level"], found["platform"]["remedy"]) == ("error", "weftcl register")
    assert "weftcl register" in weftcl("smoke", check=False).stderr


def test_the_library_works_under_intels_name(registry):
    winreg.DeleteValue(registry, LIBRARY)
    add(registry, str(INSTALL / "intelocl64.dll"))
    assert findings(env={"WEFTCL_PYTHON": "absent"})["device"]["level"] == "ok"


def test_the_scripts_touch_only_their_own_registry_value(registry):
    other = {r"C:\other\not-weftcl.dll": 0}
    for path in [*other, r"C:\earlier\weftcl.dll"]:
        add(registry, path)
    for script, own in [("install.bat", {LIBRARY: 0})] * 2 + [("uninstall.bat", {})] * 2:
        run("cmd", "/c", INSTALL / script, r"C:\tbb\redist")
        assert drivers(registry) == other | own


def test_register_in_a_prefix(tmp_path):
    weftcl("register", "--prefix", tmp_path / "日本")
    assert (tmp_path / "日本/etc/OpenCL/vendors/weftcl.icd").read_text() == LIBRARY + "\n"


def test_env(tmp_path):
    other = {"OCL_ICD_FILENAMES": "C:\\it's \u2019$other.dll"}
    result = weftcl("env", env=other)
    assert result.stdout.splitlines()[0] == f"$env:OCL_ICD_FILENAMES = '{LIBRARY};C:\\it''s \u2019\u2019$other.dll'"
    assert "elevated" in result.stderr
    assert b"\r" not in weftcl("env", "--shell=sh", text=False).stdout
    assert json.loads(weftcl("env", "--json").stdout)["OCL_ICD_FILENAMES"] == LIBRARY
    assert weftcl("env", "--shell=cmd").stdout.splitlines()[0] == f'set "OCL_ICD_FILENAMES={LIBRARY}"'


def test_cache(tmp_path):
    home = {"LOCALAPPDATA": tmp_path / "日本", "WEFTCL_CACHE_DIR": None}
    weftcl("smoke", "sub_groups", env=home)
    shown = json.loads(weftcl("cache", "--json", env=home).stdout)
    assert shown["folder"] == str(tmp_path / "日本/weftcl") and shown["entries"] > 0
    assert json.loads(weftcl("cache", "clear", "--json", env=home).stdout)["entries"] == 0


def test_compile_passes_on_words_errors_and_status(tmp_path):
    (tmp_path / "é k.cl").write_text("kernel void k() { nothing; }")
    result = weftcl("compile", "é k.cl", cwd=tmp_path, check=False)
    assert result.returncode == 1 and "é k.cl:1" in result.stderr


def test_matrix_says_that_it_needs_linux():
    assert "needs Linux" in weftcl("matrix", check=False).stderr
