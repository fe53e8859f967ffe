import pytest
from tool_support import copy_install, weftcl, weftcl_json

from harness import built, device, run


def problems(env, prefix=None):
    """The health, and each warning or error as one text."""
    report = weftcl_json("doctor", env={"WEFTCL_PYTHON": "false"} | env, prefix=prefix, check=False)
    found = [finding for finding in report["findings"] if finding["level"] in ("warning", "error")]
    return report["healthy"], "\n".join("{subject}: {message}; {remedy}".format(**finding) for finding in found)


def test_a_working_setup_has_no_problem():
    assert problems({"WEFTCL_PYTHON": None}) == (True, "")
    assert "SYCL_DEVICE_ALLOWLIST" in weftcl("doctor", env={"SYCL_DEVICE_ALLOWLIST": None}).stdout
    assert "SYCL" not in weftcl("doctor", env={"SYCL_DEVICE_ALLOWLIST": ""}).stdout


def test_it_says_what_pyopencl_gets(tmp_path):
    (tmp_path / "pyopencl.py").write_text("raise SystemExit")
    assert f"create_some_context() gets weftcl, {device().name}" in weftcl("doctor", cwd=tmp_path).stdout
    text = problems({"WEFTCL_PYTHON": None, "PYOPENCL_CTX": "nvidia"})[1]
    assert "PyOpenCL: create_some_context() gets no device" in text
    assert "export PYOPENCL_CTX='weftcl'" in text


@pytest.mark.parametrize(
    ("selected", "problem"),
    [("cpu, weftcl, Zen", ""), ("cpu, Intel(R) OpenCL, Zen", "gets Intel(R) OpenCL, Zen"), ("No device", "no device")],
)
def test_it_says_what_sycl_gets(selected, problem, tmp_path):
    sycl_ls = copy_install(tmp_path / "it's here") / "bin/sycl-ls"
    sycl_ls.write_text(f"#!/bin/sh\necho 'Platforms: 1'; echo 'cpu_selector()          : {selected}'\n")
    sycl_ls.chmod(0o755)
    prefix = sycl_ls.parent.parent
    text = problems({"OCL_ICD_VENDORS": prefix / "lib/libweftcl.so"}, prefix)[1]
    assert problem in text
    assert ("weftcl env --keep-others" in text) == bool(problem)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "finds no weftcl"),
        ("/gone/libweftcl.so\n", "is stale: it names /gone/libweftcl.so"),
        ("{library}\r\n", "carriage return"),
        ("\ufeff{library}\n", "byte order mark"),
        ("{library} \n", "white space"),
        ("\t{library}\n", "white space"),
        ("/\0o\0p\0t\0", "UTF-16"),
        ("", "is empty"),
    ],
)
def test_the_remedy_mends_a_bad_icd_file(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "weftcl.icd").write_bytes(content.format(library=built("libweftcl")).encode())
    env = {"OCL_ICD_VENDORS": tmp_path}
    healthy, text = problems(env)
    assert not healthy
    assert weftcl("doctor", env=env | {"WEFTCL_PYTHON": "false"}, check=False).returncode == 1
    assert cause in text
    assert f"weftcl register --dir '{tmp_path}'" in text
    weftcl("register", "--dir", tmp_path)
    assert problems(env) == (True, "")


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"OCL_ICD_FILENAMES": "libweftcl.so"}, "OCL_ICD_FILENAMES: is ignored"),
        ({"OPENCL_VENDOR_PATH": "/"}, "OPENCL_VENDOR_PATH: is ignored"),
        ({"OCL_ICD_VENDORS": "/no/such/folder"}, "no such folder"),
        ({"WEFTCL_LOADER": "/no/libOpenCL.so.1"}, "cannot load an ICD loader"),
        ({"WEFTCL_COMPILER": "/no/compiler"}, "/no/compiler: No such file"),
    ],
)
def test_a_variable_that_does_harm_or_nothing(env, cause):
    assert cause in problems(env)[1]


def test_register_is_no_remedy_for_another_file(tmp_path):
    weftcl("register", "--dir", tmp_path)
    (tmp_path / "old-weftcl.icd").write_text("/gone/libweftcl.so\n")
    assert problems({"OCL_ICD_VENDORS": tmp_path})[1].endswith("does not exist; correct the file, or remove it")


def test_a_bare_icd_name_is_in_the_loaders_folder(tmp_path):
    weftcl("register", "--dir", tmp_path)
    assert problems({"OCL_ICD_VENDORS": "weftcl.icd", "OPENCL_VENDOR_PATH": tmp_path}) == (True, "")


def test_a_missing_compiler_in_cl_cfg(tmp_path):
    (copy_install(tmp_path) / "lib/cl.cfg").write_text("WEFTCL_COMPILER = /no/compiler\n")
    assert problems({"OCL_ICD_VENDORS": tmp_path / "lib/libweftcl.so"}, tmp_path) == (
        False,
        "compiler: /no/compiler: No such file or directory; unset WEFTCL_COMPILER, also in cl.cfg",
    )


def test_a_missing_library(tmp_path):
    prefix = copy_install(tmp_path)
    run("patchelf", "--add-needed", "libabsent.so.1", prefix / "lib/libweftcl.so")
    healthy, text = problems({"OCL_ICD_VENDORS": prefix / "lib/libweftcl.so"}, prefix)
    assert not healthy
    assert "libabsent.so.1: cannot open" in text


def test_a_missing_symbol_version(tmp_path):
    library = copy_install(tmp_path) / "lib/libweftcl.so"
    library.write_bytes(library.read_bytes().replace(b"GLIBC_2.2.5\0", b"GLIBC_9.9.9\0"))
    healthy, text = problems({"OCL_ICD_VENDORS": library}, tmp_path)
    assert not healthy
    assert "GLIBC_9.9.9" in text
    assert "too old" in text


def test_another_install_comes_first(tmp_path):
    assert f"another install, {built('libweftcl')}" in problems({}, copy_install(tmp_path))[1]
