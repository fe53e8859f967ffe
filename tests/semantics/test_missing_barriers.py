"""Kernels that lack a barrier but work where neighbours run in step, and valid kernels that resemble them."""

import numpy as np
import pytest
from tiers import every_tier, results_in

from harness import run_kernel, run_program

# The loop runs lane by lane, which makes one work-item at a time the fastest.
SOURCE = """
kernel void k(global int *out, global const int *in, global int *counts)
{
    local int sizes[64], others[64], total;
    int me = get_local_id(0);
    others[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    %s
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < in[me]; i++) {
        global int *count = counts + in[in[i + me]];
        for (int old = 0, seen; (seen = atomic_cmpxchg(count, old, old * 3 + 1)) != old;) old = seen;
    }
    out[get_global_id(0)] = total + others[63 - me];
}"""
FILL, FENCE = "sizes[me] = in[me];", "barrier(CLK_LOCAL_MEM_FENCE);"
SUM = "if (me == 0) total = sizes[0] + sizes[3];"
UNGUARDED = [
    FILL + SUM,
    f"for (int i = me; i < in[9]; i += 64) sizes[i] = in[i]; {SUM}",
    f"for (int i = 0; i < in[1]; i++) {{ if (i) {{ {SUM} }} {FENCE} {FILL} }}",
]
VALID = [
    FILL + FENCE + SUM,
    f"{FILL} {FENCE} {SUM} {FENCE} {FILL}",
    f"{FILL} {FENCE} others[me] = in[me + 200]; {SUM}",
    f"for (int i = 0; i < in[1]; i++) {{ {FILL} {FENCE} {SUM} {FENCE} }}",
    "if (me == 0) { sizes[0] = in[0]; sizes[in[2]] = in[3]; total = sizes[0] + sizes[3]; }",
]


def totals():
    values = np.concatenate([np.arange(1, 11, dtype=np.int32), np.zeros(300, np.int32)])
    results = [np.zeros(64, np.int32) for _ in UNGUARDED + VALID]
    for body, out in zip(UNGUARDED + VALID, results, strict=True):
        run_kernel(SOURCE % body, out, values, np.zeros(16, np.int32), local=64)
    return results


@every_tier
def test_the_first_work_item_sees_what_its_neighbours_wrote(tier):
    (results,) = results_in(tier, [totals])
    np.testing.assert_array_equal(results, 1 + 4)


@pytest.mark.parametrize("body", UNGUARDED + VALID)
def test_only_an_unguarded_read_limits_the_width(tmp_path, body):
    (source := tmp_path / "k.cl").write_text(SOURCE % body)
    report = run_program("weftcl-compiler", source, "--report", "--local-size", 64).stdout
    assert ("since the last barrier" in report) == (body in UNGUARDED), report
