"""A sample of what `./dev fuzz` does, and proof that it notices a wrong runtime."""

import re
import sys

import pytest

from harness import ROOT, SANITIZED, run

SEEDS = [f"{first}:{first + (15 if SANITIZED else 100)}" for first in range(0, 400, 100)]


def fuzz(*arguments, env=None):
    env = {"PYTHONPATH": ROOT / "tests", **(env or {})}
    return run(sys.executable, "-m", "differential.fuzz", *arguments, env=env, check=False)


@pytest.mark.parametrize("seeds", SEEDS)
def test_generated_kernels_agree_with_the_oracle(seeds):
    result = fuzz("--seeds", seeds)
    assert re.search(r"^[1-9]\d+ passed, 0 failed$", result.stdout, re.MULTILINE), result.stdout + result.stderr


def test_a_failure_is_named_and_the_run_goes_on():
    # With one work-item to a group, the runtime really does run some other launch than the oracle.
    result = fuzz("--seeds", "0:40", env={"CL_CONFIG_CPU_FORCE_WORK_GROUP_SIZE": "1,1,1"})
    passed, failed = map(int, re.fullmatch(r"(\d+) passed, (\d+) failed", result.stdout.splitlines()[-1]).groups())
    assert (result.returncode, passed + failed) == (1, 40)
    assert len(re.findall(r"^seed \d+: cold, ", result.stdout, re.MULTILINE)) == failed
    assert ", wrong: " in result.stdout
