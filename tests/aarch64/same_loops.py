"""The report on each kernel of the benchmark, for NEON beside AVX2. These run natively, under `./dev aarch64 check`."""

import importlib
import re
import sys

import pytest

from harness import ROOT, run_program

sys.path.append(str(ROOT / "bench"))
JOBS = [
    make
    for path in sorted((ROOT / "bench/kernels").glob("*.py"))
    for make in importlib.import_module(f"kernels.{path.stem}").JOBS
]
# Where the application names no size, the runtime runs rows like these.
ROW = 256
# The remarks on what is not done in vectors. The built-in library's calls are left out: they serve rare arguments, and
# are made once for all lanes where a target lays its lanes along another dimension.
LEFT_SCALAR = re.compile(r".*(?:lane by lane|per-lane call to (?!library\.)|divergent loop).*")
# Nearly all their work is atomics of single lanes, so four lanes do not repay their code and have to be asked for.
# Whether the report names such an atomic depends on whether it shares a pass over the lanes with others.
MOSTLY_ATOMICS = {"quantized_histograms"}


def verdict(path, job, compiler, target, *further):
    local = ",".join(map(str, job.local or (ROW,)))
    options = ["--target", target, "--local-size", local, f"--options={' '.join(job.options)}", "--report"]
    report = run_program(compiler, path, *options, *further).stdout
    return int(re.search(r"width (\d+)", report)[1]) > 1, LEFT_SCALAR.findall(report)


@pytest.mark.parametrize("make", JOBS, ids=lambda make: make.__name__)
def test_the_same_loops_are_vectorized(tmp_path, make):
    job, path = make(), tmp_path / "kernel.cl"
    path.write_text(job.source)
    if make.__name__ in MOSTLY_ATOMICS:
        is_vectorized, remarks = verdict(path, job, "weftcl-compiler-aarch64", "neoverse-n1", "--width", 4)
        on_neon = is_vectorized, [remark for remark in remarks if "atomic operation" not in remark]
    else:
        on_neon = verdict(path, job, "weftcl-compiler-aarch64", "neoverse-n1")
    assert on_neon == verdict(path, job, "weftcl-compiler", "haswell")
