"""Check generated kernels against an independent oracle, at the first launch and hot.

OCL_ICD_VENDORS selects the runtime. A seed decides the kernel, its launches, and the target and width to compile for;
WEFTCL_TARGET and WEFTCL_WIDTH in the environment take precedence.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from .checker import TIERS, Checker
from .generator.generate import generate
from .generator.kernel import FEATURES
from .reducer import reduce

# Seeds that share their settings, and so their processes.
BLOCK_SEEDS = 25
# Each with the flag of /proc/cpuinfo that it needs. Blocks take them in turn.
TARGETS = [
    ("auto", "sse4_2"),
    ("haswell,+fast-gather,+fast-scatter,+fast-compress", "avx2"),
    ("auto", "sse4_2"),
    ("sse4.2", "sse4_2"),
    ("haswell", "avx2"),
    ("auto", "sse4_2"),
    ("avx", "avx"),
    ("znver3", "avx2"),
    ("auto,+fast-gather,-fast-masked-store", "avx2"),
]
AARCH64_TARGETS = ["auto", "neon", "auto"]
WIDTHS = [1, 2, 4, 8, 16, 32, 64]


def host_targets():
    if os.uname().machine == "aarch64":
        return AARCH64_TARGETS
    flags = Path("/proc/cpuinfo").read_text().split()
    return [target for target, flag in TARGETS if flag in flags]


def settings_for(block, options):
    if options.peer:
        return {"peer": {}}
    targets, choices = host_targets(), random.Random(block)
    common = {"WEFTCL_TARGET": targets[block % len(targets)], "WEFTCL_CACHE": "0", "WEFTCL_VERIFY": "1"}
    settings = {name: common | values for name, values in TIERS.items()}
    # A hot kernel may change its width at any time, so the bits must not depend on it.
    for name in choices.choice([[], [], [], ["hot"], ["cold", "hot"]]):
        settings[name]["WEFTCL_WIDTH"] = str(WIDTHS[block % len(WIDTHS)])
    given = {name: os.environ[name] for name in ("WEFTCL_TARGET", "WEFTCL_WIDTH") if os.environ.get(name)}
    return {name: values | given for name, values in settings.items()}


def check_block(options, seeds):
    settings, counts = settings_for(seeds[0] // BLOCK_SEEDS, options), Counter()
    with Checker(settings, options.peer) as checker:
        for seed in seeds:
            case, predictions = generate(seed, options.without)
            failure = checker.check(case, predictions)
            if failure and options.reduce:
                case, failure = reduce(case, failure, checker)
            report = [f"seed {seed}: {failure.splitlines()[0][:300]}"] if failure else []
            if options.show or (failure and options.reduce):
                report.append(str(case))
                for name, values in settings.items():
                    report.append(f"// {name}: {' '.join(map('='.join, values.items()))}")
            if report:
                print("\n".join(report), flush=True)
            counts[failure.split(":")[0] if failure else "passed"] += 1
        return counts, checker.spirv_count


def seed_list(text):
    ranges = [[int(number) for number in part.split(":")] for part in text.split(",")]
    return [seed for ends in ranges for seed in (range(*ends) if len(ends) == 2 else ends)]


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seeds", type=seed_list, default="0:500", help="such as 7,12,100:200; default: %(default)s")
    parser.add_argument("--jobs", type=int, default=1, help="kernels to check at once")
    parser.add_argument("--show", action="store_true", help="print each kernel with its launches and settings")
    parser.add_argument("--reduce", action="store_true", help="print each failing kernel, made as small as possible")
    parser.add_argument("--peer", action="store_true", help="the runtime is not weftcl; this checks the oracle")
    parser.add_argument("--without", nargs="+", default=[], choices=FEATURES, metavar="FEATURE", help="of: %(choices)s")
    return parser.parse_args()


def main():
    options, counts, spirv_count = parse_options(), Counter(), 0
    blocks = [list(seeds) for _, seeds in itertools.groupby(options.seeds, lambda seed: seed // BLOCK_SEEDS)]
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        for block_counts, block_spirv_count in pool.map(partial(check_block, options), blocks):
            counts, spirv_count = counts + block_counts, spirv_count + block_spirv_count
            if counts.total() % 1000 == 0:
                print(f"{counts.total()} of {len(options.seeds)} checked", file=sys.stderr)
    passed = counts.pop("passed", 0)
    for kind, count in counts.most_common():
        print(f"{count} x {kind}")
    if counts and not options.reduce:
        print("To see one: ./dev fuzz --seeds SEED --show, or --reduce, with the same --peer and --without")
    print(f"{spirv_count} went through SPIR-V\n{passed} passed, {counts.total()} failed")
    return 1 if counts else 0


if __name__ == "__main__":
    sys.exit(main())
