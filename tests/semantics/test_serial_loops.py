"""Loops within a lone work-item whose iterations may share a vector, and loops that lie just outside that."""

import itertools

import numpy as np
import pytest
from tiers import results_in

from harness import run_kernel, run_program

SOURCE = """
typedef struct { float x, y, force; long count; } Atom;
kernel void k(global float *out, global const float *in, global float *data, global const int *links, int first)
{
    local Atom atoms[48];
    for (int j = 0; j < 48; j++) { atoms[j].x = in[j]; atoms[j].y = in[j + 50]; atoms[j].force = atoms[j].count = j; }
    float4 sum = in[first];
    float last = 1, energy = -0.0f;
    uint bits = links[60] * 0x9e3779b9u, hash = 5;
    bool is_large = false, is_negative = false;
    float signalling = as_float(0x7f800004 + first);
    for (int j = 0; j < %d; j++, bits >>= 1) {
        float x = atoms[j].x - in[99], y = atoms[j].y, r = rsqrt(x * x + y * y + 0.1f), f = exp(-r) * r - exp(x) / 4;
        %s
    }
    float marks = is_large + 2 * is_negative + 4 * (as_uint(signalling) >> 22);
    vstore8((float8)(sum, last, energy, as_float(hash & 0xffffff), marks), 0, out);
    for (int j = 0; j < 48; j++)
        out[8 + j] = atoms[j].force + atoms[j].x + atoms[j].count %% 1001;
}"""
INDEPENDENT = [
    "sum.x += f;",
    "if (r > 0.8f) { sum.xyz -= (float3)(x, y, r) * f; atoms[j].force += f; }",
    "if (f > 0) { energy += f; if (y > 0) energy = fma(x, y, energy); } else energy -= r;",
    "energy = f > 100 ? energy + f : energy; data[j] = f;",
    "hash += as_uint(f) >> 9; hash ^= j; data[j + 16] = data[j] + f;",
    "if (x > 0) data[2 * j] = data[2 * j + 1] + f;",
    "energy += f * in[links[j]];",
    "is_large |= f > 100; is_negative |= f < 0; data[j] = f;",
    "if (f > 100) signalling += f; data[j] = f;",
    "if (j > 20) energy += f; if (j == 3) sum.x -= f; data[j] = f;",
    "atoms[j].count += (long)(f * 0x1p40f); atoms[j].force -= f;",
    # These fit one register of iterations, but not two.
    "data[j + 8] = data[j] + f;",
    "data[j + 15] = data[j] + f;",
]
DEPENDENT = [
    "energy += f; data[j] = energy;",
    "energy = f - energy;",
    "energy += energy * f;",
    "if (energy < 1) energy += f;",
    "energy += f * last; last = x;",
    "sum = sum.yzwx + f;",
    "sum.x += f; sum.y += sum.x;",
    "data[j + 1] = data[j] + f;",
    "data[j + 7] = data[j] + f;",
    "data[j] = f; data[j + 1] = x;",
    "atoms[j + 1].x = f;",
    "atoms[j].force = f + atoms[3].force;",
    "data[links[j]] += f;",
    "energy += f; last = f;",
    "sum.x += f; sum.y = f;",
    "energy += f; if (f > 0.5f) break;",
]
# LLVM may or may not move the sum into the branch, and a shift may outlast its bits.
BORDERLINE = ["float more = energy + f; if (f > 0) { energy = more; data[j] = 1; }", "if (bits & 1) energy += f;"]
LOOPS = [*itertools.product((32, 43), INDEPENDENT + BORDERLINE), *itertools.product((32,), DEPENDENT)]


def run_loops():
    results = []
    for loop in LOOPS:
        random = np.random.default_rng(1)
        out, values, data = np.zeros(56, "f"), random.normal(size=100).astype("f"), random.normal(size=100).astype("f")
        links = random.integers(1, 9, 64, np.int32)
        run_kernel(SOURCE % loop, out, values, data, links, np.int32(3), size=1, local=1)
        results.append(out.tobytes() + data.tobytes())
    return results


def test_each_loop_gives_the_bits_of_its_scalar_code():
    # A launch of one work-item gets no vectors before it is hot.
    (scalar,), (vectorized,) = results_in("first", [run_loops]), results_in("hot", [run_loops])
    assert [loop for loop, one, other in zip(LOOPS, scalar, vectorized, strict=True) if one != other] == []


@pytest.mark.parametrize("body", INDEPENDENT + DEPENDENT)
def test_only_independent_iterations_share_a_vector(tmp_path, body):
    source = tmp_path / "k.cl"
    source.write_text(SOURCE % (32, body))
    options = ("--target", "haswell", "--local-size", 1, "--promise", 15)
    report = run_program("weftcl-compiler", source, "--report", *options).stdout
    assert ("k.cl:12: loop vectorized within" in report) == (body in INDEPENDENT), report
