"""Fit the minimax approximations of the math library and write coefficients.h.

Run it after changing FITS. It prints each fit's error, before the coefficients are rounded, in units of 2^-24 or 2^-53.
"""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp

mp.mp.dps = 60
GRID_POINTS = 400
ITERATIONS = 12

Function = Callable[[mp.mpf], mp.mpf]


@dataclass(frozen=True)
class Fit:
    """P(x) / Q(x) that approximates `function` over [low, high], with Q(0) = 1."""

    name: str
    function: Function
    low: float
    high: float
    # The number of terms of P and Q for float and double. A type with no terms in P does not use the fit.
    numerator: tuple[int, int]
    denominator: tuple[int, int] = (1, 1)
    # What an error of 1 in the approximation does to the caller's result. By default, the relative error.
    weight: Function | None = None
    is_exact_at_zero: bool = False


def odd_tail(name: str, function: Function, limit: float, *terms: tuple[int, int]) -> Fit:
    """T, where function(x) = x + x^3 T(x^2) for |x| <= limit."""
    return Fit(
        name,
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        0,
        limit**2,
        terms[0],
        terms[1] if len(terms) > 1 else (1, 1),
        weight=lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
    )


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def log_tail(z: mp.mpf) -> mp.mpf:
    """T, where log((1 + s) / (1 - s)) = 2s + s^3 T(s^2)."""
    return 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def erf_odds(x: mp.mpf) -> mp.mpf:
    """W, where erf(x) = xW / sqrt(1 + (xW)^2)."""
    return mp.erf(x) / mp.sqrt(mp.erfc(x) * (1 + mp.erf(x))) / x


def erf_weight(z: mp.mpf) -> mp.mpf:
    return (1 - mp.erf(mp.sqrt(z)) ** 2) / erf_odds(mp.sqrt(z))


def stirling(u: mp.mpf) -> mp.mpf:
    """What Stirling's formula leaves of log(gamma(w)) after (w - 1/2) (log(w) - 1), for w = 1 / u."""
    return mp.loggamma(1 / u) + (1 / u - 0.5) * (mp.log(u) + 1)


# Reduced arguments overshoot a little, since the quotient that selects them is rounded.
HALF_LN2 = 0.3468
QUARTER_PI = 0.83
LOG_LIMIT = 0.17158**2

FITS = [
    Fit("exp_series", mp.exp, -HALF_LN2, HALF_LN2, (6, 12), is_exact_at_zero=True),
    Fit("exp2_series", lambda x: 2**x, -0.5, 0.5, (6, 12), is_exact_at_zero=True),
    Fit("exp10_series", lambda x: 10**x, -0.1506, 0.1506, (7, 12), is_exact_at_zero=True),
    Fit("expm1_tail", lambda x: (mp.expm1(x) - x) / x**2, -HALF_LN2, HALF_LN2, (5, 10), weight=abs),
    odd_tail("sinh_tail", mp.sinh, HALF_LN2, (2, 5)),
    Fit("cosh_tail", lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z, 0, HALF_LN2**2, (3, 5), weight=abs),
    odd_tail("tanh_tail", mp.tanh, HALF_LN2 / 2, (2, 6)),
    Fit("log_tail", log_tail, 0, LOG_LIMIT, (3, 7), weight=lambda z: z / 2),
    Fit("log_tail_after_cube", lambda z: log_tail(z) - mp.mpf(2 / 3), 0, LOG_LIMIT, (0, 8), weight=lambda z: z / 2),
    odd_tail("sin_tail", mp.sin, QUARTER_PI, (3, 6)),
    Fit("cos_series", of_square(mp.cos), 0, QUARTER_PI**2, (4, 7), is_exact_at_zero=True),
    Fit("tan", of_square(lambda x: mp.sinc(x) / mp.cos(x)), 0, QUARTER_PI**2, (2, 4), (3, 4), None, True),
    odd_tail("asin_tail", mp.asin, 0.5, (5, 12)),
    odd_tail("atan_tail", mp.atan, 1, (7, 6), (1, 7)),
    Fit("erf_odds", of_square(erf_odds), 0, 3.7**2, (8, 0), weight=erf_weight),
    Fit("erf_odds", of_square(erf_odds), 0, 5.8**2, (0, 26), weight=erf_weight),
    Fit("scaled_erfc", lambda x: mp.erfc(x) * mp.exp(x * x), 0, 10.1, (5, 0), (6, 1), is_exact_at_zero=True),
    Fit("scaled_erfc", lambda x: mp.erfc(x) * mp.exp(x * x), 0, 27.3, (0, 10), (1, 11), is_exact_at_zero=True),
    Fit("gamma_factor", lambda u: mp.exp(stirling(u) - 0.5), 0, 1, (3, 8), (4, 8)),
    Fit("lgamma_far", stirling, 0, 0.25, (4, 10), weight=lambda u: u * 2),
    Fit("lgamma_near", lambda v: mp.loggamma(v + 1) / (v * (v - 1)), 0, 3, (4, 8), (4, 9)),
    Fit("native_exp2_series", lambda x: 2**x, 0, 1, (6, 0), is_exact_at_zero=True),
    Fit("native_sin_series", of_square(lambda t: mp.sinpi(2 * t) / t), 0, 0.25, (6, 0), weight=mp.sqrt),
    Fit("native_cos_series", of_square(lambda t: mp.cospi(2 * t)), 0, 0.25, (7, 0), (1, 1), lambda _: 1, True),
]


