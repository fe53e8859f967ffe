"""Floating-point sums made of compare-and-swap, in the forms that become one atomic sum and in some that must not."""

import numpy as np
from tiers import checks_of, every_tier, results_in

from harness import run_kernel

ITEMS, BINS = 256, 4
SWAP = "atomic_cmpxchg(p, old, as_int(%s))"
PLAIN = SWAP % "as_float(old) + x"
# Each adds x to *p, and leaves in `old` what it was added to.
FORMS = [
    f"do old = *p; while ({PLAIN} != old);",
    f"int seen = 0; do {{ old = seen; seen = {PLAIN}; }} while (seen != old);",
    f"int seen = *p; old = seen; seen = {PLAIN}; while (seen != old) {{ old = seen; seen = {PLAIN}; }}",
    f"do {{ old = *p; tries[i]++; }} while ({PLAIN} != old);",
    f"int seen = 0; do {{ old = seen; tries[i]++; seen = {PLAIN}; }} while (seen != old);",
    f"do old = *p; while ({SWAP % 'as_float(old) + (old == 12345 ? 0 : x)'} != old);",
]
SOURCE = """
kernel void k(global int *sums, global float *olds, global int *tries)
{
    local int bins[4];
    int i = get_global_id(0), old;
    float x = 1;
    if (i < 4) bins[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile %s + i * 7 / 3 %% 4;
    %s
    olds[i] = as_float(old);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 4) sums[i] += bins[i];
}"""


def check_each_work_item_adds_once_and_sees_its_own_old_value():
    bin_of = np.arange(ITEMS) * 7 // 3 % BINS
    for pointer in ("global int *p = sums", "local int *p = bins"):
        for form in FORMS:
            sums, olds = np.zeros(BINS, np.float32), np.zeros(ITEMS, np.float32)
            run_kernel(SOURCE % (pointer, form), sums, olds, np.zeros(ITEMS, np.int32), size=ITEMS, local=ITEMS)
            assert sums.tolist() == np.bincount(bin_of).tolist(), form
            for number, total in enumerate(sums):
                assert sorted(olds[bin_of == number]) == list(range(int(total))), form


def check_a_swap_against_a_stale_value_still_fails():
    source = """kernel void k(global int *p, global int *seen) {
        p += get_global_id(0);
        int old = *p;
        atomic_xchg(p, as_int(5.0f));
        seen[get_global_id(0)] = atomic_cmpxchg(p, old, as_int(as_float(old) + 1));
    }"""
    values, seen = np.ones(ITEMS, np.float32), np.zeros(ITEMS, np.float32)
    run_kernel(source, values, seen)
    assert (values == 5).all() and (seen == 5).all()


@every_tier
def test_float_sums(tier):
    results_in(tier, checks_of(globals()))
