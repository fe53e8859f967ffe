import os
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pyopencl as cl
import pytest
from tool_support import copy_install, weftcl, weftcl_json

from harness import built, context, device, run, run_kernel

pytestmark = pytest.mark.usefixtures("no_background_compiles")

COMMANDS = ["register", "unregister", "env", "doctor", "smoke", "matrix", "cache", "compile"]
AWKWARD_NAME = 'it\'s "é" $(x) \\ <a&b>'


def test_help_and_version():
    assert weftcl("--version").stdout.split() == ["weftcl", device().driver_version]
    overview = weftcl("--help").stdout
    for command in COMMANDS:
        assert f"  {command} " in overview
        assert "usage" in weftcl(command, "--help").stdout.lower()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "usage"),
        (["regster"], "regster"),
        (["env", "--jsn"], "--jsn"),
        (["env", "extra"], "extra"),
        (["register", "--dir"], "--dir"),
        (["register", "--dir="], "--dir"),
        (["register", "--dir", "a", "--prefix", "b"], "only one"),
        (["smoke", "stencil", "nothing"], '"nothing" is not a check; the checks are vector_math'),
        (["matrix", "pentium"], "haswell"),
        (["cache", "burn"], "clear"),
        (["compile"], "file"),
    ],
)
def test_bad_usage_names_the_cause(arguments, cause, tmp_path):
    result = weftcl(*arguments, check=False, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("flag", "below"), [("--dir", "."), ("--prefix", "etc/OpenCL/vendors")])
def test_register_is_repeatable_and_leaves_other_vendors(flag, below, tmp_path):
    place = tmp_path / AWKWARD_NAME
    weftcl("register", flag, place)
    vendors = place / below
    (vendors / "other.icd").write_text("libother.so\n")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: weftcl("register", flag, place), range(8)))

    assert sorted(os.listdir(vendors)) == ["other.icd", "weftcl.icd"]
    assert (vendors / "weftcl.icd").read_text() == f"{built('libweftcl')}\n"
    assert (vendors / "weftcl.icd").stat().st_mode & 0o777 == 0o644
    assert "weftcl" in run("clinfo", "--list", env={"OCL_ICD_VENDORS": vendors}).stdout

    for answer in ("unregistered", "nothing to unregister"):
        assert weftcl("unregister", flag, place).stdout.startswith(answer)
        assert os.listdir(vendors) == ["other.icd"]
    assert (vendors / "other.icd").read_text() == "libother.so\n"


def test_register_under_a_strict_umask_is_for_everyone(tmp_path):
    tmp_path.chmod(0o700)
    weftcl("register", "--prefix", tmp_path, umask=0o077)
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    assert modes == {"etc": 0o755, "OpenCL": 0o755, "vendors": 0o755, "weftcl.icd": 0o644}
    assert tmp_path.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("name", "arguments", "cause"), [("a:b", ["env"], "colon"), ("a\nb", ["register", "--dir", "."], "line break")]
)
def test_a_path_that_cannot_be_written_down_is_refused(name, arguments, cause, tmp_path):
    result = weftcl(*arguments, prefix=copy_install(tmp_path / name), cwd=tmp_path, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("name", [AWKWARD_NAME, "\t\x7f€😀"])
def test_json_keeps_every_character_of_a_path(name, tmp_path):
    folder = f"{tmp_path}/{name}"
    assert weftcl_json("cache", env={"WEFTCL_CACHE_DIR": folder}, encoding="utf-8")["folder"] == folder


def test_register_reports_a_place_it_cannot_write(tmp_path):
    (tmp_path / "file").write_text("kept")
    result = weftcl("register", "--dir", tmp_path / "file/vendors", check=False)
    assert result.returncode == 1
    assert "Not a directory" in result.stderr


def test_env_selects_its_own_install_whatever_the_path(tmp_path):
    prefix = copy_install(tmp_path / AWKWARD_NAME)
    script = 'eval "$("$0" env)"; eval "$(weftcl env)"; printenv OCL_ICD_VENDORS SYCL_DEVICE_ALLOWLIST PATH; clinfo -l'
    lines = run("sh", "-c", script, prefix / "bin/weftcl", env={"OCL_ICD_VENDORS": None}).stdout.splitlines()
    assert lines[:3] == [f"{prefix}/lib/libweftcl.so", "", f"{prefix}/bin:{os.environ['PATH']}"]
    assert "weftcl" in lines[3]
    assert weftcl_json("env", prefix=prefix)["OCL_ICD_FILENAMES"] == lines[0]


def test_smoke_passes_with_no_registration(tmp_path):
    report = weftcl_json("smoke", "--junit", tmp_path / "smoke.xml", env={"OCL_ICD_VENDORS": tmp_path})
    names = [check["name"] for check in report["checks"] if check["verdict"] == "passed"]
    assert {"vector_math", "divergence", "atomics", "images", "sub_groups", "nested_barriers"} <= set(names)
    assert [test.get("name") for test in ElementTree.parse(tmp_path / "smoke.xml").iter("testcase")] == names
    assert device().version.split()[-1] == report["target"]


def test_junit_goes_to_the_very_path(tmp_path):
    weftcl("smoke", "stencil", "--junit", "50%20.xml", cwd=tmp_path)
    assert ElementTree.parse(tmp_path / "50%20.xml").find("testsuite").get("tests") == "1"
    assert "cannot write /dev/full" in weftcl("smoke", "stencil", "--junit", "/dev/full", check=False).stderr


def test_smoke_notices_wrong_results():
    # This overrides the group size that the check has asked for and computes its expectation from.
    result = weftcl("smoke", "reduction", env={"CL_CONFIG_CPU_FORCE_WORK_GROUP_SIZE": "32"}, check=False)
    assert result.returncode == 1
    assert "wrong result" in result.stdout
    assert result.stdout.endswith("0 passed, 1 failed\n")


def test_cache_shows_and_clears_only_its_entries(tmp_path):
    env = {"WEFTCL_CACHE_DIR": tmp_path / "cache"}
    assert weftcl_json("cache", env=env)["entries"] == 0
    weftcl("smoke", "stencil", env=env)
    usage = weftcl_json("cache", env=env)
    assert usage["folder"] == str(tmp_path / "cache")
    assert 0 < usage["entries"] < usage["bytes"] < usage["limit_bytes"]

    (tmp_path / "cache/notes.txt").write_text("kept")
    assert weftcl_json("cache", "clear", env=env)["entries"] == 0
    assert (tmp_path / "cache/notes.txt").read_text() == "kept"


def test_compile_emits_a_binary_that_runs(tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global int *out) { out[get_global_id(0)] *= 3; }")
    weftcl("compile", "k.cl", "--emit", "binary", "-o", "k.bin", cwd=tmp_path)
    values = np.arange(100, dtype=np.int32)
    run_kernel(cl.Program(context(), [device()], [(tmp_path / "k.bin").read_bytes()]).build(), values)
    np.testing.assert_array_equal(values, np.arange(100) * 3)


def test_compile_prints_diagnostics(tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(void)\n{ undeclared = 1; }")
    result = weftcl("compile", "k.cl", cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert "k.cl:2:3: error" in result.stderr
