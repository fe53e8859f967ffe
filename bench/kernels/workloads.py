"""Kernels in the style of single steps of ciphers, simulations, video filters and solvers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from job import Job, reals, whole


def feistel_keys() -> Job:
    n, rounds = 1 << 15, 32
    keys, boxes = whole(n, below=1 << 32, dtype=np.uint32), whole(4, 256, below=1 << 32, dtype=np.uint32)
    source = """
    kernel void encrypt(global uint *out, global const uint *keys, constant uint *tables, int rounds) {
        local uint box[4][256];
        for (int i = get_local_id(0); i < 1024; i += get_local_size(0)) box[i / 256][i % 256] = tables[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        uint key = keys[get_global_id(0)], left = 1, right = 2;
        for (int i = 0; i < rounds; i++, key = key * 5 + 1) {
            uint x = right ^ key;
            uint mixed = ((box[0][x >> 24] + box[1][x >> 16 & 255]) ^ box[2][x >> 8 & 255]) + box[3][x & 255];
            x = left ^ mixed, left = right, right = x;
        }
        out[get_global_id(0)] = left ^ right;
    }"""
    key, left, right = keys, np.full(n, 1, np.uint32), np.full(n, 2, np.uint32)
    for _ in range(rounds):
        x = right ^ key
        mixed = ((boxes[0, x >> 24] + boxes[1, x >> 16 & 255]) ^ boxes[2, x >> 8 & 255]) + boxes[3, x & 255]
        key, left, right = key * 5 + 1, right, left ^ mixed
    return Job(source, left ^ right, [keys, boxes, rounds], (n,), (64,))


def batched_products() -> Job:
    batch, n = 256, 32
    a, b = reals(batch, n, n), reals(batch, n, n)
    source = """
    kernel void multiply(global float *out, global const float *a, global const float *b, int n) {
        local float left[32][33], right[32][33];
        int x = get_local_id(0), y = get_local_id(1), first = get_group_id(2) * n * n;
        for (int i = y; i < n; i += 8)
            for (int j = x; j < n; j += 8) left[i][j] = a[first + i * n + j], right[i][j] = b[first + i * n + j];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sums[4][4] = {{0}};
        for (int k = 0; k < n; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += left[y * 4 + i][k] * right[k][x * 4 + j];
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) out[first + (y * 4 + i) * n + x * 4 + j] = sums[i][j];
    }"""
    return Job(source, a @ b, [a, b, n], (8, 8, batch), (8, 8, 1))


def rigid_bonds() -> Job:
    n, rounds = 1 << 16, 6
    old, moved = reals(n, 2, 4), reals(n, 2, 4, high=0.05)
    old[:, 1, 0] += 2
    source = """
    kernel void shake(global float4 *out, global const float4 *old, global const float4 *moved, int n, int rounds) {
        for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
            float3 bond = old[2 * i].xyz - old[2 * i + 1].xyz, a = moved[2 * i].xyz, b = moved[2 * i + 1].xyz;
            for (int round = 0; round < rounds; round++) {
                float3 now = bond + a - b;
                float excess = dot(bond, bond) - dot(now, now);
                if (fabs(excess) < 1e-5f) break;
                float3 push = bond * (excess / (4 * dot(bond, now)));
                a += push, b -= push;
            }
            out[2 * i] = (float4)(a, 0), out[2 * i + 1] = (float4)(b, 0);
        }
    }"""
    bond, answer = (old[:, 0] - old[:, 1])[:, :3], moved * np.array([1, 1, 1, 0], np.float32)
    for _ in range(rounds):
        now = bond + answer[:, 0, :3] - answer[:, 1, :3]
        push = bond * ((bond * bond - now * now).sum(1) / (4 * (bond * now).sum(1)))[:, None]
        answer[:, 0, :3] += push
        answer[:, 1, :3] -= push
    return Job(source, answer, [old, moved, n, rounds], (1024,), (64,), 1e-3)


def local_thresholds() -> Job:
    n = 1024
    pixels = whole(n + 4, n + 4, below=256, dtype=np.uint8)
    source = """
    kernel void threshold(global uchar *out, global const uchar *pixels, int step, int n, int bias) {
        int x = get_global_id(0), first = get_global_id(1) * 4;
        if (x >= n) return;
        for (int y = first; y < min(n, first + 4); y++) {
            int sum = 0;
            for (int i = 0; i < 5; i++)
                for (int j = 0; j < 5; j++) sum += pixels[mad24(y + i, step, x + j)];
            out[mad24(y, n, x)] = pixels[mad24(y + 2, step, x + 2)] > sum / 25 - bias ? 255 : 0;
        }
    }"""
    means = sliding_window_view(pixels, (5, 5)).sum((2, 3), dtype=int) // 25
    return Job(source, (255 * (pixels[2:-2, 2:-2] > means - 3)).astype(np.uint8), [pixels, n + 4, n, 3], (n, n // 4))


def block_matches() -> Job:
    n, reach = 256, 16
    before, after = (whole(n + reach, n + reach, below=256, dtype=np.uint8) for _ in range(2))
    source = """
    kernel void match(global int *out, global const uchar *before, global const uchar *after, int step, int reach) {
        int x = get_global_id(0) * 8, y = get_global_id(1) * 8, best = INT_MAX, found = 0;
        for (int shift = 0; shift < reach * reach; shift++) {
            global const uchar *other = after + (y + shift / reach) * step + x + shift % reach;
            int sum = 0;
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) sum += abs_diff(before[(y + i) * step + x + j], other[i * step + j]);
            if (sum < best) best = sum, found = shift;
        }
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = found;
    }"""
    gaps = abs(sliding_window_view(after, (n, n))[:reach, :reach].astype(np.int16) - before[:n, :n])
    sums = gaps.reshape(reach * reach, n // 8, 8, n // 8, 8).sum((2, 4))
    return Job(source, sums.argmin(0).astype(np.int32), [before, after, n + reach, reach], (n // 8, n // 8))


def graded_colours() -> Job:
    n, side = 1 << 18, 17
    pixels, cube = whole(n, 4, below=256, dtype=np.uint8), reals(side, side, side, 4)
    source = """
    kernel void grade(global float4 *out, global const uchar4 *pixels, global const float4 *cube, int side) {
        float3 at = convert_float3(pixels[get_global_id(0)].xyz) * ((side - 1) / 256.0f), part = at - floor(at);
        int3 low = convert_int3(at);
        global const float4 *near = cube + (low.x * side + low.y) * side + low.z, *far = near + side * side;
        float4 a = mix(mix(near[0], near[1], part.z), mix(near[side], near[side + 1], part.z), part.y);
        float4 b = mix(mix(far[0], far[1], part.z), mix(far[side], far[side + 1], part.z), part.y);
        out[get_global_id(0)] = mix(a, b, part.x);
    }"""
    low, part = pixels[:, :3] // 16, pixels[:, :3] % 16 / 16
    answer = np.zeros((n, 4), np.float32)
    for corner in np.ndindex(2, 2, 2):
        answer += np.where(corner, part, 1 - part).prod(1)[:, None] * cube[tuple((low + corner).T)]
    return Job(source, answer, [pixels, cube, side], (n,))


def third_radix_stage() -> Job:
    n, rows, done = 3**7, 128, 27
    values = reals(rows, n, 2)
    source = """
    float2 turned(float2 v, float angle) {
        float c, s = sincos(angle, &c);
        return (float2)(v.x * c - v.y * s, v.x * s + v.y * c);
    }
    kernel void stage(global float2 *out, global const float2 *in, int n, int done) {
        int i = get_global_id(0), k = i % done, first = get_global_id(1) * n;
        if (i >= n / 3) return;
        float angle = -2 * M_PI_F * k / (3 * done);
        float2 a = in[first + i], b = turned(in[first + i + n / 3], angle);
        float2 c = turned(in[first + i + 2 * n / 3], 2 * angle);
        float2 middle = a - 0.5f * (b + c), across = 0.8660254f * (float2)(b.y - c.y, c.x - b.x);
        out += first + 3 * (i - k) + k;
        out[0] = a + b + c, out[done] = middle + across, out[2 * done] = middle - across;
    }"""
    thirds = values.view(np.complex64).reshape(rows, 3, -1, done)
    turns = np.exp(-2j * np.pi * np.arange(3)[:, None, None] * np.arange(done) / (3 * done))
    answer = np.fft.fft(thirds * turns, axis=1).transpose(0, 2, 1, 3).astype(np.complex64, order="C")
    return Job(source, answer.view(np.float32), [values, n, done], (768, rows), (64, 1))


def leaf_gradients() -> Job:
    n, classes = 1 << 17, 5
    scores, labels = reals(classes, n, low=-3, high=3), whole(n, below=classes)
    source = """
    kernel void derive(global float2 *out, global const float *scores, global const int *labels, int n, int classes) {
        int row = get_global_id(0);
        float most = -INFINITY, sum = 0;
        for (int c = 0; c < classes; c++) most = fmax(most, scores[c * n + row]);
        for (int c = 0; c < classes; c++) sum += exp(scores[c * n + row] - most);
        for (int c = 0; c < classes; c++) {
            float p = exp(scores[c * n + row] - most) / sum;
            out[c * n + row] = (float2)(labels[row] == c ? p - 1 : p, 2 * p * (1 - p));
        }
    }"""
    p = np.exp(scores) / np.exp(scores).sum(0)
    answer = np.stack([p - (labels == np.arange(classes)[:, None]), 2 * p * (1 - p)], -1)
    return Job(source, answer.astype(np.float32), [scores, labels, n, classes], (n,), (256,))


def digit_counts() -> Job:
    n, shift = 1 << 20, 8
    keys = whole(n, below=1 << 32, dtype=np.uint32)
    source = """
    kernel void count(global uint *out, global const uint *keys, int shift) {
        local uint counts[16], offsets[16];
        int me = get_local_id(0);
        if (me < 16) counts[me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(counts + (keys[get_global_id(0)] >> shift & 15));
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me == 0)
            for (uint i = 0, sum = 0; i < 16; sum += counts[i++]) offsets[i] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < 16) out[get_group_id(0) * 16 + me] = offsets[me];
    }"""
    digits = (keys >> shift & 15).reshape(-1, 128, 1)
    return Job(source, (digits < np.arange(16)).sum(1).astype(np.uint32), [keys, shift], (n,), (128,))


def solver_updates() -> Job:
    n, items = 1 << 19, 128 * 128
    r, p, q = (reals(n, dtype=np.float64) for _ in range(3))
    source = """
    kernel void update(global double *out, global const double *r, global const double *p, global const double *q,
                       double alpha, int n) {
        local double sums[128];
        int me = get_local_id(0);
        double sum = 0;
        for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
            double rest = r[i] - alpha * q[i];
            out[128 + i] = rest + alpha * p[i];
            sum += rest * rest;
        }
        sums[me] = sum;
        for (uint gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me < gap) sums[me] += sums[me + gap];
        }
        if (me == 0) out[get_group_id(0)] = sums[0];
    }"""
    rest = r - 0.4 * q
    answer = np.concatenate([(rest * rest).reshape(-1, 128, 128).sum((0, 2)), rest + 0.4 * p])
    return Job(source, answer, [r, p, q, np.float64(0.4), n], (items,), (128,), 1e-12)


JOBS = [
    feistel_keys,
    batched_products,
    rigid_bonds,
    local_thresholds,
    block_matches,
    graded_colours,
    third_radix_stage,
    leaf_gradients,
    digit_counts,
    solver_updates,
]
