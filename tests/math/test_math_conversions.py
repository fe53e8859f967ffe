"""convert_* and the half loads and stores. Long double holds every source value exactly."""

import numpy as np
import pytest
from math_accuracy import TYPES, WIDE, any_bits, special_values

from harness import OLDEST_TARGET, call_fresh, run_kernel

INTEGERS = {
    f"{prefix}{name}": np.dtype(f"{kind}{size}").type
    for name, size in [("char", 1), ("short", 2), ("int", 4), ("long", 8)]
    for prefix, kind in [("", "i"), ("u", "u")]
}
NUMBERS = INTEGERS | TYPES
ROUNDINGS = {"": np.trunc, "_rte": np.rint, "_rtz": np.trunc, "_rtp": np.ceil, "_rtn": np.floor}
HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


@np.errstate(all="ignore")
def samples(source):
    """Random bits, and the numbers around each power of two and around the ties of each floating-point type."""
    dtype, random = NUMBERS[source], np.random.default_rng(4)
    ties = np.array([0, 2.0**-11, 3 * 2.0**-11, 2.0**-24, 2.0**-53, -(2.0**-12)], WIDE) + 1
    marks = np.outer(np.ldexp(WIDE(1), [-150, -149, *range(-26, 65), 128]), ties).ravel()
    marks = np.concatenate([marks, -marks, np.arange(-4, 4, 0.5)])
    if source in TYPES:
        marks = np.concatenate([marks.astype(dtype), special_values(dtype)])
        near = [marks, np.nextafter(marks, dtype(np.inf)), np.nextafter(marks, dtype(-np.inf))]
    else:
        near = [np.clip(marks + step, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype) for step in (-1, 0, 1)]
    return np.concatenate([*near, any_bits(random, dtype, 500)])


def round_to_float(x, dtype, rounding):
    x, info = x.astype(WIDE), np.finfo(dtype)
    unit = np.maximum(np.frexp(x)[1] - 1, info.minexp) - info.nmant
    result = np.ldexp(ROUNDINGS[rounding or "_rte"](np.ldexp(x, -unit)), unit)
    stops_at_largest = {"_rtz": True, "_rtp": x < 0, "_rtn": x > 0}.get(rounding, False) & np.isfinite(x)
    return np.where(stops_at_largest, np.clip(result, -info.max, info.max), result).astype(dtype)


def expected(x, target, saturation, rounding):
    """The results, and which of them the specification defines."""
    dtype = NUMBERS[target]
    if target in TYPES:
        return round_to_float(x, dtype, rounding), slice(None)
    if x.dtype.kind != "f" and not saturation:
        return x.astype(dtype), slice(None)
    whole = ROUNDINGS[rounding](x.astype(WIDE))
    clamped = np.clip(np.nan_to_num(whole), np.iinfo(dtype).min, np.iinfo(dtype).max)
    return clamped.astype(dtype), slice(None) if saturation else clamped == whole


def assert_same(got, want, what):
    np.testing.assert_array_equal(got, want, what)
    np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(want[got == 0]), what)


@np.errstate(all="ignore")
def check_conversions(source, targets):
    x = samples(source)
    forms = {t: [(s, r) for s in ["", "_sat"][: 1 + (t in INTEGERS)] for r in ROUNDINGS] for t in targets}
    stores = [
        f"to_{target}[{row * len(x)} + i] = convert_{target}{saturation}{rounding}(x[i]);"
        for target in targets
        for row, (saturation, rounding) in enumerate(forms[target])
    ]
    outputs = [np.zeros((len(forms[target]), len(x)), NUMBERS[target]) for target in targets]
    parameters = ", ".join(f"global {target} *restrict to_{target}" for target in targets)
    body = f"size_t i = get_global_id(0); {' '.join(stores)}"
    run_kernel(f"{HALF} kernel void k(global {source} *x, {parameters}) {{ {body} }}", x, *outputs)
    for target, output in zip(targets, outputs, strict=True):
        for form, got in zip(forms[target], output, strict=True):
            want, defined = expected(x, target, *form)
            assert_same(got[defined], want[defined], f"convert_{target}{''.join(form)}({source})")


@pytest.mark.parametrize("source", NUMBERS)
def test_conversions(source):
    check_conversions(source, NUMBERS)


@pytest.mark.parametrize("source", [*TYPES, "ulong"])
def test_conversions_without_f16c(source):
    call_fresh(check_conversions, source, [*TYPES, "uint"], env={"WEFTCL_TARGET": OLDEST_TARGET})


LAYOUTS = [("", "", 1, 1), ("", 3, 3, 3), ("a", 3, 3, 4), ("", 4, 4, 4), ("a", 16, 16, 16)]


@pytest.mark.parametrize(("aligned", "suffix", "width", "stride"), LAYOUTS)
@pytest.mark.parametrize("space", ["global", "constant"])
def test_half_loads(space, aligned, suffix, width, stride):
    halves = np.arange(1 << 15 if space == "constant" else 1 << 16, dtype=np.uint16).view(np.float16)
    count = len(halves) // stride
    out = np.zeros((count, width), np.float32)
    load = f"vload{aligned}_half{suffix}(i, in)"
    store = f"vstore{width}({load}, i, out)" if suffix else f"out[i] = {load}"
    run_kernel(
        f"kernel void k(global float *out, {space} half *in) {{ size_t i = get_global_id(0); {store}; }}", out, halves
    )
    with np.errstate(invalid="ignore"):
        assert_same(out, halves[: count * stride].reshape(count, stride)[:, :width].astype(np.float32), load)


@pytest.mark.parametrize(("aligned", "suffix", "width", "stride"), LAYOUTS)
@pytest.mark.parametrize("source", ["float", "double"])
@np.errstate(all="ignore")
def test_half_stores(source, aligned, suffix, width, stride):
    x = np.resize(samples(source), (4096 // width, width))
    out = np.full((len(ROUNDINGS), len(x), stride), 7, np.float16)
    value = f"vload{width}(i, x)" if suffix else "x[i]"
    stores = "".join(
        f"vstore{aligned}_half{suffix}{rounding}({value}, {row * len(x)} + i, out);"
        for row, rounding in enumerate(ROUNDINGS)
    )
    run_kernel(
        f"kernel void k(global {source} *x, global half *out) {{ size_t i = get_global_id(0); {stores} }}", x, out
    )
    for got, rounding in zip(out, ROUNDINGS, strict=True):
        assert_same(got[:, :width], round_to_float(x, np.float16, rounding), rounding)
    assert (out[..., width:] == 7).all()
