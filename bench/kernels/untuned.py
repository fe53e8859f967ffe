"""Two kernels of each group that were written after the compiler was tuned. Replace any that it is tuned for."""

import numpy as np

from job import Job, reals, whole


def channel_flow() -> Job:
    n = 1 << 20
    cells = reals(n, 3, low=1, high=2, dtype=np.float64)
    source = """
    typedef struct { double depth, flow, bed; } cell;
    kernel void advance(global cell *next, global const cell *now, uint n) {
        uint i = get_global_id(0);
        cell left = now[i == 0 ? n - 1 : i - 1], right = now[i + 1 == n ? 0 : i + 1];
        next[i] = (cell){(left.depth + right.depth) / 2 - 0.1 * (right.flow - left.flow),
                         (left.flow + right.flow) / 2 - 0.1 * (right.bed - left.bed), now[i].bed};
    }"""
    left, right = np.roll(cells, 1, 0), np.roll(cells, -1, 0)
    answer = cells.copy()
    answer[:, :2] = (left + right)[:, :2] / 2 - 0.1 * (right - left)[:, 1:]
    return Job(source, answer, [cells, n], (n,), (128,), tolerance=1e-13)


def green_from_mosaic() -> Job:
    n = 1536
    raw = whole(n + 2, n + 2, below=4096, dtype=np.uint16)
    source = """
    kernel void green(global ushort *out, global const ushort *raw, int n) {
        int x = get_global_id(0), y = get_global_id(1), pitch = n + 2;
        global const ushort *p = raw + (y + 1) * pitch + x + 1;
        if ((x ^ y) & 1) out[y * n + x] = *p;
        else if (abs_diff(p[-1], p[1]) < abs_diff(p[-pitch], p[pitch])) out[y * n + x] = rhadd(p[-1], p[1]);
        else out[y * n + x] = rhadd(p[-pitch], p[pitch]);
    }"""
    r = raw.astype(np.int32)
    west, east, north, south = r[1:-1, :-2], r[1:-1, 2:], r[:-2, 1:-1], r[2:, 1:-1]
    guess = np.where(abs(west - east) < abs(north - south), west + east + 1, north + south + 1) >> 1
    answer = np.where(np.indices((n, n)).sum(0) & 1, r[1:-1, 1:-1], guess)
    return Job(source, answer.astype(np.uint16), [raw, n], (n, n), (32, 4))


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


def sun_positions() -> Job:
    n = 1 << 19
    latitude, day = reals(n, low=-1), reals(n, high=365)
    source = """
    kernel void daylight(global float *out, global const float *latitude, global const float *day) {
        size_t i = get_global_id(0);
        float tilt = asin(0.3978f * sinpi(2 * (day[i] - 81) / 365));
        out[i] = 24 * acospi(clamp(-tan(latitude[i]) * tan(tilt), -1.0f, 1.0f));
    }"""
    tilt = np.arcsin(0.3978 * np.sin(2 * np.pi * (day - 81) / 365))
    answer = 24 / np.pi * np.arccos(-np.tan(latitude) * np.tan(tilt))
    return Job(source, answer.astype(np.float32), [latitude, day], (n,))


def mixture_likelihoods() -> Job:
    n, parts = 1 << 17, 6
    x, means = reals(n, low=-4, high=4, dtype=np.float64), reals(parts, low=-3, high=3, dtype=np.float64)
    source = """
    double log_add(double a, double b) { return fmax(a, b) + log1p(exp(-fabs(a - b))); }
    kernel void score(global double *out, global const double *x, global const double *means, int parts) {
        double total = -INFINITY;
        for (int p = 0; p < parts; p++) total = log_add(total, -0.5 * pown(x[get_global_id(0)] - means[p], 2));
        out[get_global_id(0)] = total;
    }"""
    answer = np.logaddexp.reduce(-0.5 * (x - means[:, None]) ** 2)
    return Job(source, answer, [x, means, parts], (n,), tolerance=1e-13)


