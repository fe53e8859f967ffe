"""The math functions with their long double references and the specification's bounds, and a way to measure them.

As a program it prints the table in docs/math.md: PYTHONPATH=tests python tests/math/math_accuracy.py [SAMPLES]
"""

import ctypes
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness import OLDEST_TARGET, build, call_fresh, run_kernel

TYPES = {"half": np.float16, "float": np.float32, "double": np.float64}
WIDE = np.longdouble
PI = 4 * np.arctan(WIDE(1))
INT = np.iinfo(np.int32)


class LongDouble(ctypes.c_longdouble):
    """ctypes would round the result of a function to a Python float, but leaves that of a subclass alone."""


def from_libm(name):
    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.restype = LongDouble

    def call(*arrays):
        rows = zip(*([LongDouble.from_buffer_copy(value.tobytes()) for value in a] for a in arrays), strict=True)
        return np.frombuffer(b"".join(bytes(function(*row)) for row in rows), WIDE)

    return call


def sinpi(x):
    turn = np.fmod(abs(x), 2)
    rest = np.fmod(turn, 1)
    return np.copysign(1, x) * np.where(turn > 1, -1, 1) * np.sin(PI * np.minimum(rest, 1 - rest))


def cospi(x):
    turn = np.fmod(abs(x), 2)
    return np.sin(PI * (0.5 - np.minimum(turn, 2 - turn)))


def powr(x, y):
    is_undefined = ~(x >= 0) | np.isnan(y) | (y == 0) & ((x == 0) | np.isinf(x)) | (x == 1) & np.isinf(y)
    return np.where(is_undefined, np.nan, abs(x) ** y)


def rootn(x, n):
    root = abs(x) ** (1 / n)
    return np.where(n % 2 == 1, np.copysign(root, x), np.where((n == 0) | (x < 0), np.nan, root))


def fract(x):
    return np.where((x == 0) | np.isinf(x), np.copysign(0, x), x - np.floor(x))


def quotient_bits(x, y):
    rest = np.fmod(abs(x), 128 * abs(y))
    bits = np.rint((rest - from_libm("remainderl")(rest, abs(y))) / abs(y)) % 128
    return np.nan_to_num(bits * np.copysign(1, x) * np.copysign(1, y)) + 0


def gamma_sign(x):
    return np.where((x <= 0) & (x == np.floor(x)), 0, np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1))


def logb(x):
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(abs(x)))


def ilogb(x):
    return np.clip(np.where(np.isnan(x), INT.max, logb(x)), INT.min, INT.max)


@dataclass(frozen=True)
class Function:
    """`call` may use the arguments x, y and n, and leave a second result in `second` or `whole`."""

    call: str
    reference: Callable
    bound: float
    half_bound: float = 2
    # Where half of the samples of x lie. The others are any bit pattern, or near 1.
    span: tuple[float, float] = (-4, 4)
    # Which arguments the specification defines the function for.
    domain: Callable | None = None
    # A bound on the absolute error, which may be met in place of the relative one.
    slack: float = 0


def exact(call, reference, **options):
    return Function(call, reference, 0, 0, **options)


def rounded(call, reference, **options):
    return Function(call, reference, 0.5, 0.5, **options)


def are_not_both_zero(x, y):
    return (x != 0) | (y != 0)


