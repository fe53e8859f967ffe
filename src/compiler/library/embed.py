"""Compress the packer's modules and index them in a C file that defines what index.h declares.

Usage: embed.py OUTPUT.c PACK...
"""

import sys
import zlib
from collections.abc import Iterator
from pathlib import Path


def read_modules(pack: Path) -> Iterator[tuple[list[bytes], bytes]]:
    with pack.open("rb") as stream:
        while header := stream.readline():
            size, *names = header.split()
            yield names, stream.read(int(size))


def string_literal(data: bytes) -> str:
    return '"' + "\\x".join(["", *data.hex(" ").split()]) + '"'


def main(output: str, *packs: str) -> None:
    data = bytearray()
    entries: dict[bytes, str] = {}
    for pack in packs:
        for names, bitcode in read_modules(Path(pack)):
            compressed = zlib.compress(bitcode)
            module = f"{len(data)}, {len(compressed)}, {len(bitcode)}"
            data += compressed
            for name in names:
                if name in entries:
                    sys.exit(f"{pack}: {name.decode()} is also defined in another file")
                entries[name] = module

    rows = []
    for name, module in sorted(entries.items()):
        rows.append(f"    {{{len(data)}, {module}}},\n")
        data += name + b"\0"

    Path(output).write_text(
        '#include "compiler/library/index.h"\n'
        f"const struct library_entry library_entries[] = {{\n{''.join(rows)}}};\n"
        f"const size_t library_entry_count = {len(rows)};\n"
        f"const char library_bytes[] = {string_literal(bytes(data))};\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
