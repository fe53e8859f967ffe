"""Random kernels give the same bytes at every width as at width 1.

For a longer run: python tests/differential/test_widths_agree.py FIRST_SEED COUNT
"""

import hashlib
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import random_kernels

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import harness

WIDTHS = [2, 4, 8, 16, 32, 64, None]
QUICK_SEEDS = 28


def digest(seed):
    case = random_kernels.generate(seed)
    random = np.random.default_rng(seed)
    out = np.zeros(random_kernels.OUTPUT_ROWS * 4 * case.items, np.uint32)
    words = random.integers(0, 2**32, random_kernels.INPUT_WORDS, np.uint32)
    reals = random.uniform(-50, 50, random_kernels.INPUT_WORDS)
    arguments = [out, words, reals.astype(np.float32), reals, np.int32(random.integers(1, 9)), np.int32(seed % 7)]
    if "given" in case.source:
        arguments.append(harness.opencl().LocalMemory(4096))
    program = harness.build(case.source, "-cl-std=CL3.0 -w")
    harness.run_kernel(program, *arguments, size=case.size, local=case.local, offset=case.offset)
    # A kernel that crashes the vectorizer is compiled again at width 1, which only the log tells.
    log = program.get_build_info(harness.device(), harness.opencl().program_build_info.LOG)
    return log.strip() or hashlib.sha1(out).hexdigest()


def digests(seeds):
    return [digest(seed) for seed in seeds]


def run_at(seeds, width, specialize="never", target=None):
    settings = {"WEFTCL_WIDTH": width, "WEFTCL_SPECIALIZE": specialize, "WEFTCL_TARGET": target}
    return dict(zip(seeds, harness.call_fresh(digests, seeds, env=settings, timeout=None), strict=True))


def disagreements(seeds, expected, width, target=None):
    """Each seed is compiled as a hot kernel at one of the widths."""
    found = []
    for specialize in ["never", "always"]:
        share = [seed for seed in seeds if (WIDTHS[seed % len(WIDTHS)] == width) == (specialize == "always")]
        results = run_at(share, width, specialize, target)
        found += [(seed, width, specialize, results[seed]) for seed in share if results[seed] != expected[seed]]
    return found


@pytest.fixture(scope="module")
def expected():
    return run_at(range(QUICK_SEEDS), 1)


@pytest.mark.parametrize("width", WIDTHS)
def test_width_agrees_with_width_1(expected, width):
    assert not disagreements(range(QUICK_SEEDS), expected, width)


def test_widths_agree_without_masked_moves():
    seeds = range(QUICK_SEEDS, QUICK_SEEDS + 10)
    assert not disagreements(seeds, run_at(seeds, 1, target="corei7"), None, target="corei7")


def main(first, count):
    import test_widths_agree as importable

    cache = tempfile.TemporaryDirectory()
    os.environ.update(OCL_ICD_VENDORS=str(harness.VENDORS), PYOPENCL_NO_CACHE="1", WEFTCL_CACHE_DIR=cache.name)
    failures = 0
    for start in range(first, first + count, 250):
        seeds = range(start, min(start + 250, first + count))
        expected = importable.run_at(seeds, 1)
        found = [failure for width in WIDTHS for failure in importable.disagreements(seeds, expected, width)]
        failures += len({seed for seed, *_ in found})
        print(f"seeds {seeds.start} to {seeds.stop - 1}:", *found or ["all agree"], flush=True)
    print(f"{count - failures} passed, {failures} failed")
    return failures != 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
