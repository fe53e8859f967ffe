"""Write the tests' SPIR-V modules into a folder, as seeds for fuzz-spirv.

Usage: PYTHONPATH=tests python tests/spirv/write_seeds.py FOLDER
"""

import sys
from pathlib import Path

from spirv_cases import TOPICS, kernel_text
from spirv_text import MODULES, assemble, module

CASES_PER_SEED = 3

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for path in MODULES.glob("*.spvasm"):
    (folder / path.stem).write_bytes(module(path.stem))
for topic, cases in TOPICS.items():
    for first in range(0, len(cases), CASES_PER_SEED):
        (folder / f"{topic}-{first}").write_bytes(assemble(kernel_text(cases[first : first + CASES_PER_SEED])))
