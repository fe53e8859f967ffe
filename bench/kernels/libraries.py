"""Kernels in the style of the libraries that real programs use."""

import numpy as np

from job import Job, random, reals, whole


def stretched_keys() -> Job:
    n, rounds = 1 << 13, 200
    seeds = whole(n, 4, below=1 << 62, dtype=np.uint64)
    source = """
    void mix(ulong *a, ulong *b, ulong by) { *a += *b; *b = rotate(*b, by) ^ *a; }
    kernel void stretch(global ulong *out, global const ulong4 *seeds, int rounds) {
        ulong v[4];
        vstore4(seeds[get_global_id(0)], 0, v);
        for (int r = 0; r < rounds; r++) {
            mix(v, v + 1, 13), mix(v + 2, v + 3, 16), mix(v + 2, v + 1, 17), mix(v, v + 3, 32);
            v[r & 3] ^= r;
        }
        out[get_global_id(0)] = v[0] ^ v[1] ^ v[2] ^ v[3];
    }"""
    v = seeds.T.copy()
    for r in range(rounds):
        for a, b, by in [(0, 1, 13), (2, 3, 16), (2, 1, 17), (0, 3, 32)]:
            v[a] += v[b]
            v[b] = (v[b] << by | v[b] >> (64 - by)) ^ v[a]
        v[r & 3] ^= np.uint64(r)
    return Job(source, np.bitwise_xor.reduce(v), [seeds, rounds], (n,), (64,))


def key_schedules() -> Job:
    n = 1 << 12
    keys = whole(n, 16, below=256, dtype=np.uint8)
    source = """
    kernel void schedule(global uchar *out, global const uchar *keys) {
        uchar box[256], j = 0;
        for (int i = 0; i < 256; i++) box[i] = i;
        for (int i = 0; i < 256; i++) {
            uchar old = box[i];
            j += old + keys[get_global_id(0) * 16 + i % 16];
            box[i] = box[j];
            box[j] = old;
        }
        out[get_global_id(0)] = box[(uchar)(box[1] + box[box[1]])];
    }"""
    box, j, items = np.tile(np.arange(256, dtype=np.uint8), (n, 1)), np.zeros(n, np.uint8), np.arange(n)
    for i in range(256):
        old = box[:, i].copy()
        j += old + keys[:, i % 16]
        box[:, i] = box[items, j]
        box[items, j] = old
    return Job(source, box[items, box[:, 1] + box[items, box[:, 1]]], [keys], (n,), (32,))


