"""Assembles SPIR-V text for the tests. The types and constants that a text uses are declared from their names.

%u32 %f16 %bool %void   scalars        %v4f32   a vector        %u32_7 %f32_2   constants
%global_u32 %local_f32 %private_v2u8 %generic_u32 %constant_u8 %input_v3u64     pointers
"""

import re
from pathlib import Path

import harness

MODULES = Path(__file__).parent / "modules"
STORAGE = {
    "global": "CrossWorkgroup",
    "local": "Workgroup",
    "private": "Function",
    "generic": "Generic",
    "constant": "UniformConstant",
    "input": "Input",
}
NUMBER = r"(?:[uf]\d+|bool|void)"
PLAIN = rf"(?:v\d+)?{NUMBER}"
CAPABILITIES = "Addresses Linkage Kernel Int8 Int16 Int64 Float16 Float64 Vector16 GenericPointer Groups"
TYPES_MARK = "; types"


def declare(name, declared):
    if name in declared:
        return
    if name in ("bool", "void"):
        text = f"OpType{name.title()}"
    elif match := re.fullmatch(r"([uf])(\d+)", name):
        text = f"OpTypeInt {match[2]} 0" if match[1] == "u" else f"OpTypeFloat {match[2]}"
    elif match := re.fullmatch(rf"v(\d+)({NUMBER})", name):
        text = f"OpTypeVector %{match[2]} {match[1]}"
    elif match := re.fullmatch(rf"({NUMBER})_(\d+)", name):
        text = f"OpConstant %{match[1]} {match[2]}"
    elif match := re.fullmatch(rf"({'|'.join(STORAGE)})_({PLAIN})", name):
        text = f"OpTypePointer {STORAGE[match[1]]} %{match[2]}"
    else:
        return
    for part in re.findall(r"%(\w+)", text):
        declare(part, declared)
    declared[name] = f"%{name} = {text}\n"


def complete(text):
    """Add the usual preamble to a text, and the declarations that it needs at its line `; types`."""
    declared = {}
    for name in re.findall(r"%(\w+)", text):
        declare(name, declared)
    capabilities = "".join(f"OpCapability {name}\n" for name in CAPABILITIES.split())
    preamble = capabilities + '%std = OpExtInstImport "OpenCL.std"\nOpMemoryModel Physical64 OpenCL\n'
    return preamble + text.replace(TYPES_MARK, "".join(declared.values()), 1)


def assemble(text, version="1.6"):
    command = ["spirv-as", "--target-env", f"spv{version}", "-o", "-", "-"]
    return harness.run(*command, input=complete(text).encode(), text=False).stdout


def module(name, **options):
    return assemble((MODULES / f"{name}.spvasm").read_text(), **options)


def program(binary):
    """The program itself, without PyOpenCL's wrapper and its cache."""
    return harness.opencl()._cl._create_program_with_il(harness.context(), binary)


def build(binary, specializations=None):
    built = program(binary)
    for spec_id, value in (specializations or {}).items():
        built.set_specialization_constant(spec_id, value)
    built._build(b"", None)
    return built
