"""Kernels in the style of hash crackers and of toolkits for algebra, molecules, images and trees."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from job import Job, random, reals, whole


def scheduled_rounds() -> Job:
    n, rounds = 1 << 15, 40
    words, order = whole(16, n, below=1 << 32, dtype=np.uint32), whole(rounds, 4, below=16)
    source = """
    #define MIX(x, left, right) a += b + x; d = rotate(d ^ a, left); c += d; b = rotate(b ^ c, right);
    kernel void digest(global uint *out, global const uint *words, constant int *order, int rounds) {
        uint id = get_global_id(0), m[16], a = 1, b = 2, c = 3, d = id;
        for (int i = 0; i < 16; i++) m[i] = words[i * get_global_size(0) + id];
        for (constant int *at = order; at < order + 4 * rounds; at += 4) {
            MIX(m[at[0]], 16u, 20u) MIX(m[at[1]], 24u, 25u) MIX(m[at[2]], 16u, 20u) MIX(m[at[3]], 24u, 25u)
        }
        out[id] = a ^ b ^ c ^ d;
    }"""
    a, b, c = (np.full(n, start, np.uint32) for start in (1, 2, 3))
    d = np.arange(n, dtype=np.uint32)
    for step, word in enumerate(order.ravel()):
        left, right = (24, 25) if step % 2 else (16, 20)
        a += b + words[word]
        d[:] = (d ^ a) << left | (d ^ a) >> 32 - left
        c += d
        b[:] = (b ^ c) << right | (b ^ c) >> 32 - right
    return Job(source, a ^ b ^ c ^ d, [words, order, rounds], (n,), (64,))


def rank_update() -> Job:
    n, depth = 384, 256
    a = reals(n, depth, dtype=np.float64)
    source = """
    kernel void update(global double *out, global const double *a, int n, int depth) {
        local double left[16][17], right[16][17];
        int x = get_local_id(0), y = get_local_id(1), first = get_group_id(0) * 16;
        int row = get_global_id(1), column = first + x;
        double sum = 0;
        if (get_group_id(0) <= get_group_id(1))
            for (int k = 0; k < depth; k += 16) {
                left[y][x] = a[row * depth + k + x];
                right[x][y] = a[(first + y) * depth + k + x];
                barrier(CLK_LOCAL_MEM_FENCE);
                for (int i = 0; i < 16; i++) sum += left[y][i] * right[i][x];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        out[row * n + column] = column <= row ? sum : 0;
    }"""
    return Job(source, np.tril(a @ a.T), [a, n, depth], (n, n), (16, 16), 1e-12)


def bond_angles() -> Job:
    n = 1 << 17
    places = reals(n + 40, 4, high=5)
    atoms = (np.arange(n)[:, None] + np.array([0, 10, 20, 30]) + whole(n, 4, below=10)).astype(np.int32)
    source = """
    kernel void bend(global float *out, global const float4 *places, global const int4 *atoms, int n) {
        for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
            float3 middle = places[atoms[i].y].xyz;
            float3 u = places[atoms[i].x].xyz - middle, v = places[atoms[i].z].xyz - middle;
            float bent = atan2(length(cross(u, v)), dot(u, v)) - 1.9f;
            out[i] = 0.5f * places[atoms[i].y].w * bent * bent;
        }
    }"""
    u, v = (places[atoms[:, end], :3].astype(float) - places[atoms[:, 1], :3] for end in (0, 2))
    bent = np.arctan2(np.linalg.norm(np.cross(u, v), axis=1), (u * v).sum(1)) - 1.9
    answer = (0.5 * places[atoms[:, 1], 3] * bent**2).astype(np.float32)
    return Job(source, answer, [places, atoms, n], (2048,), (64,), 1e-4)


def remapped_pixels() -> Job:
    n = 768
    pixels = whole(n, n, 4, below=256, dtype=np.uint8)
    grid = np.indices((n, n)).transpose(1, 2, 0)[..., ::-1]
    places = (grid * 30 + whole(n, n, 2, below=64)).astype(np.int16)
    source = """
    kernel void remap(global uchar4 *out, global const uchar4 *pixels, global const short2 *places, int n) {
        int i = get_global_id(1) * n + get_global_id(0);
        int2 place = convert_int2(places[i]), part = place & 31;
        global const uchar4 *at = pixels + (place.y >> 5) * n + (place.x >> 5);
        int4 upper = convert_int4(at[0]) * (32 - part.x) + convert_int4(at[1]) * part.x;
        int4 lower = convert_int4(at[n]) * (32 - part.x) + convert_int4(at[n + 1]) * part.x;
        out[i] = convert_uchar4_sat((upper * (32 - part.y) + lower * part.y + 512) >> 10);
    }"""
    (x, y), (across, down) = np.moveaxis(places >> 5, 2, 0), np.moveaxis(places & 31, 2, 0)[..., None].astype(int)
    upper, lower = (pixels[row, x] * (32 - across) + pixels[row, x + 1] * across for row in (y, y + 1))
    answer = ((upper * (32 - down) + lower * down + 512) >> 10).astype(np.uint8)
    return Job(source, answer, [pixels, places, n], (n, n))


def local_contrast() -> Job:
    n = 1024
    pixels = whole(n, n, below=256, dtype=np.uint8)
    source = """
    kernel void contrast(global uchar *out, global const uchar *pixels, int n) {
        local uchar tile[12][36];
        int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32 - 2, top = get_group_id(1) * 8 - 2;
        for (int j = y; j < 12; j += 8)
            for (int i = x; i < 36; i += 32)
                tile[j][i] = pixels[clamp(top + j, 0, n - 1) * n + clamp(left + i, 0, n - 1)];
        barrier(CLK_LOCAL_MEM_FENCE);
        uchar least = 255, most = 0;
        for (int j = 0; j < 5; j++)
            for (int i = 0; i < 5; i++) least = min(least, tile[y + j][x + i]), most = max(most, tile[y + j][x + i]);
        out[get_global_id(1) * n + get_global_id(0)] = most - least;
    }"""
    windows = sliding_window_view(np.pad(pixels, 2, "edge"), (5, 5))
    return Job(source, windows.max((2, 3)) - windows.min((2, 3)), [pixels, n], (n, n), (32, 8))


def keyed_colours() -> Job:
    width, height = 1920, 1080
    front, back = (whole(height, width, below=256, dtype=np.uint8) for _ in range(2))
    chroma = whole(height // 2, width // 2, 2, below=256, dtype=np.uint8)
    source = """
    kernel void key(global uchar *out, global const uchar *front, global const uchar *back,
                    global const uchar2 *chroma, int width) {
        int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
        uint2 away = abs(convert_int2(chroma[y / 2 * (width / 2) + x / 2]) - (int2)(44, 21));
        int cover = clamp(2 * (int)(away.x + away.y) - 100, 0, 255);
        out[i] = (front[i] * cover + back[i] * (255 - cover) + 127) / 255;
    }"""
    cover = np.clip(2 * abs(chroma - np.array([44, 21])).sum(2) - 100, 0, 255).repeat(2, 0).repeat(2, 1)
    answer = ((front * cover + back * (255 - cover) + 127) // 255).astype(np.uint8)
    return Job(source, answer, [front, back, chroma, width], (width, height))


def column_transforms() -> Job:
    n = 8192
    values = reals(64, n, 2, low=-1)
    turns = np.exp(-2j * np.pi * np.arange(32) / 64).astype(np.complex64)
    source = """
    kernel void transform(global float2 *out, global const float2 *in, constant float2 *turns, int n) {
        local float2 rows[64][8];
        int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0);
        float2 a = in[y * n + column], b = in[(y + 32) * n + column];
        for (int span = 1; span < 64; span *= 2) {
            int within = y & (span - 1), to = 2 * y - within;
            float2 w = turns[within * (32 / span)], t = (float2)(w.x * b.x - w.y * b.y, w.x * b.y + w.y * b.x);
            rows[to][x] = a + t, rows[to + span][x] = a - t;
            barrier(CLK_LOCAL_MEM_FENCE);
            a = rows[y][x], b = rows[y + 32][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[y * n + column] = a, out[(y + 32) * n + column] = b;
    }"""
    answer = np.ascontiguousarray(np.fft.fft(values.view(np.complex64), axis=0), np.complex64).view(np.float32)
    return Job(source, answer, [values, turns, n], (n, 32), (8, 32))


def best_splits() -> Job:
    n, bins = 4096, 255
    sums = np.stack([whole(n, bins, below=41) - 20, whole(n, bins, below=9) + 1], 2).astype(np.float32)
    source = """
    kernel void split(global float *out, global const float2 *sums, int bins) {
        global const float2 *mine = sums + get_global_id(0) * bins;
        float2 all = 0, left = 0;
        for (int i = 0; i < bins; i++) all += mine[i];
        float best = 0;
        for (int i = 0; i < bins - 1; i++) {
            left += mine[i];
            float2 right = all - left;
            if (left.y >= 20 && right.y >= 20)
                best = fmax(best, left.x * left.x / (left.y + 1) + right.x * right.x / (right.y + 1));
        }
        out[get_global_id(0)] = best;
    }"""
    left = sums.cumsum(1)
    sides = np.stack([left, left[:, -1:] - left])
    gains = (sides[..., 0] ** 2 / (sides[..., 1] + 1)).sum(0) * (sides[..., 1] >= 20).all(0)
    return Job(source, gains.max(1), [sums, bins], (n,), (64,))


def merged_runs() -> Job:
    n, run = 1 << 18, 512
    keys = np.sort(whole(n // run, run, below=1 << 20))
    source = """
    kernel void merge(global int *out, global const int *keys, int run) {
        int i = get_global_id(0), mine = i / run, key = keys[i], below = 0;
        global const int *other = keys + (mine ^ 1) * run;
        for (int count = run; count > 0;) {
            int step = count / 2, probe = other[below + step];
            bool is_before = mine & 1 ? probe <= key : probe < key;
            below += is_before ? step + 1 : 0;
            count = is_before ? count - step - 1 : step;
        }
        out[(mine & ~1) * run + i % run + below] = key;
    }"""
    return Job(source, np.sort(keys.reshape(-1, 2 * run)).ravel(), [keys, run], (n,), (128,))


def padded_rows() -> Job:
    n, most = 1 << 16, 12
    columns = ((np.arange(n) + whole(most, n, below=600)) % n).astype(np.int32)
    values, x = reals(most, n, dtype=np.float64) * (random.random((most, n)) < 0.8), reals(n, dtype=np.float64)
    source = """
    kernel void multiply(global double *out, global const uint *columns, global const double *values,
                         global const double *x, int n, int most) {
        for (uint row = get_global_id(0); row < n; row += get_global_size(0)) {
            double sum = 0;
            for (uint item = 0, at = row; item < most; item++, at += n)
                if (values[at] != 0) sum += values[at] * x[columns[at]];
            out[row] = sum;
        }
    }"""
    return Job(source, (values * x[columns]).sum(0), [columns, values, x, n, most], (16384,), (128,), 1e-12)


JOBS = [
    scheduled_rounds,
    rank_update,
    bond_angles,
    remapped_pixels,
    local_contrast,
    keyed_colours,
    column_transforms,
    best_splits,
    merged_runs,
    padded_rows,
]
