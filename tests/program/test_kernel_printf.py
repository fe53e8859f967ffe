"""The host's side of printf."""

import numpy as np
from programs import build

import harness

CASES = [
    ('"100%% plain"', "100% plain"),
    ('"%d %i %u %x %X %o", -1, 2, -1, 255, 255, 8', "-1 2 4294967295 ff FF 10"),
    ('"%hhd %hhu %hd %ld %lx", (char)-3, (uchar)200, (short)-4, -5L << 40, ~0UL', f"-3 200 -4 {-5 << 40} {'f' * 16}"),
    ('"[%5d|%-5d|%05d|%+.3d|%#x]", 1, 2, 3, 4, 5', "[    1|2    |00003|+004|0x5]"),
    ('"%f %.2e %g %a %F", 1.5f, 1234.5, 1e-5f, 0.5f, INFINITY', "1.500000 1.23e+03 1e-05 0x1p-1 INF"),
    ('"%c%3c %s %.2s|%-4s|", 97, 98, "text", "cut", "%d"', "a  b text cu|%d  |"),
    (
        '"%v2hld %.1v3hlf %#v4hhx", (int2)(1, -2), (float3)(1, 2, 3), (uchar4)(250)',
        "1,-2 1.0,2.0,3.0 " + "0xfa," * 3 + "0xfa",
    ),
    ('"%2000d", 7', " " * 1999 + "7"),
]
REFUSED = ['"%d %d", 1', '"%s", 1', '"%f", 1', '"%n", o', '"%v99d", 1', '"%2000000000d", 1', '"cut %"']


def test_conversions(capfd):
    calls = "".join(f'o[{i}] = printf({call}); printf("\\n");' for i, (call, _) in enumerate(CASES))
    out = np.ones(len(CASES), np.int32)
    harness.run_kernel(build("kernel void k(global int *o) {" + calls + "}"), out, size=1, name="k")
    assert capfd.readouterr().out.splitlines() == [text for _, text in CASES]
    assert not out.any()


def test_a_call_that_does_not_fit_its_format_prints_nothing(capfd):
    calls = "".join(f"o[{i}] = printf({call});" for i, call in enumerate(REFUSED))
    out = np.zeros(len(REFUSED), np.int32)
    harness.run_kernel(build("kernel void k(global int *o) {" + calls + "}", "-w"), out, size=1, name="k")
    assert (capfd.readouterr().out, out.tolist()) == ("", [-1] * len(REFUSED))


def test_lines_of_many_work_items_stay_whole(capfd):
    source = 'kernel void k() { int i = get_global_id(0); if (i % 3) printf("item %d of %s\\n", i, "all"); }'
    harness.run_kernel(build(source), size=30_000, name="k")
    assert sorted(capfd.readouterr().out.splitlines()) == sorted(f"item {i} of all" for i in range(30_000) if i % 3)
