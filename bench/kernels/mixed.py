"""Two further kernels of each of the other groups."""

import numpy as np

from job import Job, reals, whole


def leapfrog_fields() -> Job:
    n = 1200
    electric, magnetic = reals(n, n), reals(n, n, 2)
    source = """
    kernel void advance(global float *out, global const float *e, global const float2 *h, uint n) {
        uint x = get_global_id(0), y = get_global_id(1), i = y * n + x;
        float curl = h[i].y - h[i].x;
        if (x > 0) curl -= h[i - 1].y;
        if (y > 0) curl += h[i - n].x;
        out[i] = 0.99f * e[i] + 0.5f * curl;
    }"""
    curl = np.diff(magnetic[..., 1], axis=1, prepend=0) - np.diff(magnetic[..., 0], axis=0, prepend=0)
    return Job(source, (0.99 * electric + 0.5 * curl).astype(np.float32), [electric, magnetic, n], (n, n), (40, 4))


def unpack_samples() -> Job:
    n = 1 << 21
    packed = whole(n, 3, below=256, dtype=np.uint8)
    source = """
    kernel void unpack(global short2 *out, global const uchar *in) {
        uchar3 b = vload3(get_global_id(0), in);
        out[get_global_id(0)] = (short2)(b.x << 4 | b.y >> 4, (b.y & 15) << 8 | b.z) - (short)2048;
    }"""
    x, y, z = packed.astype(np.int16).T
    return Job(source, np.stack([x << 4 | y >> 4, (y & 15) << 8 | z], 1) - 2048, [packed], (n,))


def city_block_distances() -> Job:
    points, features = 640, 96
    a, b = reals(points, features), reals(points, features)
    source = """
    kernel void measure(global float *out, global const float *a, global const float *b, int features) {
        size_t i = get_global_id(0), j = get_global_id(1);
        float sum = 0;
        for (int f = 0; f < features; f++) sum += fabs(a[i * features + f] - b[j * features + f]);
        out[i * get_global_size(1) + j] = sum;
    }"""
    return Job(source, abs(a[:, None] - b).sum(2), [a, b, features], (points, points), (8, 8))


def skin_vertices() -> Job:
    n, bones = 1 << 16, 24
    positions, weights, matrices = reals(n, 4), reals(bones, n), reals(bones, 4, 4)
    source = """
    kernel void skin(global float4 *out, global const float4 *in, global const float *weights, constant float4 *rows,
                     int bones) {
        int i = get_global_id(0);
        float4 p = in[i], sum = 0;
        for (int b = 0; b < bones; b++, rows += 4)
            sum += weights[b * get_global_size(0) + i] *
                   (float4)(dot(rows[0], p), dot(rows[1], p), dot(rows[2], p), dot(rows[3], p));
        out[i] = sum;
    }"""
    answer = np.einsum("bn,brc,nc->nr", weights, matrices, positions, optimize=True)
    return Job(source, answer, [positions, weights, matrices, bones], (n,), (64,))


def planck_spectra() -> Job:
    n, bands = 1 << 14, 24
    temperatures = reals(n, low=2, high=9, dtype=np.float64)
    source = """
    kernel void radiate(global double *out, global const double *temperatures, int bands) {
        double t = temperatures[get_global_id(0)], sum = 0;
        for (int band = 1; band <= bands; band++) sum += pown((double)band, 3) / expm1(band / t);
        out[get_global_id(0)] = log10(sum);
    }"""
    band = np.arange(1.0, bands + 1)[:, None]
    answer = np.log10((band**3 / np.expm1(band / temperatures)).sum(0))
    return Job(source, answer, [temperatures, bands], (n,), (128,), tolerance=1e-12)


def polar_gradients() -> Job:
    n = 1 << 20
    gradients = reals(n, 2, low=-1)
    source = """
    kernel void to_polar(global float2 *out, global const float2 *in) {
        float2 g = in[get_global_id(0)];
        out[get_global_id(0)] = (float2)(log1p(hypot(g.x, g.y)), atan2(g.y, g.x));
    }"""
    x, y = gradients.T
    return Job(source, np.stack([np.log1p(np.hypot(x, y)), np.arctan2(y, x)], 1), [gradients], (n,))


