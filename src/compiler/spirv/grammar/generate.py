"""Turn the Khronos SPIR-V grammar into the C tables that grammar.h declares.

Usage: generate.py GRAMMAR_FOLDER OUTPUT
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
RESULT_KINDS = ("IdResultType", "IdResult")
# The blocking read and write of a pipe. The grammar has a type and a result where modules have a pipe and a pointer.
MISDESCRIBED_OPCODES = (5946, 5947)


def operand_letters(kind: str) -> str:
    if kind == "ImageOperands":
        return "li"  # a mask, then the ids that it announces
    return "i" if kind.startswith("Id") else "l"


def instruction_rows(instructions: list[Entry]) -> Iterator[str]:
    for entry in sorted(instructions, key=lambda entry: int(entry["opcode"])):
        kinds = [operand["kind"] for operand in entry.get("operands", [])]
        if entry["opcode"] in MISDESCRIBED_OPCODES:
            kinds = ["IdRef"] * len(kinds)
        letters = "".join(operand_letters(kind) for kind in kinds if kind not in RESULT_KINDS)
        has_type, has_result = (int(kind in kinds) for kind in RESULT_KINDS)
        for name in [entry["opname"], *entry.get("aliases", [])]:
            yield f'{{{entry["opcode"]}, {has_type}, {has_result}, "{name}", "{letters}"}}'


def enumerants(core: Entry, kind: str) -> list[Entry]:
    found: list[Entry] = next(entry["enumerants"] for entry in core["operand_kinds"] if entry["kind"] == kind)
    return found


def enumerant_rows(core: Entry, kind: str) -> Iterator[str]:
    for entry in sorted(enumerants(core, kind), key=lambda entry: int(entry["value"])):
        yield f'{{{entry["value"]}, 0, 0, "{entry["enumerant"]}", ""}}'


def table(name: str, rows: Iterator[str]) -> str:
    body = "".join(f"    {row},\n" for row in rows)
    return (
        f"static const struct grammar_entry {name}[] = {{\n{body}}};\n"
        f"const struct grammar_table grammar_{name} = {{{name}, sizeof {name} / sizeof *{name}}};\n"
    )


def needs_table(name: str, core: Entry, kind: str) -> str:
    numbers = {entry["enumerant"]: entry["value"] for entry in enumerants(core, "Capability")}
    body = "".join(
        f"    {{{entry['value']}, {capability}}},\n"
        for entry in enumerants(core, kind)
        for capability in [numbers[each] for each in entry.get("capabilities", [])] or ["GRAMMAR_NO_CAPABILITY"]
    )
    return (
        f"static const struct grammar_need {name}[] = {{\n{body}}};\n"
        f"const struct grammar_needs grammar_{name} = {{{name}, sizeof {name} / sizeof *{name}}};\n"
    )


def main(folder: Path, output: Path) -> None:
    core = json.loads((folder / "spirv.core.grammar.json").read_bytes())
    opencl = json.loads((folder / "extinst.opencl.std.100.grammar.json").read_bytes())
    parts = [
        '#include "compiler/spirv/grammar/grammar.h"\n',
        table("instructions", instruction_rows(core["instructions"])),
        table("opencl_instructions", instruction_rows(opencl["instructions"])),
        table("capabilities", enumerant_rows(core, "Capability")),
        table("built_ins", enumerant_rows(core, "BuiltIn")),
        table("storage_classes", enumerant_rows(core, "StorageClass")),
        needs_table("decoration_needs", core, "Decoration"),
        needs_table("mode_needs", core, "ExecutionMode"),
    ]
    output.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
