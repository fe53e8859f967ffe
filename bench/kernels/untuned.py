"""Two kernels of each group that were written after the compiler was tuned. Replace any that it is tuned for."""

import numpy as np

from job import Job, reals, whole


def complex_product() -> Job:
    n = 1_500_000
    a, b = reals(2, n, 2)
    source = """
    typedef struct { float real, imaginary; } complex_number;
    kernel void multiply(global complex_number *z, global const complex_number *x, global const complex_number *y,
                         uint n) {
        uint i = get_group_id(0) * get_local_size(0) + get_local_id(0);
        if (i >= n) return;
        z[i].real = x[i].real * y[i].real - x[i].imaginary * y[i].imaginary;
        z[i].imaginary = x[i].real * y[i].imaginary + x[i].imaginary * y[i].real;
    }"""
    return Job(source, (a.view(np.complex64) * b.view(np.complex64)).view(np.float32), [a, b, n], (1_500_160,), (256,))


def game_of_life() -> Job:
    n = 1024
    cells = whole(n, n, below=2, dtype=np.uint8)
    source = """
    kernel void step_once(global uchar *next, global const uchar *cells, int n) {
        int x = get_global_id(0), y = get_global_id(1), alive = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                if (dx || dy) alive += cells[(y + dy + n) % n * n + (x + dx + n) % n];
        next[y * n + x] = alive == 3 || (alive == 2 && cells[y * n + x]);
    }"""
    alive = sum(np.roll(cells, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1)) - cells
    return Job(source, ((alive == 3) | (alive == 2) & (cells == 1)).astype(np.uint8), [cells, n], (n, n), (16, 16))


def shortest_paths() -> Job:
    n = 384
    d = whole(n, n, below=1000)
    source = """
    kernel void relax(global int *out, global const int *d, int n) {
        size_t to = get_global_id(0), from = get_global_id(1);
        int best = d[from * n + to];
        for (int via = 0; via < n; via++) best = min(best, d[from * n + via] + d[via * n + to]);
        out[from * n + to] = best;
    }"""
    return Job(source, np.minimum(d, np.array([(row[:, None] + d).min(0) for row in d])), [d, n], (n, n), (8, 8))


def lorenz_ensemble() -> Job:
    n, steps = 16384, 200
    start = reals(3, n, dtype=np.float64)
    source = """
    kernel void integrate(global double *out, global const double *start, int steps) {
        size_t i = get_global_id(0), n = get_global_size(0);
        double3 p = (double3)(start[i], start[n + i], start[2 * n + i]);
        for (int s = 0; s < steps; s++)
            p += 0.002 * (double3)(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 2.5 * p.z);
        out[i] = p.x + p.y + p.z;
    }"""
    p = start.copy()
    for _ in range(steps):
        p = p + 0.002 * np.array([10 * (p[1] - p[0]), p[0] * (28 - p[2]) - p[1], p[0] * p[1] - 2.5 * p[2]])
    return Job(source, p.sum(0), [start, steps], (n,), tolerance=1e-11)


def normal_deviates() -> Job:
    n = 1 << 20
    u = reals(n, 2, low=0.001)
    source = """
    kernel void transform(global float2 *out, global const float2 *in) {
        float2 u = in[get_global_id(0)];
        float cosine, sine = sincos(2 * M_PI_F * u.y, &cosine);
        out[get_global_id(0)] = sqrt(-2 * log(u.x)) * (float2)(cosine, sine);
    }"""
    answer = np.sqrt(-2 * np.log(u[:, 0])) * np.exp(2j * np.pi * u[:, 1])
    return Job(source, answer.astype(np.complex64).view(np.float32).reshape(n, 2), [u], (n,))


def reaction_rates() -> Job:
    n = 1 << 18
    heat = reals(n, low=300, high=3000, dtype=np.float64)
    source = """
    kernel void rates(global double *out, global const double *heat) {
        double t = heat[get_global_id(0)], sum = 0;
        for (int r = 1; r <= 3; r++) sum += pow(t, 0.4 * r) * exp(-900.0 * r / t);
        out[get_global_id(0)] = log10(sum);
    }"""
    answer = np.log10(sum(heat ** (0.4 * r) * np.exp(-900.0 * r / heat) for r in (1, 2, 3)))
    return Job(source, answer, [heat], (n,), tolerance=1e-13)


def walsh_transform() -> Job:
    n = 1 << 20
    values = whole(n, below=100)
    source = """
    kernel void transform(global int *out, global const int *in, int length) {
        local int v[512];
        int me = get_local_id(0), base = get_group_id(0) * length;
        v[me] = in[base + me];
        v[me + length / 2] = in[base + me + length / 2];
        for (int gap = length / 2; gap; gap >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int low = 2 * me - (me & (gap - 1)), a = v[low], b = v[low + gap];
            v[low] = a + b;
            v[low + gap] = a - b;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[base + me] = v[me];
        out[base + me + length / 2] = v[me + length / 2];
    }"""
    answer = values
    for gap in 2 ** np.arange(9):
        a, b = answer.reshape(-1, 2, gap).transpose(1, 0, 2)
        answer = np.stack([a + b, a - b], 1).ravel()
    return Job(source, answer, [values, 512], (n // 2,), (256,))


def group_argmax() -> Job:
    n = 1 << 21
    values = reals(n)
    source = """
    kernel void argmax(global uint *out, global const float *in) {
        local float best[128];
        local uint where[128];
        uint me = get_local_id(0);
        best[me] = in[get_global_id(0)];
        where[me] = me;
        for (uint gap = 1; gap < 128; gap *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me % (2 * gap) == 0 && best[me + gap] > best[me]) {
                best[me] = best[me + gap];
                where[me] = where[me + gap];
            }
        }
        if (me == 0) out[get_group_id(0)] = where[0];
    }"""
    return Job(source, values.reshape(-1, 128).argmax(1).astype(np.uint32), [values], (n,), (128,))


def common_divisors() -> Job:
    n = 1 << 17
    a, b = whole(2, n, below=2**31, dtype=np.uint32)
    source = """
    kernel void gcd(global uint *out, global const uint *left, global const uint *right) {
        uint a = left[get_global_id(0)], b = right[get_global_id(0)];
        while (b) { uint rest = a % b; a = b; b = rest; }
        out[get_global_id(0)] = a;
    }"""
    return Job(source, np.gcd(a, b), [a, b], (n,), (64,))


def hash_lookups() -> Job:
    n, slots = 1 << 18, 1 << 16
    table = np.full(slots, -1, np.int32)
    for key in range(0, 60000, 2):
        slot = key * 2654435761 % 2**32 >> 16
        while table[slot] >= 0:
            slot = (slot + 1) % slots
        table[slot] = key
    keys = whole(n, below=60000)
    source = """
    kernel void contains(global int *out, global const int *table, global const int *keys) {
        int key = keys[get_global_id(0)];
        for (uint slot = key * 2654435761u >> 16;; slot = (slot + 1) & 0xffff) {
            if (table[slot] == key) { out[get_global_id(0)] = 1; return; }
            if (table[slot] < 0) break;
        }
        out[get_global_id(0)] = 0;
    }"""
    return Job(source, 1 - keys % 2, [table, keys], (n,))


JOBS = [
    *[complex_product, game_of_life, shortest_paths, lorenz_ensemble, normal_deviates],
    *[reaction_rates, walsh_transform, group_argmax, common_divisors, hash_lookups],
]
