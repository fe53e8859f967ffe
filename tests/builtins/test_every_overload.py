"""Every function that Clang's reference header declares for the device's features can be called and is defined.

The compiler itself uses Clang's quicker table of built-ins, whose types differ from the header's here and there.
"""

import re

import pytest

import harness

NOT_IN_THE_SPECIFICATION = r"block_\w+_ul16|read_only .*block_write"


def prototypes(standard):
    device = harness.device()
    names = device.extensions.split() + [feature.name for feature in device.opencl_c_features]
    switches = ",".join(["-all", *(f"+{name}" for name in names)])
    command = ["clang", "-E", "-P", "-xcl", "--target=spir64", f"-cl-std={standard}", "-cl-no-stdinc", "-w"]
    command += ["-U__SPIR__", "-Xclang", f"-cl-ext={switches}", "-include", "opencl-c.h"]
    command += [f"-D{name}=1" for name in names if standard == "CL3.0" or name.startswith("cl_")]
    text = re.sub(r"__attribute__\(\((?:[^()]|\([^()]*\))*\)\)", "", harness.run(*command, "-", input="").stdout)
    return re.findall(r"^[\w *]+?\b(\w+) *\(([^(){};.]*)\) *;", text, re.MULTILINE)


def type_of(parameter):
    qualifier = r"(?:(?:__)?(?:global|local|constant|private|generic|read_only|write_only|read_write)|const|volatile)\b"
    return re.match(rf"\s*(?:{qualifier}\s*)*(?:unsigned )?\w+(?:\s|\*|{qualifier})*", parameter)[0] + " private *" * (
        "[" in parameter
    )


def caller(number, name, parameters):
    types = [] if parameters.strip() in ("", "void") else [type_of(part) for part in parameters.split(",")]
    signature = ", ".join(f"{kind} a{i}" for i, kind in enumerate(types))
    return f"void f{number}({signature or 'void'}) {{ {name}({', '.join(f'a{i}' for i in range(len(types)))}); }}"


@pytest.mark.parametrize("standard", ["CL1.2", "CL3.0"])
def test_every_overload_is_defined(standard, tmp_path):
    callers = [caller(i, *prototype) for i, prototype in enumerate(prototypes(standard))]
    callers = [line for line in callers if not re.search(NOT_IN_THE_SPECIFICATION, line)]
    (tmp_path / "all.cl").write_text("\n".join(["#pragma OPENCL EXTENSION cl_khr_fp16 : enable", *callers]))
    options = f"--options=-w -cl-std={standard}"
    ir = harness.run_program("weftcl-compiler", tmp_path / "all.cl", options, "--emit=portable").stdout
    # A function that the library has gets its portable name.
    assert len(re.findall(r'^declare .*@"?cl\.', ir, re.MULTILINE)) > 9000
    assert re.findall(r"^declare .*@(_Z\w+)", ir, re.MULTILINE) == []
