"""Write seeds for the four fuzzers here into FOLDER/{binary,loader,messages,options}, from real builds.

Usage: PYTHONPATH=tests:tests/program python tests/program/fuzz/write_seeds.py FOLDER
"""

import os
import sys
from pathlib import Path

import numpy as np
import programs
import proxy_compiler

import harness

ELF_MAGIC = b"\x7fELF"
BUILDS = [
    ('-DVALUE=1 -I "a b" -w -cl-fast-relaxed-math', programs.VALUE % "VALUE"),
    ("-g -cl-opt-disable -cl-kernel-arg-info", programs.VALUE % 'printf("")'),
    ("-cl-std=CL2.0 -D 'X=a b'", "int total = 3; global int *global at = &total;" + programs.VALUE % "*at"),
]

folder = Path(sys.argv[1]).resolve()
for name in ("binary", "loader", "messages", "options"):
    (folder / name).mkdir(parents=True, exist_ok=True)
settings = proxy_compiler.environment(folder, harness.built("weftcl-compiler"))
os.environ.update({name: str(value) for name, value in settings.items()}, OCL_ICD_VENDORS=str(harness.VENDORS))

for number, (options, source) in enumerate(BUILDS):
    program = programs.build(source, options)
    harness.run_kernel(program, np.zeros(64, np.int32), name="k")
    (folder / "binary" / str(number)).write_bytes(programs.binary_of(program))
    (folder / "options" / str(number)).write_text(options)
for path in (folder / "messages").iterdir():
    if ELF_MAGIC in (message := path.read_bytes()):
        for name in ("binary", "loader"):
            (folder / name / path.name).write_bytes(message[message.index(ELF_MAGIC) :])
