"""Comparisons, selections and shuffles."""

import numpy as np
import pytest
from gentypes import (
    FLOATS,
    NAMES,
    NUMBERS,
    PRELUDE,
    WIDTHS,
    bits,
    check_expressions,
    operands,
    random_bits,
    signed,
    unsigned,
)

from harness import run_kernel


@pytest.mark.parametrize("name", FLOATS)
@np.errstate(invalid="ignore")
def test_true_is_one_for_scalars_and_minus_one_for_vectors(name):
    x, y, _ = operands(FLOATS[name])
    truths = {
        "isequal(x, y)": x == y,
        "isnotequal(x, y)": x != y,
        "isgreater(x, y)": x > y,
        "isgreaterequal(x, y)": x >= y,
        "isless(x, y)": x < y,
        "islessequal(x, y)": x <= y,
        "islessgreater(x, y)": (x < y) | (x > y),
        "isordered(x, y)": ~np.isnan(x) & ~np.isnan(y),
        "isunordered(x, y)": np.isnan(x) | np.isnan(y),
        "isfinite(x)": np.isfinite(x),
        "isinf(x)": np.isinf(x),
        "isnan(x)": np.isnan(x),
        "isnormal(x)": np.isfinite(x) & (abs(x) >= np.finfo(x.dtype).tiny),
        "signbit(x)": np.signbit(x),
    }
    check_expressions({call: truth.astype(np.int32) for call, truth in truths.items()}, WIDTHS[:1], x=x, y=y)
    check_expressions({call: -truth.astype(signed(x.dtype)) for call, truth in truths.items()}, WIDTHS[1:], x=x, y=y)


@pytest.mark.parametrize("name", NUMBERS)
def test_select_tests_all_of_a_scalar_and_the_top_bit_of_an_element(name):
    x, y, z = operands(NUMBERS[name])
    s, u = z.view(signed(z.dtype)).copy(), bits(z).copy()
    mixed = (bits(x) & ~u | bits(y) & u).view(x.dtype)
    for widths, takes_y in (WIDTHS[:1], s != 0), (WIDTHS[1:], s < 0):
        chosen = np.where(takes_y, y, x)
        expected = {"select(x, y, s)": chosen, "select(x, y, u)": chosen, "bitselect(x, y, z)": mixed}
        check_expressions(expected, widths, x=x, y=y, z=z, s=s, u=u)


@pytest.mark.parametrize("name", ["char", "short", "int", "long"])
def test_any_and_all(name):
    # Row i has its first i elements negative, or all but those.
    negative = np.arange(16) < np.arange(17)[:, None]
    negative = np.concatenate([negative, ~negative])
    x = np.where(negative, -2, 1).astype(NUMBERS[name])
    parts = ["s0", "s01", "s012", "s0123", "lo", "s0123456789abcdef"]
    stores = "".join(f"*out++ = (int2)(any(x[i].{part}), all(x[i].{part}));" for part in parts)
    source = f"""kernel void f(global int2 *out, global {name}16 *x) {{
        size_t i = get_global_id(0);
        out += {len(parts)} * i;
        {stores}
    }}"""
    out = np.zeros((len(x), len(parts), 2), np.int32)
    run_kernel(source, out, x)
    for column, width in enumerate(WIDTHS):
        np.testing.assert_array_equal(out[:, column].T, [negative[:, :width].any(1), negative[:, :width].all(1)])


@pytest.mark.parametrize("name", NUMBERS)
def test_shuffles_ignore_the_high_bits_of_the_mask(name):
    dtype = NUMBERS[name]
    shapes = [(2, 16), (4, 4), (8, 2), (16, 8)]
    x, y = (random_bits(dtype, 20 * 16, seed).reshape(20, 16) for seed in range(2))
    mask = random_bits(unsigned(dtype), 20 * 16, 2).reshape(20, 16)
    body = "".join(
        f"""vstore{to}(shuffle(vload{size}(0, x), vload{to}(0, mask)), 0, out + {32 * row});
            vstore{to}(shuffle2(vload{size}(0, x), vload{size}(0, y), vload{to}(0, mask)), 0, out + {32 * row + 16});"""
        for row, (size, to) in enumerate(shapes)
    )
    source = f"""{PRELUDE}
    kernel void f(global {name} *out, global {name} *x, global {name} *y, global {NAMES[mask.dtype]} *mask) {{
        size_t i = get_global_id(0);
        x += 16 * i, y += 16 * i, mask += 16 * i, out += {32 * len(shapes)} * i;
        {body}
    }}"""
    out = np.zeros((20, len(shapes), 2, 16), dtype)
    run_kernel(source, out, x, y, mask)
    for row, (size, to) in enumerate(shapes):
        both = bits(np.hstack([x[:, :size], y[:, :size]]))
        for column, modulus in enumerate([size, 2 * size]):
            expected = np.take_along_axis(both, (mask[:, :to] % modulus).astype(int), 1)
            np.testing.assert_array_equal(bits(out)[:, row, column, :to], expected)
