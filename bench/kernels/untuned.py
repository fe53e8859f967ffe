"""Kernels in the style of real programs, written after the compiler was tuned. Replace any that it is tuned for."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from job import Job, random, reals, whole


def masked_passwords() -> Job:
    n, length = 1 << 18, 6
    letters = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz0123456789", np.uint8).copy()
    source = """
    #define F(x, y, z) bitselect(z, y, x)
    #define G(x, y, z) (bitselect(x, y, x ^ z) + 0x5a827999u)
    #define H(x, y, z) ((x ^ y ^ z) + 0x6ed9eba1u)
    #define STEP(f, a, b, c, d, i, s) a = rotate(a + f(b, c, d) + w[i], (uint)s);
    #define FOUR(f, i, j, k, l, p, q, r, s) \\
        STEP(f, a, b, c, d, i, p) STEP(f, d, a, b, c, j, q) STEP(f, c, d, a, b, k, r) STEP(f, b, c, d, a, l, s)
    #define FIRST(i) FOUR(F, i, i + 1, i + 2, i + 3, 3, 7, 11, 19)
    #define SECOND(i) FOUR(G, i, i + 4, i + 8, i + 12, 3, 5, 9, 13)
    #define THIRD(i) FOUR(H, i, i + 8, i + 4, i + 12, 3, 9, 11, 15)
    kernel void guess(global uint4 *out, constant uchar *letters, int choices, int length) {
        uint w[16] = {0}, rest = get_global_id(0);
        for (int i = 0; i < length; i++, rest /= choices) w[i / 2] |= letters[rest % choices] << i % 2 * 16;
        w[length / 2] |= 0x80 << length % 2 * 16, w[14] = length * 16;
        uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
        FIRST(0) FIRST(4) FIRST(8) FIRST(12)
        SECOND(0) SECOND(1) SECOND(2) SECOND(3)
        THIRD(0) THIRD(2) THIRD(1) THIRD(3)
        out[get_global_id(0)] = (uint4)(a, b, c, d);
    }"""
    text = np.zeros((n, 32), np.uint16)
    text[:, :length] = letters[np.arange(n)[:, None] // len(letters) ** np.arange(length) % len(letters)]
    text[:, length], text[:, 28] = 0x80, length * 16
    words = text.view(np.uint32).T.copy()
    a, b, c, d = (np.full(n, start, np.uint32) for start in (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476))
    for stage, row, column in np.ndindex(3, 4, 4):
        if stage == 0:
            x, shift = (b & c | ~b & d) + words[4 * row + column], (3, 7, 11, 19)[column]
        elif stage == 1:
            x, shift = (b & c | b & d | c & d) + 0x5A827999 + words[4 * column + row], (3, 5, 9, 13)[column]
        else:
            word = (0, 2, 1, 3)[row] + (0, 8, 4, 12)[column]
            x, shift = (b ^ c ^ d) + 0x6ED9EBA1 + words[word], (3, 9, 11, 15)[column]
        a, b, c, d = d, (a + x) << shift | (a + x) >> 32 - shift, b, c
    return Job(source, np.stack([a, b, c, d], 1), [letters, len(letters), length], (n,), (256,))


def triangular_inverses() -> Job:
    blocks, n = 2048, 16
    a = np.tril(reals(blocks, n, n, low=-0.3, high=0.3)) + np.eye(n, dtype=np.float32)
    source = """
    #define N 16
    kernel void invert(global float *out, global const float *a, int step) {
        local float block[N][N + 1];
        int me = get_local_id(0), first = get_group_id(0) * N * step;
        for (int j = 0; j < N; j++) block[j][me] = me <= j ? a[first + j * step + me] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        block[me][me] = 1 / block[me][me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = N - 2; j >= 0; j--) {
            float sum = 0;
            if (me > j)
                for (int k = j + 1; k < N; k++) sum = mad(block[me][k], block[k][j], sum);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me > j) block[me][j] = -sum * block[j][j];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int j = 0; j < N; j++) out[first + j * step + me] = block[j][me];
    }"""
    return Job(source, np.linalg.inv(a), [a, n], (blocks * n,), (n,))


def banded_products() -> Job:
    n, below, above = 1 << 17, 9, 6
    bands, x, y = reals(n, below + above + 1), reals(n), reals(n)
    source = """
    kernel void apply(global float *out, global const float *bands, global const float *x, global const float *y,
                      float alpha, float beta, int n, int below, int above, int step) {
        int row = get_global_id(0);
        if (row >= n) return;
        float sum = 0;
        for (int column = max(0, row - below); column < min(n, row + above + 1); column++)
            sum += bands[column * step + above + row - column] * x[column];
        out[row] = alpha * sum + beta * y[row];
    }"""
    width = below + above + 1
    sums = np.zeros(n + width, np.float32)
    for band in range(width):
        sums[band : band + n] += bands[:, band] * x
    inputs = [bands, x, y, np.float32(1.5), np.float32(0.25), n, below, above, width]
    return Job(source, 1.5 * sums[above : above + n] + 0.25 * y, inputs, (n,), (64,))


def neighbour_blocks() -> Job:
    n, side, cutoff = 2048, 16, 1.5
    # Multiples of 1/64 keep the comparison with the cutoff exact.
    centres, sizes = ((whole(n, 4, below=top) / 64).astype(np.float32) for top in (64 * side, 48))
    source = """
    kernel void list(global int *out, global const float4 *centres, global const float4 *sizes, float side,
                     float cutoff, int n, int room) {
        local int near[32];
        int me = get_local_id(0), block = get_group_id(0), found = 0;
        float3 centre = centres[block].xyz, size = sizes[block].xyz;
        for (int first = block + 1; first < n; first += 32) {
            int other = first + me, is_near = 0;
            if (other < n) {
                float3 gap = centres[other].xyz - centre;
                gap -= floor(gap / side + 0.5f) * side;
                gap = fmax(fabs(gap) - size - sizes[other].xyz, 0.0f);
                is_near = dot(gap, gap) < cutoff * cutoff;
            }
            near[me] = is_near;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = 0; i < 32; i++) {
                if (i == me && is_near && found < room) out[block * room + found] = other;
                found += near[i];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int i = found + me; i < room; i += 32) out[block * room + i] = -1;
    }"""
    room = 128
    answer = np.full((n, room), -1, np.int32)
    for block in range(n):
        gaps = abs(centres[block + 1 :, :3] - centres[block, :3])
        gaps = np.maximum(np.minimum(gaps, side - gaps) - sizes[block + 1 :, :3] - sizes[block, :3], 0)
        near = np.flatnonzero((gaps * gaps).sum(1) < cutoff * cutoff)[:room]
        answer[block, : len(near)] = block + 1 + near
    return Job(source, answer, [centres, sizes, np.float32(side), np.float32(cutoff), n, room], (32 * n,), (32,))


def corner_responses() -> Job:
    n = 768
    dx, dy = reals(n, n, low=-1), reals(n, n, low=-1)
    source = """
    kernel void respond(global float *out, global const float *dx, global const float *dy, int n) {
        local float xx[18][18], xy[18][18], yy[18][18];
        int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16 - 1, top = get_group_id(1) * 16 - 1;
        for (int i = y * 16 + x; i < 18 * 18; i += 256) {
            int row = i / 18, column = i % 18;
            int at = mad24(clamp(top + row, 0, n - 1), n, clamp(left + column, 0, n - 1));
            float u = dx[at], v = dy[at];
            xx[row][column] = u * u, xy[row][column] = u * v, yy[row][column] = v * v;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        float a = 0, b = 0, c = 0;
        for (int i = y; i < y + 3; i++)
            for (int j = x; j < x + 3; j++) a += xx[i][j], b += xy[i][j], c += yy[i][j];
        out[mad24(top + 1 + y, n, left + 1 + x)] = 0.5f * (a + c - sqrt((a - c) * (a - c) + 4 * b * b));
    }"""
    a, b, c = (sliding_window_view(np.pad(p, 1, "edge"), (3, 3)).sum((2, 3)) for p in (dx * dx, dx * dy, dy * dy))
    return Job(source, (a + c - np.hypot(a - c, 2 * b)) / 2, [dx, dy, n], (n, n), (16, 16))


def debanded_frames() -> Job:
    width, height, limit = 1280, 720, 12
    pixels = (whole(height, width, below=20) + np.arange(width) // 2).astype(np.uint16)
    offsets = (whole(height, width, 2, below=33) - 16).astype(np.int8)
    source = """
    int pixel(global const ushort *plane, int2 at, int2 size) {
        at = clamp(at, (int2)0, size - 1);
        return plane[at.y * size.x + at.x];
    }
    kernel void deband(global ushort *out, global const ushort *plane, global const char2 *offsets,
                       int width, int height, int limit) {
        int2 at = (int2)(get_global_id(0), get_global_id(1)), size = (int2)(width, height);
        if (any(at >= size)) return;
        int2 along = convert_int2(offsets[at.y * width + at.x]), across = (int2)(-along.y, along.x);
        int own = pixel(plane, at, size);
        int4 around = (int4)(pixel(plane, at + along, size), pixel(plane, at - along, size),
                             pixel(plane, at + across, size), pixel(plane, at - across, size));
        if (all(abs(around - own) < (uint)limit)) own = (around.x + around.y + around.z + around.w + 2) / 4;
        out[at.y * width + at.x] = own;
    }"""
    (y, x), u, v = np.indices(pixels.shape), offsets[..., 0], offsets[..., 1]
    steps = [(u, v), (-u, -v), (-v, u), (v, -u)]
    around = np.array([pixels[(y + j).clip(0, height - 1), (x + i).clip(0, width - 1)] for i, j in steps], int)
    answer = np.where((abs(around - pixels) < limit).all(0), (around.sum(0) + 2) // 4, pixels).astype(np.uint16)
    return Job(source, answer, [pixels, offsets, width, height, limit], (width, height), (16, 16))


def real_spectra() -> Job:
    rows, n = 1024, 512
    signal = reals(rows, 2 * n, low=-1)
    source = """
    float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
    kernel void untangle(global float2 *out, global const float2 *packed, global const float2 *turns, int n) {
        local float2 row[512];
        int me = get_local_id(0), items = get_local_size(0);
        for (int k = me; k < n; k += items) row[k] = packed[get_group_id(1) * n + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        out += get_group_id(1) * (n + 1);
        for (int k = me; k <= n / 2; k += items) {
            float2 a = row[k], b = row[(n - k) % n], even = 0.5f * (float2)(a.x + b.x, a.y - b.y);
            float2 odd = times(0.5f * (float2)(a.y + b.y, b.x - a.x), turns[k]);
            out[k] = even + odd;
            if (2 * k != n) out[n - k] = (float2)(even.x - odd.x, odd.y - even.y);
        }
    }"""
    packed = np.fft.fft(signal.view(np.complex64)).astype(np.complex64)
    turns = np.exp(-1j * np.pi * np.arange(n // 2 + 1) / n).astype(np.complex64)
    answer = np.fft.rfft(signal).astype(np.complex64).view(np.float32)
    return Job(source, answer, [packed.view(np.float32), turns.view(np.float32), n], (64, rows), (64, 1))


def quantized_histograms() -> Job:
    n, groups = 1 << 18, 64
    features = whole(n, below=1 << 32, dtype=np.uint32)
    pairs = np.stack([whole(n, below=15) - 7, whole(n, below=8)], 1).astype(np.int8)
    leaf = np.flatnonzero(random.random(n) < 0.5).astype(np.int32)
    source = """
    kernel void tally(global int2 *out, global const uint *features, global const char2 *pairs,
                      global const int *leaf, int rows) {
        local int bins[8 * 16];
        int me = get_local_id(0);
        bins[me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_global_id(0); i < rows; i += get_global_size(0)) {
            uint nibbles = features[leaf[i]];
            char2 pair = pairs[leaf[i]];
            for (int j = 0; j < 8; j++) {
                int feature = (me + j) & 7;
                atomic_add(bins + feature * 16 + (nibbles >> 4 * feature & 15), pair.x * 65536 + pair.y);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = (int2)(bins[me] >> 16, bins[me] & 0xffff);
    }"""
    answer, group = np.zeros((groups, 8, 16, 2), np.int32), np.arange(len(leaf)) // 128 % groups
    for feature in range(8):
        np.add.at(answer[:, feature], (group, features[leaf] >> 4 * feature & 15), pairs[leaf])
    return Job(source, answer, [features, pairs, leaf, len(leaf)], (128 * groups,), (128,))


def ranked_pairs() -> Job:
    n, block = 1 << 17, 64
    keys, values = reals(n), whole(n, below=1 << 30)
    source = """
    kernel void rank(global int *out, global const float *keys, global const int *values) {
        local float shared[64];
        local int sorted[64];
        uint me = get_local_id(0), id = get_global_id(0), place = 0;
        float own = shared[me] = keys[id];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < get_local_size(0); i++) place += shared[i] < own || (shared[i] == own && i < me);
        sorted[place] = values[id];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = sorted[me];
    }"""
    order = keys.reshape(-1, block).argsort(1, kind="stable")
    return Job(source, np.take_along_axis(values.reshape(-1, block), order, 1), [keys, values], (n,), (block,))


def coordinate_products() -> Job:
    n, groups = 1 << 15, 64
    rows = np.repeat(np.arange(n), 1 + whole(n, below=15))
    places = np.stack([rows, (rows + whole(len(rows), below=2000)) % n], 1).astype(np.uint32)
    values, x = reals(len(rows)), reals(n)
    bounds = np.searchsorted(rows, np.arange(groups + 1) * (n // groups)).astype(np.uint32)
    source = """
    kernel void accumulate(global float *out, global const uint2 *places, global const float *values,
                           global const uint *bounds, global const float *x) {
        local uint rows[128];
        local float sums[128];
        uint me = get_local_id(0), start = bounds[get_group_id(0)], end = bounds[get_group_id(0) + 1];
        for (uint first = start; first < end; first += 128) {
            uint i = first + me;
            uint2 place = i < end ? places[i] : (uint2)(UINT_MAX, 0);
            float sum = i < end ? values[i] * x[place.y] : 0;
            if (me == 0 && first > start && rows[127] == place.x) sum += sums[127];
            barrier(CLK_LOCAL_MEM_FENCE);
            rows[me] = place.x, sums[me] = sum;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint gap = 1; gap < 128; gap *= 2) {
                float earlier = me >= gap && rows[me - gap] == place.x ? sums[me - gap] : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                sums[me] += earlier;
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            if (i < end && (i + 1 == end || places[i + 1].x != place.x)) out[place.x] = sums[me];
        }
    }"""
    answer = np.bincount(rows, values * x[places[:, 1]]).astype(np.float32)
    return Job(source, answer, [places, values, bounds, x], (128 * groups,), (128,))


JOBS = [
    masked_passwords,
    triangular_inverses,
    banded_products,
    neighbour_blocks,
    corner_responses,
    debanded_frames,
    real_spectra,
    quantized_histograms,
    ranked_pairs,
    coordinate_products,
]