def complex_tiles() -> Job:
    n = 256
    a, b = reals(n, n, 2), reals(n, n, 2)
    source = """
    kernel __attribute__((reqd_work_group_size(8, 8, 1)))
    void multiply(global float2 *c, global const float2 *a, global const float2 *b, int n) {
        local float2 left[16][17], right[16][16];
        int x = get_local_id(0), y = get_local_id(1), column = get_group_id(0) * 16, row = get_group_id(1) * 16;
        float2 sums[4] = {0};
        for (int start = 0; start < n; start += 16) {
            for (int w = 0; w < 4; w++) {
                int i = y + w / 2 * 8, j = x + w % 2 * 8;
                left[i][j] = a[(row + i) * n + start + j];
                right[i][j] = b[(start + i) * n + column + j];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < 16; k++)
                for (int w = 0; w < 4; w++) {
                    float2 p = left[y + w / 2 * 8][k], q = right[k][x + w % 2 * 8];
                    sums[w].x += p.x * q.x - p.y * q.y;
                    sums[w].y += p.x * q.y + p.y * q.x;
                }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int w = 0; w < 4; w++) c[(row + y + w / 2 * 8) * n + column + x + w % 2 * 8] = sums[w];
    }"""
    product = a.view(np.complex64)[..., 0] @ b.view(np.complex64)[..., 0]
    return Job(source, product.view(np.float32), [a, b, n], (n // 2, n // 2), (8, 8))


def pair_energies() -> Job:
    n, box = 1536, 3
    atoms = reals(n, 4, high=box)
    source = """
    kernel void pairs(global float *out, global const float4 *atoms, int n) {
        local float4 tile[32];
        int me = get_local_id(0);
        float4 own = atoms[get_global_id(0)];
        float energy = 0;
        for (int start = 0; start < n; start += 32) {
            tile[me] = atoms[start + me];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int j = 0, other = me; j < 32; j++, other = (other + 1) & 31) {
                float3 d = tile[other].xyz - own.xyz;
                d -= floor(d / 3 + 0.5f) * 3;
                float squared = dot(d, d);
                if (squared < 1 && start + other != get_global_id(0))
                    energy += own.w * tile[other].w * (rsqrt(squared + 0.01f) - rsqrt(1.01f));
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = energy;
    }"""
    squared = (((atoms[:, None, :3] - atoms[:, :3] + box / 2) % box - box / 2) ** 2).sum(2) + np.eye(n)
    energies = np.maximum((squared + 0.01) ** -0.5 - 1.01**-0.5, 0) @ atoms[:, 3] * atoms[:, 3]
    return Job(source, energies.astype(np.float32), [atoms, n], (n,), (32,), tolerance=1e-4)


def grid_potentials() -> Job:
    n, side = 1 << 15, 48
    places, grid = reals(n, 4, high=side - 0.01), reals(side, side, side)
    source = """
    kernel void gather(global float *out, global const float4 *places, global const float *grid, int side, int n) {
        for (int atom = get_global_id(0); atom < n; atom += get_global_size(0)) {
            float4 t = places[atom] - floor(places[atom]);
            float4 weights[3] = {(1 - t) * (1 - t) / 2, 0.5f + t * (1 - t), t * t / 2};
            int4 cell = convert_int4(places[atom]);
            float sum = 0;
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    for (int k = 0; k < 3; k++) {
                        int3 at = cell.xyz + (int3)(i, j, k);
                        at -= side & (at >= side);
                        sum += weights[i].x * weights[j].y * weights[k].z * grid[(at.x * side + at.y) * side + at.z];
                    }
            out[atom] = sum;
        }
    }"""
    t, (x, y, z, _) = places.T % 1, places.T.astype(int)
    w = [(1 - t) ** 2 / 2, 0.5 + t * (1 - t), t**2 / 2]
    terms = [
        w[i][0] * w[j][1] * w[k][2] * grid[(x + i) % side, (y + j) % side, (z + k) % side]
        for i, j, k in np.ndindex(3, 3, 3)
    ]
    return Job(source, np.sum(terms, 0), [places, grid, side, n], (2048,), (64,))


def halved_colours() -> Job:
    width, height = 800, 600
    image = whole(2 * height, 2 * width, 3, below=256, dtype=np.uint8)
    source = """
    #define PIXEL(dx, dy) convert_int3(vload3(0, in + mad24(2 * y + dy, in_step, (2 * x + dx) * 3)))
    kernel void halve(global uchar *out, global const uchar *in, int in_step, int width, int height) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x >= width || y >= height) return;
        int3 sum = PIXEL(0, 0) + PIXEL(1, 0) + PIXEL(0, 1) + PIXEL(1, 1);
        vstore3(convert_uchar3_sat((sum + 2) >> 2), 0, out + mad24(y, width, x) * 3);
    }"""
    sums = image.reshape(height, 2, width, 2, 3).sum((1, 3))
    return Job(source, ((sums + 2) >> 2).astype(np.uint8), [image, 6 * width, width, height], (832, 608), (32, 8))


def deinterlaced_rows() -> Job:
    width, height = 1920, 540
    field = whole(height + 1, width, below=256, dtype=np.uint8)
    source = """
    int at(global const uchar *field, int x, int y, int width) { return field[y * width + clamp(x, 0, width - 1)]; }
    kernel void fill(global uchar *out, global const uchar *field, int width) {
        int x = get_global_id(0), y = get_global_id(1), least = INT_MAX, value = 0;
        for (int slant = -2; slant <= 2; slant++) {
            int above = at(field, x + slant, y, width), below = at(field, x - slant, y + 1, width);
            if (abs(above - below) < least) {
                least = abs(above - below);
                value = (above + below) / 2;
            }
        }
        out[y * width + x] = value;
    }"""
    padded = np.pad(field.astype(int), ((0, 0), (2, 2)), "edge")
    above = np.stack([padded[:-1, start : start + width] for start in range(5)])
    below = np.stack([padded[1:, 4 - start : 4 - start + width] for start in range(5)])
    values = np.take_along_axis((above + below) // 2, abs(above - below).argmin(0)[None], 0)[0]
    return Job(source, values.astype(np.uint8), [field, width], (width, height))


def row_transforms() -> Job:
    rows, n = 1024, 256
    signals = reals(rows, n, 2, low=-1)
    source = """
    float2 turned(float2 v, float angle) {
        float c, s = sincos(angle, &c);
        return (float2)(v.x * c - v.y * s, v.x * s + v.y * c);
    }
    kernel void transform(global float2 *out, global const float2 *in) {
        local float2 row[256];
        int me = get_local_id(0), first = get_group_id(0) * 256 + me;
        float2 v[4];
        for (int i = 0; i < 4; i++) v[i] = in[first + 64 * i];
        for (int span = 1; span < 256; span *= 4) {
            int k = me & (span - 1), to = (me - k) * 4 + k;
            for (int i = 1; i < 4; i++) v[i] = turned(v[i], -M_PI_2_F * i * k / span);
            float2 a = v[0] + v[2], b = v[0] - v[2], c = v[1] + v[3], d = (v[1] - v[3]).yx * (float2)(1, -1);
            barrier(CLK_LOCAL_MEM_FENCE);
            row[to] = a + c, row[to + span] = b + d, row[to + 2 * span] = a - c, row[to + 3 * span] = b - d;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = 0; i < 4; i++) v[i] = row[me + 64 * i];
        }
        for (int i = 0; i < 4; i++) out[first + 64 * i] = v[i];
    }"""
    spectra = np.fft.fft(signals.view(np.complex64)[..., 0])
    return Job(source, spectra.view(np.float32), [signals], (rows * 64,), (64,))


def gradient_histograms() -> Job:
    groups, rows, bins = 16, 1 << 13, 32
    features, gradients = whole(groups, rows, 4, below=bins, dtype=np.uint8), reals(groups, rows)
    source = """
    void add(volatile local float *sum, float value) {
        int old;
        do old = as_int(*sum);
        while (atomic_cmpxchg((volatile local int *)sum, old, as_int(as_float(old) + value)) != old);
    }
    kernel void count(global float *out, global const uchar4 *features, global const float *gradients, int rows) {
        local float sums[128];
        int me = get_local_id(0), first = get_group_id(0) * rows;
        sums[me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int row = first + me; row < first + rows; row += 128) {
            uint packed = as_uint(features[row]);
            for (int i = 0, feature = me & 3; i < 4; i++, feature = (feature + 1) & 3)
                add(sums + feature * 32 + (packed >> 8 * feature & 31), gradients[row]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = sums[me];
    }"""
    sums = [[np.bincount(column, weights) for column in f.T] for f, weights in zip(features, gradients, strict=True)]
    return Job(source, np.array(sums, np.float32), [features, gradients, rows], (groups * 128,), (128,))


def sparse_smoothing() -> Job:
    n = 1 << 16
    starts = np.concatenate([[0], whole(n, below=12).cumsum() + np.arange(1, n + 1)]).astype(np.int32)
    rows = np.repeat(np.arange(n), np.diff(starts))
    columns = ((rows + random.integers(-300, 300, len(rows))) % n).astype(np.int32)
    values, x = reals(len(rows), dtype=np.float64), reals(n, dtype=np.float64)
    source = """
    kernel void smooth(global double *out, global const int *starts, global const int *columns,
                       global const double *values, global const double *x, int n) {
        for (int row = get_global_id(0); row < n; row += get_global_size(0)) {
            double sum = 0;
            for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
            out[row] = 0.3 * x[row] + 0.7 * sum;
        }
    }"""
    answer = 0.3 * x + 0.7 * np.bincount(rows, values * x[columns])
    return Job(source, answer, [starts, columns, values, x, n], (128 * 128,), (128,))


JOBS = [
    stretched_keys,
    key_schedules,
    complex_tiles,
    pair_energies,
    grid_potentials,
    halved_colours,
    deinterlaced_rows,
    row_transforms,
    gradient_histograms,
    sparse_smoothing,
]
