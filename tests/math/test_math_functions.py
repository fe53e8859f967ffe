"""Math functions against long double, on this CPU and on the oldest, which for x86 has no FMA and no F16C."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from math_accuracy import FUNCTIONS, TYPES, Function, any_bits, evaluate, special_values, worst_errors

from harness import OLDEST_TARGET, call_fresh, run_kernel

SAMPLES = 3000
TARGETS = {"host": {}, "oldest": {"WEFTCL_TARGET": OLDEST_TARGET}}
HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
BY_CALL = {function.call: function for function in FUNCTIONS}


@pytest.fixture(scope="module", params=["half-host", "float-host", "double-host", "float-oldest", "double-oldest"])
def measured(request):
    type_name, target = request.param.split("-")
    return type_name, call_fresh(worst_errors, type_name, SAMPLES, env=TARGETS[target])


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.call)
def test_error_is_within_the_bound(measured, function):
    type_name, worst = measured
    error, arguments = worst[function.call]
    assert error <= (function.half_bound if type_name == "half" else function.bound), f"at {arguments}"


def cheaper(prefix, call, bound, high=1e37, slack=0):
    """A function held to a bound only where x and the result are normal numbers, and |x| is below `high`."""
    full = BY_CALL[call]

    def domain(x, *rest):
        result = abs(full.reference(x, *rest))
        return (abs(x) > 2e-38) & (abs(x) < high) & (result > 2e-38) & (result < 3e38) & np.isfinite(sum(rest))

    return replace(full, call=prefix + call, bound=bound, domain=domain, slack=slack)


def assert_within_bounds(functions, options=""):
    worst = worst_errors("float", SAMPLES, functions, options)
    assert {f.call: worst[f.call] for f in functions if worst[f.call][0] > f.bound} == {}


def test_half_prefix_functions():
    calls = ["exp(x)", "exp2(x)", "exp10(x)", "log(x)", "log2(x)", "log10(x)", "sin(x)", "cos(x)", "tan(x)"]
    functions = [cheaper("half_", call, 8192) for call in [*calls, "powr(x, y)", "sqrt(x)", "rsqrt(x)"]]
    functions += [Function("half_recip(x)", np.reciprocal, 8192), Function("half_divide(x, y)", np.divide, 8192)]
    assert_within_bounds(functions)


def test_native_functions_keep_their_documented_bounds():
    assert_within_bounds(
        [
            *(cheaper("native_", call, 3) for call in ["exp2(x)", "log(x)", "log2(x)", "log10(x)", "sqrt(x)"]),
            *(cheaper("native_", call, 200) for call in ["exp(x)", "exp10(x)", "powr(x, y)"]),
            *(cheaper("native_", call, 0, high=np.pi, slack=1e-6) for call in ["sin(x)", "cos(x)"]),
            cheaper("native_", "tan(x)", 100, high=1.5),
            cheaper("native_", "rsqrt(x)", 8192),
            Function("native_recip(x)", np.reciprocal, 0.5),
            Function("native_divide(x, y)", np.divide, 0.5),
        ]
    )


def test_relaxed_math_keeps_the_relaxed_bounds():
    assert_within_bounds(
        [
            cheaper("", "exp(x)", 3, high=0.5),
            cheaper("", "exp2(x)", 3),
            cheaper("", "exp10(x)", 8192),
            cheaper("", "log(x)", 3),
            cheaper("", "pow(x, y)", 8192),
            *(cheaper("", call, 0, high=np.pi, slack=2**-11) for call in ["sin(x)", "cos(x)", "sincos(x, &second)"]),
        ],
        "-cl-fast-relaxed-math",
    )


# Within the bounds these could be off, but programs count on them.
EXACT = [
    ("cos(x)", [0, np.pi], [1, -1]),
    ("sin(x)", [np.pi / 2], [1]),
    ("cospi(x)", [0, 1], [1, -1]),
    ("exp(x)", [0], [1]),
    ("exp2(x)", [-130, -1, 10], [2.0**-130, 0.5, 1024]),
    ("log2(x)", [2.0**-140, 1, 1024], [-140, 0, 10]),
    ("log10(x)", [10.0**n for n in range(11)], list(range(11))),
    ("pow((T)10, x)", list(range(11)), [10.0**n for n in range(11)]),
    ("pow((T)2, x)", [-140, -3, 40], [2.0**-140, 0.125, 2.0**40]),
    ("pow(x, (T)0.5f)", [49], [7]),
    ("cbrt(x)", [-8, 27, 1000], [-2, 3, 10]),
    ("tgamma(x)", [1, 2, 5, 9], [1, 1, 24, 40320]),
    ("erf(x)", [-np.inf, 7], [-1, 1]),
    ("erfc(x)", [0, -np.inf], [1, 2]),
    ("tanh(x)", [-np.inf, 30], [-1, 1]),
    ("cosh(x)", [0], [1]),
    ("acospi(x)", [-1, 0], [1, 0.5]),
    ("atan2pi(x, -INFINITY + (T)0)", [1, np.inf], [1, 0.75]),
    ("mix((T)2, (T)6, x)", [0, 0.25, 1], [2, 3, 6]),
    ("smoothstep((T)2, (T)6, x)", [1, 3, 4, 7], [0, 0.15625, 0.5, 1]),
    ("mad(x, x, x)", [3], [12]),
]


@pytest.mark.parametrize("type_name", ["float", "double"])
def test_round_values_are_exact(type_name):
    inputs = [{name: np.array(xs, TYPES[type_name]) for name in "xyn"} for _, xs, _ in EXACT]
    results = evaluate([Function(call, None, 0) for call, _, _ in EXACT], type_name, inputs)
    assert {case[0]: list(got) for case, got in zip(EXACT, results, strict=True)} == {c: want for c, _, want in EXACT}


def run_ternary(type_name, call, a, b, c):
    out = np.empty_like(a)
    source = f"""{HALF} typedef {type_name} T;
    kernel void k(global T *out, global T *a, global T *b, global T *c) {{
        size_t i = get_global_id(0);
        out[i] = {call};
    }}"""
    run_kernel(source, out, a, b, c)
    return out


def rounded_fma(a, b, c):
    dtype = type(a)
    if not np.isfinite([a, b, c]).all() or a == 0 or b == 0:
        return dtype(np.longdouble(a) * b + c)
    value = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    unit = max(exponent, np.finfo(dtype).minexp) - np.finfo(dtype).nmant
    return dtype(np.ldexp(np.longdouble(round(abs(value) / Fraction(2) ** unit)), unit) * (-1 if value < 0 else 1))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("type_name", TYPES)
@np.errstate(all="ignore")
def test_fma_rounds_once(type_name, target):
    dtype, random = TYPES[type_name], np.random.default_rng(2)
    a, b, c = (
        np.concatenate([any_bits(random, dtype, 3000), random.choice(special_values(dtype), 2000)]) for _ in "abc"
    )
    # Sums that cancel, and products that are ties until a tiny addend breaks them.
    c[:1000] = -a[:1000] * b[:1000]
    b[1000:2000], c[1000:2000] = 1.5, np.copysign(np.finfo(dtype).smallest_subnormal, c[1000:2000])
    got = call_fresh(run_ternary, type_name, "fma(a[i], b[i], c[i])", a, b, c, env=TARGETS[target])
    want = np.array([rounded_fma(*row) for row in zip(a, b, c, strict=True)])
    np.testing.assert_array_equal(got, want)
    np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(want[got == 0]))


@pytest.mark.parametrize("type_name", TYPES)
@np.errstate(all="ignore")
def test_nextafter(type_name):
    a, b = (grid.ravel() for grid in np.meshgrid(*[special_values(TYPES[type_name])] * 2))
    np.testing.assert_array_equal(run_ternary(type_name, "nextafter(a[i], b[i])", a, b, b), np.nextafter(a, b))


@pytest.mark.parametrize(("type_name", "code"), [("half", "ushort"), ("float", "uint"), ("double", "ulong")])
def test_nan_is_quiet_for_every_code(type_name, code):
    codes = special_values(np.float16).astype(TYPES[type_name])
    got = run_ternary(type_name, f"nan(as_{code}(a[i]))", codes, codes, codes)
    assert np.isnan(got).all()
    assert (got.view(f"u{got.itemsize}") >> (np.finfo(got.dtype).nmant - 1) & 1).all()