def cyclic_reduction() -> Job:
    systems, n = 2048, 128
    sides = reals(systems, n)
    source = """
    kernel void solve(global float *out, global const float *sides) {
        local float a[128], b[128], c[128], d[128];
        int i = get_local_id(0);
        a[i] = i > 0 ? -1 : 0; b[i] = 4; c[i] = i < 127 ? -1 : 0; d[i] = sides[get_global_id(0)];
        for (int gap = 1; gap < 128; gap *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int l = max(i - gap, 0), r = min(i + gap, 127);
            float p = a[i] / b[l], q = c[i] / b[r];
            float4 next = (float4)(-p * a[l], b[i] - p * c[l] - q * a[r], -q * c[r], d[i] - p * d[l] - q * d[r]);
            barrier(CLK_LOCAL_MEM_FENCE);
            a[i] = next.x; b[i] = next.y; c[i] = next.z; d[i] = next.w;
        }
        out[get_global_id(0)] = d[i] / b[i];
    }"""
    answer = np.linalg.solve(4 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1), sides.T).T
    return Job(source, np.ascontiguousarray(answer, np.float32), [sides], (systems * n,), (n,))


def summed_area_tiles() -> Job:
    n = 1024
    image = whole(n, n, below=256, dtype=np.uint8)
    source = """
    void scan(local int *me, int position, int step) {
        for (int gap = 1; gap < 16; gap *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int earlier = position >= gap ? me[-gap * step] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            *me += earlier;
        }
    }
    kernel void sum_up(global int *out, global const uchar *image) {
        local int tile[16][16];
        size_t x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * get_global_size(0) + get_global_id(0);
        tile[y][x] = image[i];
        scan(&tile[y][x], x, 1);
        scan(&tile[y][x], y, 16);
        out[i] = tile[y][x];
    }"""
    answer = image.reshape(n // 16, 16, n // 16, 16).cumsum(1, np.int32).cumsum(3, np.int32).reshape(n, n)
    return Job(source, answer, [image], (n, n), (16, 16))


def downhill_walks() -> Job:
    n = 768
    heights = np.pad(reals(n - 2, n - 2), 1, constant_values=2)
    source = """
    kernel void descend(global int *out, global const float *heights, int n) {
        int x = get_global_id(0), y = get_global_id(1), at = (y + 1) * n + x + 1, steps[] = {-1, 1, -n, n};
        for (int lowest = at;; at = lowest) {
            for (int s = 0; s < 4; s++)
                if (heights[at + steps[s]] < heights[lowest]) lowest = at + steps[s];
            if (lowest == at) break;
        }
        out[y * (n - 2) + x] = at;
    }"""
    at = np.arange(n * n, dtype=np.int32).reshape(n, n)[1:-1, 1:-1]
    while (choice := heights.ravel()[at + np.array([0, -1, 1, -n, n])[:, None, None]].argmin(0)).any():
        at = at + np.array([0, -1, 1, -n, n], np.int32)[choice]
    return Job(source, at, [heights, n], (n - 2, n - 2))


def digit_products() -> Job:
    n = 1 << 19
    numbers = whole(n, below=1 << 31, dtype=np.uint32)
    source = """
    kernel void persist(global uchar *out, global const uint *in) {
        uint number = in[get_global_id(0)], rounds = 0;
        for (; number > 9; rounds++) {
            uint product = 1;
            for (; number; number /= 10)
                if (number % 10) product *= number % 10;
            number = product;
        }
        out[get_global_id(0)] = rounds;
    }"""
    rounds, left = np.zeros(n, np.uint8), numbers
    while (left > 9).any():
        rounds += left > 9
        left = np.prod([np.maximum(left // 10**place % 10, 1) for place in range(10)], 0, np.uint32)
    return Job(source, rounds, [numbers], (n,), (256,))


JOBS = [
    leapfrog_fields,
    unpack_samples,
    city_block_distances,
    skin_vertices,
    planck_spectra,
    polar_gradients,
    cyclic_reduction,
    summed_area_tiles,
    downhill_walks,
    digit_products,
]
