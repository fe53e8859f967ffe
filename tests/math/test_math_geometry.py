"""Geometric functions, including vectors whose squares overflow or underflow."""

import numpy as np
import pytest
from math_accuracy import TYPES, WIDE, ulp_errors

from harness import run_kernel

SELECTORS = {1: "x", 2: "xy", 3: "xyz", 4: "xyzw"}


def run(type_name, width, calls, p, q):
    """The results of each call on the rows of p and q. A scalar result fills its row."""
    stores = "".join(f"out[i * {len(calls)} + {n}].{SELECTORS[width]} = {call};" for n, call in enumerate(calls))
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global {type_name}4 *out, global {type_name}4 *ps, global {type_name}4 *qs) {{
        size_t i = get_global_id(0);
        {type_name}{width if width > 1 else ""} p = ps[i].{SELECTORS[width]}, q = qs[i].{SELECTORS[width]};
        {stores}
    }}"""
    out = np.zeros((len(p), len(calls), 4), p.dtype)
    run_kernel(source, out, p, q)
    return out[..., :width].swapaxes(0, 1)


def vectors(dtype, lowest, highest):
    random = np.random.default_rng(3)
    exponents = random.integers(lowest, highest, (1000, 1))
    return np.ldexp(random.uniform(-1, 1, (2, 1000, 4)), exponents).astype(dtype)


def norm(p):
    return np.sqrt((p * p).sum(1, keepdims=True))


@pytest.mark.parametrize("width", SELECTORS)
@pytest.mark.parametrize("type_name", TYPES)
@np.errstate(all="ignore")
def test_lengths_hold_over_the_whole_range(type_name, width):
    dtype = TYPES[type_name]
    info = np.finfo(dtype)
    p, q = vectors(dtype, info.minexp - info.nmant, info.maxexp - 1)
    p[0] = 0
    length, distance, unit = run(type_name, width, ["length(p)", "distance(p, q)", "normalize(p)"], p, q)
    p, q = p[:, :width].astype(WIDE), q[:, :width].astype(WIDE)
    assert ulp_errors(length, norm(p), dtype).max() <= 0.25 + 0.5 * width + (type_name != "half")
    assert ulp_errors(distance, norm(p - q), dtype).max() <= 2 * width
    assert ulp_errors(unit, np.where(norm(p) == 0, p, p / norm(p)), dtype).max() <= 1 + width


@pytest.mark.parametrize("type_name", TYPES)
def test_infinity_and_nan(type_name):
    dtype = TYPES[type_name]
    p = np.array(
        [[np.inf, np.finfo(dtype).max, -1, 0], [-np.inf, np.inf, np.inf, np.inf], [np.nan, np.inf, 1, 0]], dtype
    )
    length, unit = run(type_name, 4, ["length(p)", "normalize(p)"], p, p)
    np.testing.assert_array_equal(length[:, 0], [np.inf, np.inf, np.nan])
    np.testing.assert_array_equal(unit, [[1, 0, 0, 0], [-0.5, 0.5, 0.5, 0.5], [np.nan] * 4])


@pytest.mark.parametrize("width", SELECTORS)
@pytest.mark.parametrize("type_name", TYPES)
def test_products(type_name, width):
    p, q = vectors(TYPES[type_name], 0, 1)
    dot, *cross = run(type_name, width, ["dot(p, q)", "cross(p, q)"][: 1 + (width > 2)], p, q)
    epsilon = np.finfo(p.dtype).eps
    p, q = p[:, :width].astype(WIDE), q[:, :width].astype(WIDE)
    assert abs(dot[:, 0] - (p * q).sum(1)).max() <= (2 * width - 1) * epsilon
    for got in cross:
        assert abs(got[:, :3] - np.cross(p[:, :3], q[:, :3])).max() <= 3 * epsilon
        assert not got[:, 3:].any()


@pytest.mark.parametrize("width", SELECTORS)
@np.errstate(all="ignore")
def test_fast_functions(width):
    p, q = vectors(np.float32, -30, 60)
    p[0] = 0
    length, distance, unit = run("float", width, ["fast_length(p)", "fast_distance(p, q)", "fast_normalize(p)"], p, q)
    p, q = p[:, :width].astype(WIDE), q[:, :width].astype(WIDE)
    assert ulp_errors(length, norm(p), np.float32).max() <= 8192
    assert ulp_errors(distance, norm(p - q), np.float32).max() <= 8192
    assert ulp_errors(unit, np.where(norm(p) == 0, p, p / norm(p)), np.float32).max() <= 8192
