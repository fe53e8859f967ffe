"""Integer and bit functions, against Python's unbounded integers."""

import numpy as np
import pytest
from gentypes import CL3, INTEGERS, check_expressions, operands, random_bits, signed, unsigned, wrap

from harness import run_kernel


def exact(*arrays):
    return (array.astype(object) for array in arrays)


def saturate(numbers, dtype):
    return wrap(np.clip(numbers, np.iinfo(dtype).min, np.iinfo(dtype).max), dtype)


@pytest.mark.parametrize("name", INTEGERS)
def test_arithmetic(name):
    dtype = INTEGERS[name]
    size = np.iinfo(dtype).bits
    x, y, z = operands(dtype)
    a, b, c = exact(x, y, z)
    expected = {
        "abs(x)": wrap(abs(a), unsigned(dtype)),
        "abs_diff(x, y)": wrap(abs(a - b), unsigned(dtype)),
        "add_sat(x, y)": saturate(a + b, dtype),
        "sub_sat(x, y)": saturate(a - b, dtype),
        "mad_sat(x, y, z)": saturate(a * b + c, dtype),
        "hadd(x, y)": wrap((a + b) >> 1, dtype),
        "rhadd(x, y)": wrap((a + b + 1) >> 1, dtype),
        "mul_hi(x, y)": wrap(a * b >> size, dtype),
        "mad_hi(x, y, z)": wrap((a * b >> size) + c, dtype),
        "clamp(x, min(y, z), max(y, z))": np.clip(x, np.minimum(y, z), np.maximum(y, z)),
        f"clamp(x, ({name})3, ({name})100)": np.clip(x, 3, 100),
    }
    if size < 64:
        wide = np.dtype(f"{x.dtype.kind}{2 * x.itemsize}")
        expected["upsample(x, abs(y))"] = wrap(a << size | abs(b), wide)
    if size == 32:
        expected["mul24(x >> 8, y >> 8)"] = wrap((a >> 8) * (b >> 8), dtype)
        expected["mad24(x >> 8, y >> 8, z)"] = wrap((a >> 8) * (b >> 8) + c, dtype)
    check_expressions(expected, x=x, y=y, z=z)


@pytest.mark.parametrize("name", INTEGERS)
def test_bits(name):
    dtype = INTEGERS[name]
    size = np.iinfo(dtype).bits
    x, y, _ = operands(dtype)
    a, b = exact(x.view(unsigned(dtype)), y.view(unsigned(dtype)))
    digits = [f"{number:0{size}b}" for number in a]
    expected = {
        "clz(x)": wrap([size - len(text.lstrip("0")) for text in digits], dtype),
        "ctz(x)": wrap([size - len(text.rstrip("0")) for text in digits], dtype),
        "popcount(x)": wrap([text.count("1") for text in digits], dtype),
        "bit_reverse(x)": wrap([int(text[::-1], 2) for text in digits], dtype),
        "rotate(x, y)": wrap(a << b % size | a >> size - b % size, dtype),
    }
    for offset, count in (0, size), (2, 5), (size, 0):
        mask = (1 << count) - 1
        field, sign = a >> offset & mask, (mask + 1) >> 1
        expected[f"bitfield_extract_unsigned(x, {offset}u, {count}u)"] = wrap(field, unsigned(dtype))
        expected[f"bitfield_extract_signed(x, {offset}u, {count}u)"] = wrap((field ^ sign) - sign, signed(dtype))
        inserted = a & ~(mask << offset) | (b & mask) << offset
        expected[f"bitfield_insert(x, y, {offset}u, {count}u)"] = wrap(inserted, dtype)
    check_expressions(expected, widths=(1, 3, 4), x=x, y=y)


@pytest.mark.parametrize(
    ("signs", "left", "right", "result"),
    [
        ("uu", "uchar", "uchar", "uint"),
        ("ss", "char", "char", "int"),
        ("us", "uchar", "char", "int"),
        ("su", "char", "uchar", "int"),
    ],
)
def test_dot_product(signs, left, right, result):
    dtype = INTEGERS[result]
    total = operands(dtype)[0]
    a, b = random_bits(INTEGERS[left], 4 * len(total), 1), random_bits(INTEGERS[right], 4 * len(total), 2)
    out = np.zeros((len(total), 4), dtype)
    source = f"""kernel void f(global {result}4 *out, global {left}4 *a, global {right}4 *b, global {result} *total) {{
        size_t i = get_global_id(0);
        out[i] = ({result}4)(dot(a[i], b[i]), dot_4x8packed_{signs}_{result}(as_uint(a[i]), as_uint(b[i])),
                             dot_acc_sat(a[i], b[i], total[i]),
                             dot_acc_sat_4x8packed_{signs}_{result}(as_uint(a[i]), as_uint(b[i]), total[i]));
    }}"""
    run_kernel(source, out, a, b, total, options=CL3)
    dots = (a.astype(np.int64) * b).reshape(-1, 4).sum(axis=1)
    sums = saturate(dots + total, dtype)
    np.testing.assert_array_equal(out.T, [dots, dots, sums, sums])
