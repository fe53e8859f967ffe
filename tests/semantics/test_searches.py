"""Searches within a lone work-item, whose uneventful stretches are skipped, against the same loops in Python."""

import itertools
import operator

import numpy as np
from tiers import every_tier, results_in

from harness import build, run_kernel

SOURCE = """kernel void k(global long *out, global const %(type)s *a, global const %(counter)s *range) {
    %(type)s best = a[0];
    %(counter)s where = 0, first = range[0], end = range[1];
    for (%(counter)s i = first; i %(until)s end; i += %(step)d) {
        %(type)s found = a[i - first];
        bool is_better = found %(test)s best;
        best = is_better ? found : best;
        where = is_better ? i - first : where;
    }
    out[0] = where;
    *(global %(type)s *)(out + 1) = best;
}"""
TESTS = {">": operator.gt, "<=": operator.le}
LENGTHS = [1, 31, 32, 33, 34, 64, 65, 97, 1000]
# Each range ends at the largest value of its type, or passes from the lowest half to the highest.
COUNTERS = [("int", np.int32, "<", 2**31 - 1), ("uint", np.uint32, "<", 2**31 + 9), ("uint", np.uint32, "!=", 20)]


def sequences(length, dtype):
    random = np.random.default_rng(length)
    yield from (random.integers(-99, 99, length), np.arange(length), np.zeros(length))
    for place in {1, 31, 32, 33, length - 2, length - 1} & set(range(length)):
        yield 7 * (np.arange(length) == place)
    if dtype == np.float32:
        yield random.choice([np.nan, 0.0, -0.0], length)
        yield np.where(np.arange(length) == length - 1, -0.0, np.where(np.arange(length), 5.0, 0.0))


def search(values, step, is_better):
    where = 0
    for i in range(0, len(values), step):
        where = i if is_better(values[i], values[where]) else where
    return where, values[where].tobytes()


def check_searches():
    types = [("int", np.int32), ("float", np.float32)]
    for (name, dtype), test, (counter, count_type, until, end), step in itertools.product(
        types, TESTS, COUNTERS, (1, 2)
    ):
        program = build(SOURCE % {"type": name, "test": test, "counter": counter, "until": until, "step": step})
        for length in LENGTHS:
            limits = np.array([end - length * step, end]).astype(count_type)
            for sequence in sequences(length * step, dtype):
                values, out = sequence.astype(dtype), np.zeros(2, np.int64)
                run_kernel(program, out, values, limits, size=1)
                found = out[0], out[1:].view(dtype)[0].tobytes()
                assert found == search(values, step, TESTS[test]), (name, test, counter, until, step, values)


@every_tier
def test_a_search_finds_the_same_element_in_each_tier(tier):
    results_in(tier, [check_searches])
