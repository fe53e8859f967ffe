"""Loops of arithmetic on data that stays in the caches."""

import numpy as np

from job import Job, reals, whole


def matrix_vector() -> Job:
    rows, columns = 2048, 1024
    a, x = reals(rows, columns), reals(columns)
    source = """
    kernel void multiply(global float *y, global const float *a, global const float *x, uint columns) {
        uint row = get_global_id(0);
        float sum = 0;
        for (uint j = 0; j < columns; j++) sum += a[row * columns + j] * x[j];
        y[row] = sum;
    }"""
    return Job(source, a @ x, [a, x, columns], (rows,), (32,))


def register_tiles() -> Job:
    n = 448
    a, b = reals(2, n, n)
    source = """
    kernel void multiply(global float *c, global const float *a, global const float *b, int n) {
        int column = get_global_id(0) * 4, row = get_global_id(1) * 4;
        float sum[4][4] = {{0}};
        for (int k = 0; k < n; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += a[(row + i) * n + k] * b[k * n + column + j];
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) c[(row + i) * n + column + j] = sum[i][j];
    }"""
    return Job(source, a @ b, [a, b, n], (n // 4, n // 4), (4, 4))


def fir_filter() -> Job:
    n, taps = 1 << 19, 63
    signal, weights = reals(n + taps - 1), reals(taps)
    source = """
    kernel void fir(global float *out, global const float *in, constant float *weights, uint taps) {
        size_t i = get_global_id(0);
        float sum = 0;
        for (size_t k = 0; k < taps; k++) sum = mad(weights[k], in[i + k], sum);
        out[i] = sum;
    }"""
    return Job(source, np.correlate(signal, weights), [signal, weights, taps], (n,))


def coulomb_grid() -> Job:
    n, count = 96, 700
    atoms = reals(count, 4, low=1, high=n, dtype=np.float64)
    source = """
    kernel void potential(global double *out, global const double4 *atoms, int count) {
        double x = get_global_id(0), y = get_global_id(1), sum = 0;
        for (int i = 0; i < count; i++) {
            double dx = x - atoms[i].x, dy = y - atoms[i].y;
            sum += atoms[i].w / sqrt(dx * dx + dy * dy + atoms[i].z * atoms[i].z);
        }
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
    }"""
    y, x = np.indices((n, n))[..., None]
    answer = (atoms[:, 3] / np.sqrt((x - atoms[:, 0]) ** 2 + (y - atoms[:, 1]) ** 2 + atoms[:, 2] ** 2)).sum(2)
    return Job(source, answer, [atoms, count], (n, n), (16, 4), 1e-12)


def block_cipher() -> Job:
    n = 1 << 18
    blocks, key = whole(n, 2, below=2**32, dtype=np.uint32), whole(4, below=2**32, dtype=np.uint32)
    source = """
    kernel void encrypt(global uint2 *out, global const uint2 *in, constant uint *key) {
        uint2 v = in[get_global_id(0)];
        for (uint round = 0, sum = 0; round < 32; round++) {
            v.x += ((v.y << 4 ^ v.y >> 5) + v.y) ^ (sum + key[sum & 3]);
            sum += 0x9e3779b9;
            v.y += ((v.x << 4 ^ v.x >> 5) + v.x) ^ (sum + key[sum >> 11 & 3]);
        }
        out[get_global_id(0)] = v;
    }"""
    (x, y), total = blocks.T.copy(), 0
    for _ in range(32):
        x += ((y << 4 ^ y >> 5) + y) ^ ((total + int(key[total & 3])) % 2**32)
        total = (total + 0x9E3779B9) % 2**32
        y += ((x << 4 ^ x >> 5) + x) ^ ((total + int(key[total >> 11 & 3])) % 2**32)
    return Job(source, np.stack([x, y], 1), [blocks, key], (n,))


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


def covariances() -> Job:
    samples, n = 600, 256
    data = reals(samples, n, dtype=np.float64)
    source = """
    kernel void covary(global double *out, global const double *data, global const double *mean, int samples) {
        size_t a = get_global_id(1), b = get_global_id(0), n = get_global_size(0);
        double sum = 0;
        for (size_t s = 0; s < samples; s++) sum += (data[s * n + a] - mean[a]) * (data[s * n + b] - mean[b]);
        out[a * n + b] = sum / (samples - 1);
    }"""
    return Job(source, np.cov(data.T), [data, data.mean(0), samples], (n, n), (16, 4), tolerance=1e-12)


def chebyshev_series() -> Job:
    n, terms = 1 << 18, 96
    x, weights = reals(n, low=-1), reals(terms, low=-1) / np.arange(1, terms + 1, dtype=np.float32)
    source = """
    kernel void evaluate(global float *out, global const float *in, constant float *weights, int terms) {
        float x = in[get_global_id(0)], near = 0, far = 0;
        for (int k = terms - 1; k > 0; k--) { float next = 2 * x * near - far + weights[k]; far = near; near = next; }
        out[get_global_id(0)] = x * near - far + weights[0];
    }"""
    answer = np.polynomial.chebyshev.chebval(x.astype(np.float64), weights).astype(np.float32)
    return Job(source, answer, [x, weights, terms], (n,), (64,), tolerance=1e-3)


JOBS = [
    matrix_vector,
    register_tiles,
    fir_filter,
    coulomb_grid,
    block_cipher,
    shortest_paths,
    lorenz_ensemble,
    covariances,
    chebyshev_series,
]