FUNCTIONS = [
    Function("acos(x)", np.arccos, 4, span=(-1, 1)),
    Function("acosh(x)", np.arccosh, 4, span=(1, 3)),
    Function("acospi(x)", lambda x: np.arccos(x) / PI, 5, span=(-1, 1)),
    Function("asin(x)", np.arcsin, 4, span=(-1, 1)),
    Function("asinh(x)", np.arcsinh, 4),
    Function("asinpi(x)", lambda x: np.arcsin(x) / PI, 5, span=(-1, 1)),
    Function("atan(x)", np.arctan, 5),
    Function("atan2(x, y)", np.arctan2, 6),
    Function("atan2pi(x, y)", lambda x, y: np.arctan2(x, y) / PI, 6),
    Function("atanh(x)", np.arctanh, 5, span=(-1, 1)),
    Function("atanpi(x)", lambda x: np.arctan(x) / PI, 5),
    Function("cbrt(x)", np.cbrt, 2),
    Function("cos(x)", np.cos, 4, span=(5e5, 1.2e6)),
    Function("cosh(x)", np.cosh, 4),
    Function("cospi(x)", cospi, 4),
    Function("degrees(x)", lambda x: x * 180 / PI, 2),
    Function("erf(x)", from_libm("erfl"), 16, 4, span=(-7, 7)),
    Function("erfc(x)", from_libm("erfcl"), 16, 4, span=(-2, 28)),
    Function("exp(x)", np.exp, 3, span=(-110, 90)),
    Function("exp2(x)", np.exp2, 3, span=(-160, 130)),
    Function("exp10(x)", lambda x: 10**x, 3, span=(-50, 40)),
    Function("expm1(x)", np.expm1, 3),
    Function("hypot(x, y)", np.hypot, 4),
    # The specification sets no bound for lgamma. Near its negative zeros ours is an absolute one.
    Function("lgamma(x)", from_libm("lgammal"), 16, 4, span=(0, 12), domain=lambda x: ~((x < -2) & (x > -20))),
    Function("log(x)", np.log, 3, span=(0, 3)),
    Function("log2(x)", np.log2, 3, span=(0, 3)),
    Function("log10(x)", np.log10, 3, span=(0, 3)),
    Function("log1p(x)", np.log1p, 2, span=(-1, 2)),
    Function("pow(x, y)", np.power, 16, 4, span=(0, 3)),
    Function("pown(x, n)", np.power, 16, 4),
    Function("powr(x, y)", powr, 16, 4, span=(0, 3)),
    Function("radians(x)", lambda x: x * PI / 180, 2),
    Function("rootn(x, n)", rootn, 16, 4),
    Function("rsqrt(x)", lambda x: 1 / np.sqrt(x), 2, 1, span=(1, 4)),
    Function("sin(x)", np.sin, 4, span=(-20, 20)),
    Function("sincos(x, &second)", np.sin, 4),
    Function("(sincos(x, &second), second)", np.cos, 4),
    Function("sinh(x)", np.sinh, 4),
    Function("sinpi(x)", sinpi, 4),
    Function("tan(x)", np.tan, 5, span=(-100, 100)),
    Function("tanh(x)", np.tanh, 5),
    Function("tanpi(x)", lambda x: sinpi(x) / cospi(x), 6),
    Function("tgamma(x)", from_libm("tgammal"), 16, 4, span=(-190, 175)),
    rounded("x / y", np.divide),
    rounded("sqrt(x)", np.sqrt),
    rounded("fdim(x, y)", lambda x, y: np.where(x <= y, 0, x - y)),
    rounded("ldexp(x, n)", lambda x, n: np.ldexp(x, np.clip(n, -9999, 9999).astype(int))),
    # The fraction of a tiny negative number must stay below 1, and so is not the nearest.
    Function("fract(x, &second)", fract, 1, 1),
    exact("(fract(x, &second), second)", np.floor),
    exact("ceil(x)", np.ceil),
    exact("floor(x)", np.floor),
    exact("rint(x)", np.rint),
    exact("round(x)", from_libm("roundl")),
    exact("trunc(x)", np.trunc),
    exact("modf(x, &second)", lambda x: np.modf(x)[0]),
    exact("(modf(x, &second), second)", np.trunc),
    exact("frexp(x, &whole)", lambda x: np.frexp(x)[0]),
    exact("(frexp(x, &whole), whole)", lambda x: np.frexp(x)[1] * np.isfinite(x)),
    exact("ilogb(x)", ilogb),
    exact("logb(x)", logb),
    exact("fmod(x, y)", np.fmod),
    exact("remainder(x, y)", from_libm("remainderl")),
    exact("remquo(x, y, &whole)", from_libm("remainderl")),
    exact("(remquo(x, y, &whole), whole)", quotient_bits),
    exact("(lgamma_r(x, &whole), whole)", gamma_sign),
    exact("fabs(x)", np.abs),
    exact("copysign(x, y)", np.copysign),
    exact("fmax(x, y)", np.fmax, domain=are_not_both_zero),
    exact("fmin(x, y)", np.fmin, domain=are_not_both_zero),
    exact("max(x, y)", lambda x, y: np.where(x < y, y, x), domain=lambda x, y: np.isfinite(x + y)),
    exact("min(x, y)", lambda x, y: np.where(y < x, y, x), domain=lambda x, y: np.isfinite(x + y)),
    exact(
        "maxmag(x, y)",
        lambda x, y: np.select([abs(x) > abs(y), abs(y) > abs(x)], [x, y], np.fmax(x, y)),
        domain=are_not_both_zero,
    ),
    exact(
        "minmag(x, y)",
        lambda x, y: np.select([abs(x) < abs(y), abs(y) < abs(x)], [x, y], np.fmin(x, y)),
        domain=are_not_both_zero,
    ),
    exact("clamp(x, (T)-1, (T)2)", lambda x: np.fmin(np.fmax(x, -1), 2)),
    exact("step(x, y)", lambda x, y: np.where(y < x, 0, 1)),
    exact("sign(x)", lambda x: np.where(np.isnan(x), 0, np.copysign(x != 0, x))),
]
INEXACT = [function for function in FUNCTIONS if function.bound > 1 and "&" not in function.call]


@np.errstate(over="ignore")
def special_values(dtype):
    info = np.finfo(dtype)
    # The two long numbers are the float and the double that come closest to a multiple of pi / 2.
    plain = [0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 16, 17, np.pi / 2, 100, 720, 7.729178919452268e28, 5.319372648326541e255]
    edges = [info.smallest_subnormal, info.tiny, info.max, 1 - info.epsneg, 1 + info.eps, 0.5 - info.epsneg / 2, np.inf]
    values = np.array(plain + edges, dtype)
    return np.concatenate([values, -values, np.array([np.nan], dtype)])