def radix_splits() -> Job:
    n = 1 << 18
    keys = whole(n, below=16, dtype=np.uint32)
    source = """
    uint count_before(local uint *sums, uint value) {
        uint me = get_local_id(0);
        sums[me] = 0;
        sums[128 + me] = value;
        for (uint gap = 1; gap < 128; gap <<= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint sum = sums[128 + me] + sums[128 + me - gap];
            barrier(CLK_LOCAL_MEM_FENCE);
            sums[128 + me] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        return sums[128 + me] - value;
    }
    kernel void sort(global uint *out, global const uint *in) {
        local uint sums[256], keys[128];
        uint me = get_local_id(0), key = in[get_global_id(0)];
        for (uint bit = 0; bit < 4; bit++) {
            uint is_set = key >> bit & 1, clear_before = count_before(sums, !is_set);
            keys[is_set ? sums[255] + me - clear_before : clear_before] = key;
            barrier(CLK_LOCAL_MEM_FENCE);
            key = keys[me];
        }
        out[get_global_id(0)] = key;
    }"""
    return Job(source, np.sort(keys.reshape(-1, 128)).ravel(), [keys], (n,), (128,))


def relaxed_tiles() -> Job:
    n, sweeps = 720, 12
    a = reals(n, n)
    source = """
    kernel void relax(global float *out, global const float *in, int sweeps) {
        local float tile[2][12][12];
        int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
        tile[0][y][x] = tile[1][y][x] = in[at];
        for (int s = 0; s < sweeps; s++) {
            barrier(CLK_LOCAL_MEM_FENCE);
            local float (*old)[12] = tile[s & 1];
            if (x > 0 && x < 11 && y > 0 && y < 11)
                tile[~s & 1][y][x] = (old[y][x - 1] + old[y][x + 1] + old[y - 1][x] + old[y + 1][x]) / 4;
        }
        out[at] = tile[sweeps & 1][y][x];
    }"""
    t = a.reshape(n // 12, 12, n // 12, 12).copy()
    inner = slice(1, -1)
    for _ in range(sweeps):
        total = t[:, inner, :, :-2] + t[:, inner, :, 2:] + t[:, :-2, :, inner] + t[:, 2:, :, inner]
        t[:, inner, :, inner] = total / 4
    return Job(source, t.reshape(n, n), [a, sweeps], (n, n), (12, 12))


def points_in_polygon() -> Job:
    n, corners = 1 << 16, 64
    points, polygon = whole(n, 2, below=1000), whole(corners, 2, below=1000)
    source = """
    kernel void contains(global uchar *out, global const int2 *points, global const int2 *polygon, int corners) {
        int2 p = points[get_global_id(0)];
        bool inside = false;
        for (int i = 0, j = corners - 1; i < corners; j = i++) {
            int2 a = polygon[i], b = polygon[j];
            if ((a.y > p.y) == (b.y > p.y)) continue;
            if (p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y)) inside = !inside;
        }
        out[get_global_id(0)] = inside;
    }"""
    x, y = points.T
    inside = np.zeros(n, np.uint8)
    for (ax, ay), (bx, by) in zip(polygon, np.roll(polygon, 1, 0), strict=True):
        if ay != by:
            inside ^= ((ay > y) != (by > y)) & (x < ax + np.trunc((bx - ax) * (y - ay) / (by - ay)))
    return Job(source, inside, [points, polygon, corners], (n,), (64,))


def set_roots() -> Job:
    n = 1 << 19
    parents = np.maximum(np.arange(n) - whole(n, below=30000) * (reals(n) < 0.9), 0).astype(np.uint32)
    source = """
    kernel void find(global uint *out, global const uint *parents) {
        uint node = get_global_id(0);
        while (parents[node] != node) node = parents[node];
        out[get_global_id(0)] = node;
    }"""
    roots = parents
    for _ in range(10):
        roots = roots[roots]
    return Job(source, roots, [parents], (n,))


JOBS = [
    *[channel_flow, green_from_mosaic, covariances, chebyshev_series, sun_positions],
    *[mixture_likelihoods, radix_splits, relaxed_tiles, points_in_polygon, set_roots],
]
