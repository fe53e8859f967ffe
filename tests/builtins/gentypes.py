"""OpenCL C's number types as NumPy types, and a way to evaluate expressions on every vector width."""

import itertools

import numpy as np

from harness import run_kernel

INTEGERS = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
}
FLOATS = {"half": np.float16, "float": np.float32, "double": np.float64}
NUMBERS = INTEGERS | FLOATS
NAMES = {np.dtype(dtype): name for name, dtype in NUMBERS.items()}
WIDTHS = (1, 2, 3, 4, 8, 16)
PRELUDE = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
CL3 = "-cl-std=CL3.0"
WORK_ITEMS = 150


def signed(dtype):
    return np.dtype(f"i{np.dtype(dtype).itemsize}")


def unsigned(dtype):
    return np.dtype(f"u{np.dtype(dtype).itemsize}")


def bits(array):
    return array.view(unsigned(array.dtype))


def random_bits(dtype, count, seed=0):
    return np.frombuffer(np.random.default_rng(seed).bytes(count * np.dtype(dtype).itemsize), dtype).copy()


def edge_values(dtype):
    if np.issubdtype(dtype, np.integer):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return wrap([0, 1, 2, -1, -2, low, low + 1, high, high - 1, high // 2, high // 2 + 1], dtype)
    info = np.finfo(dtype)
    return np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, -np.nan, info.max, info.tiny, info.tiny / 2], dtype)


def operands(dtype):
    """Three arrays. The first two start with every pair of edge values."""
    x, y, z = (random_bits(dtype, 16 * WORK_ITEMS, seed) for seed in range(3))
    edges = edge_values(dtype)
    pairs = np.array(list(itertools.product(edges, edges)), dtype)
    x[: len(pairs)], y[: len(pairs)] = pairs.T
    z[: len(pairs)] = np.random.default_rng(0).choice(edges, len(pairs))
    return x, y, z


def wrap(numbers, dtype):
    """Python integers modulo the range of `dtype`."""
    return np.array([int(number) % 2**64 for number in numbers], np.uint64).astype(dtype)


def check_expressions(expected, widths=WIDTHS, **inputs):
    """Evaluate each key of `expected` on vectors loaded from `inputs`, and compare the result with its value."""
    body = []
    for row, width in enumerate(widths):
        suffix = width if width > 1 else ""
        body.append("{")
        for name, array in inputs.items():
            load = f"vload{width}(i, {name}_in)" if suffix else f"{name}_in[i]"
            body.append(f"{NAMES[array.dtype]}{suffix} {name} = {load};")
        for index, (expression, values) in enumerate(expected.items()):
            out = f"(out{index} + {row * len(values)})"
            body.append(f"vstore{width}({expression}, i, {out});" if suffix else f"{out}[i] = {expression};")
        body.append("}")

    outputs = [np.zeros((len(widths), len(values)), values.dtype) for values in expected.values()]
    parameters = [f"const global {NAMES[array.dtype]} *{name}_in" for name, array in inputs.items()]
    parameters += [f"global {NAMES[array.dtype]} *out{index}" for index, array in enumerate(outputs)]
    source = f"{PRELUDE}kernel void f({', '.join(parameters)}) {{ size_t i = get_global_id(0); {' '.join(body)} }}"
    run_kernel(source, *inputs.values(), *outputs, size=WORK_ITEMS, options=CL3)

    for (expression, values), output in zip(expected.items(), outputs, strict=True):
        for width, row in zip(widths, output, strict=True):
            count = width * WORK_ITEMS
            np.testing.assert_array_equal(bits(row[:count]), bits(values[:count]), f"{expression}, width {width}")
            assert not row[count:].any(), f"vstore{width} wrote too much"