def any_bits(random, dtype, count):
    return np.frombuffer(random.bytes(count * np.dtype(dtype).itemsize), dtype).copy()


def arguments_for(function, dtype, count):
    """x, y and n: every pair of special values, then random ones. Many pairs bring x^y near the ends of its range."""
    random = np.random.default_rng(1)
    kind = random.integers(0, 4, (2, count))
    near_one = np.ldexp(random.uniform(-1, 1, count), random.integers(-12, 12, count))
    x = np.select([kind[0] == 0, kind[0] == 1], [any_bits(random, dtype, count), near_one], np.nan)
    x = np.where(kind[0] < 2, x, random.uniform(*function.span, count)).astype(dtype)
    steep = random.uniform(-1.05, 1.05, count) * np.log(np.finfo(dtype).smallest_subnormal, dtype=WIDE) / np.log(abs(x))
    halves = random.integers(-40, 40, count) / 2
    y = np.choose(kind[1], [any_bits(random, dtype, count), random.uniform(-4, 4, count), steep, halves]).astype(dtype)
    special = special_values(dtype)
    x = np.concatenate([np.repeat(special, len(special)), x])
    y = np.concatenate([np.tile(special, len(special)), y])
    return {"x": x, "y": y, "n": np.clip(np.nan_to_num(y.astype(float)), INT.min, INT.max).astype(np.int32)}


def ulp_errors(got, want, dtype):
    """Infinite where a NaN, an infinity or the sign of a zero is wrong."""
    info = np.finfo(dtype)
    got, want = got.astype(WIDE), np.asarray(want, WIDE)
    exponent = np.where(want == 0, info.minexp, np.maximum(np.frexp(want)[1] - 1, info.minexp))
    overflowed = np.where(np.isinf(got), np.copysign(WIDE(2) ** info.maxexp, got), got)
    errors = np.ldexp(abs(overflowed - want), info.nmant - exponent)
    is_same = (got == want) | np.isinf(got) & (got == want.astype(dtype)) | np.isnan(got) & np.isnan(want)
    is_wrong_zero = (want == 0) & (got == 0) & (np.signbit(want) != np.signbit(got))
    return np.where(is_wrong_zero, np.inf, np.where(is_same, 0, np.nan_to_num(errors, nan=np.inf, posinf=np.inf)))


def evaluate(functions, type_name, inputs, options=""):
    """Each function's results for its own inputs, as doubles."""
    kernels = [
        f"""kernel void k{index}(global double *out, global T *xs, global T *ys, global int *ns) {{
            size_t i = get_global_id(0);
            T x = xs[i], y = ys[i], second;
            int n = ns[i], whole;
            out[i] = {function.call};
        }}"""
        for index, function in enumerate(functions)
    ]
    prologue = f"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef {type_name} T;\n"
    program = build(prologue + "\n".join(kernels), f"-w -cl-fp32-correctly-rounded-divide-sqrt {options}")
    for index, arguments in enumerate(inputs):
        out = np.empty(len(arguments["x"]))
        run_kernel(program, out, *arguments.values(), name=f"k{index}")
        yield out


@np.errstate(all="ignore")
def worst_errors(type_name, count, functions=None, options=""):
    """For each function's call: the largest error in ULP, and the arguments that gave it."""
    functions, dtype, worst = functions or FUNCTIONS, TYPES[type_name], {}
    inputs = [arguments_for(function, dtype, count) for function in functions]
    for function, arguments, got in zip(
        functions, inputs, evaluate(functions, type_name, inputs, options), strict=True
    ):
        used = [arguments[name].astype(WIDE) for name in "xyn" if name in re.findall(r"\w+", function.call)]
        want = function.reference(*used)
        errors = ulp_errors(got, want, dtype)
        if function.slack:
            errors[abs(got - want) <= function.slack] = 0
        if function.domain:
            errors[~function.domain(*used)] = 0
        at = errors.argmax()
        worst[function.call] = float(errors[at]), [float(values[at]) for values in used]
    return worst


def worst_errors_of_inexact(type_name, count):
    return worst_errors(type_name, count, INEXACT)


def print_table(count):
    import math_accuracy  # The fresh interpreter cannot find what __main__ defines.

    columns = [
        call_fresh(math_accuracy.worst_errors_of_inexact, name, count, env=target, timeout=None)
        for name in ("float", "double")
        for target in ({}, {"WEFTCL_TARGET": OLDEST_TARGET})
    ]
    print("| Function | Bound | float | float, no FMA | double | double, no FMA |\n|---|---|---|---|---|---|")
    for function in INEXACT:
        errors = " | ".join(f"{column[function.call][0]:.1f}" for column in columns)
        print(f"| `{function.call.split('(')[0]}` | {function.bound} | {errors} |")


if __name__ == "__main__":
    print_table(int(sys.argv[1]) if sys.argv[1:] else 50_000)