def evaluate(terms: list[mp.mpf], x: mp.mpf) -> mp.mpf:
    total = mp.mpf(0)
    for term in reversed(terms):
        total = total * x + term
    return total


def alternating_extrema(errors: list[mp.mpf], count: int) -> list[int]:
    """The index of the largest error in each run of one sign, less the smaller ends if there are too many runs."""
    peaks = [0]
    for index, error in enumerate(errors):
        if (error < 0) != (errors[peaks[-1]] < 0):
            peaks.append(index)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = index
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(fit: Fit, numerator_terms: int, denominator_terms: int) -> tuple[list[mp.mpf], list[mp.mpf], mp.mpf]:
    """The exchange algorithm on a grid. Each step is made linear by weighting it with the previous denominator."""
    span = mp.mpf(fit.high) - fit.low
    grid = [fit.low + span * mp.sinpi((i + 0.5) / mp.mpf(2 * GRID_POINTS)) ** 2 for i in range(GRID_POINTS)]
    values = [fit.function(x) for x in grid]
    weights = [fit.weight(x) if fit.weight else 1 / value for x, value in zip(grid, values, strict=True)]
    fixed = [fit.function(mp.mpf(0))] if fit.is_exact_at_zero else []
    if fixed:
        # The zero that this forces on the error is not one of its alternations.
        weights = [weight * mp.sign(x) for x, weight in zip(grid, weights, strict=True)]

    free_terms = numerator_terms - len(fixed)
    count = free_terms + denominator_terms
    points = [(2 * i + 1) * GRID_POINTS // (2 * count) for i in range(count)]
    denominator = [mp.mpf(1)]
    for _ in range(ITERATIONS):
        rows = [
            [grid[i] ** power for power in range(len(fixed), numerator_terms)]
            + [-values[i] * grid[i] ** power for power in range(1, denominator_terms)]
            + [(-1) ** turn * evaluate(denominator, grid[i]) / weights[i]]
            for turn, i in enumerate(points)
        ]
        solution = list(mp.lu_solve(rows, [values[i] - sum(fixed) for i in points]))
        numerator, denominator = fixed + solution[:free_terms], [mp.mpf(1), *solution[free_terms:-1]]
        errors = [
            (evaluate(numerator, x) / evaluate(denominator, x) - value) * weight
            for x, value, weight in zip(grid, values, weights, strict=True)
        ]
        peaks = alternating_extrema(errors, count)
        points = peaks if len(peaks) == count else points
    return numerator, denominator, max(map(abs, errors))


def declare(name: str, terms: list[mp.mpf], precision: int) -> str:
    with mp.workprec(precision):
        digits = [float(+term).hex().split("p") for term in terms]
    literals = [f"{mantissa.rstrip('0').rstrip('.')}p{exponent}" for mantissa, exponent in digits]
    return textwrap.fill(f"POLYNOMIAL({name}, {', '.join(literals)})", 120, subsequent_indent=" " * len("POLYNOMIAL("))


def declarations(column: int, precision: int) -> str:
    lines = []
    for fit in FITS:
        if not fit.numerator[column]:
            continue
        numerator, denominator, error = remez(fit, fit.numerator[column], fit.denominator[column])
        print(f"{fit.name:24} {precision} bits: {float(error * 2**precision):.3f}")
        if any(other.name == fit.name and max(other.denominator) > 1 for other in FITS):
            lines.append(declare(f"{fit.name}_numerator", numerator, precision))
            lines.append(declare(f"{fit.name}_denominator", denominator, precision))
        else:
            lines.append(declare(fit.name, numerator, precision))
    return "\n".join(lines)


def main() -> None:
    Path(__file__).with_suffix(".h").write_text(f"""\
/* Written by coefficients.py, which says what each polynomial approximates. The constant term comes first. */
#ifndef WEFTCL_BUILTINS_MATH_COEFFICIENTS_H
#define WEFTCL_BUILTINS_MATH_COEFFICIENTS_H

#include "builtins/math/polynomial.h"

#if PRECISION == 32
{declarations(0, 24)}
#else
{declarations(1, 53)}
#endif

#endif
""")


if __name__ == "__main__":
    main()
