"""Little arithmetic for each byte."""

import numpy as np

from job import Job, reals, whole


def generated_elementwise() -> Job:
    n = 3_000_017
    a, b = reals(n), reals(n)
    source = """
    kernel void add(global float *z, global const float *x, global const float *y, int n) {
        int lane = get_local_id(0), step = get_global_size(0), start = get_local_size(0) * get_group_id(0);
        for (long i = start + lane; i < n; i += step)
            if (i >= 0 && -1 + n - i >= 0) z[i] = 3 * x[i] - y[i];
    }"""
    return Job(source, 3 * a - b, [a, b, n], (8192,), (128,))


def periodic_laplacian() -> Job:
    n = 1500
    u = reals(n, n, dtype=np.float64)
    source = """
    kernel void laplacian(global double *out, global const double *u, uint n) {
        uint x = get_global_id(0), y = get_global_id(1);
        if (x >= n || y >= n) return;
        uint left = (x + n - 1) % n, right = x + 1 == n ? 0 : x + 1, up = (y + n - 1) % n, down = (y + 1) % n;
        out[y * n + x] = u[y * n + left] + u[y * n + right] + u[up * n + x] + u[down * n + x] - 4 * u[y * n + x];
    }"""
    answer = sum(np.roll(u, step, axis) for step in (1, -1) for axis in (0, 1)) - 4 * u
    return Job(source, answer, [u, n], (1504, 1504), (8, 8))


def move_particles() -> Job:
    n = 600_000
    p = reals(n, 7)
    source = """
    typedef struct { float x, y, z, vx, vy, vz, mass; } particle;
    kernel void move(global particle *out, global const particle *in) {
        particle p = in[get_global_id(0)];
        p.vz -= 0.5f * p.mass;
        p.x += 0.25f * p.vx; p.y += 0.25f * p.vy; p.z += 0.25f * p.vz;
        out[get_global_id(0)] = p;
    }"""
    answer = p.copy()
    answer[:, 5] -= p[:, 6] / 2
    answer[:, :3] += answer[:, 3:6] / 4
    return Job(source, answer, [p], (n,))


def blend_pixels() -> Job:
    n = 2 << 20
    top, bottom = whole(2, n, 4, below=256, dtype=np.uint8)
    source = """
    kernel void blend(global uchar4 *out, global const uchar4 *top, global const uchar4 *bottom) {
        size_t i = get_global_id(0);
        uint4 a = convert_uint4(top[i]), b = convert_uint4(bottom[i]);
        out[i] = convert_uchar4_sat((a * a.w + b * (255 - a.w)) / 255);
    }"""
    alpha = top[:, 3:].astype(np.int32)
    return Job(source, ((top * alpha + bottom * (255 - alpha)) // 255).astype(np.uint8), [top, bottom], (n,))


def sobel_bytes() -> Job:
    width, height = 1920, 1080
    image = whole(height, width, below=256, dtype=np.uint8)
    source = """
    kernel void sobel(global uchar *out, global const uchar *p, int w, int h) {
        int i = get_global_id(0), x = i % w, y = i / w, edge = 0;
        if (x > 0 && y > 0 && x < w - 1 && y < h - 1) {
            int dx = p[i - w + 1] + 2 * p[i + 1] + p[i + w + 1] - p[i - w - 1] - 2 * p[i - 1] - p[i + w - 1];
            int dy = p[i + w - 1] + 2 * p[i + w] + p[i + w + 1] - p[i - w - 1] - 2 * p[i - w] - p[i - w + 1];
            edge = min(255u, abs(dx) + abs(dy));
        }
        out[i] = edge;
    }"""
    p = image.astype(np.int32)
    columns, rows = p[:-2] + 2 * p[1:-1] + p[2:], p[:, :-2] + 2 * p[:, 1:-1] + p[:, 2:]
    edge = abs(columns[:, 2:] - columns[:, :-2]) + abs(rows[2:] - rows[:-2])
    return Job(source, np.pad(edge.clip(0, 255), 1).astype(np.uint8), [image, width, height], (width * height,))


def scale_float4() -> Job:
    n = 1 << 19
    a, b = reals(2, n, 4)
    source = """
    kernel void scale(global float4 *out, global const float4 *a, global const float4 *b) {
        uint i = get_global_id(0);
        out[i] = a[i] * 1.5f + b[i];
    }"""
    return Job(source, a * 1.5 + b, [a, b], (n,), (64,))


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


def rows_first() -> Job:
    n = 2048
    a = reals(n, n)
    source = """
    kernel void difference(global float *out, global const float *a, int n) {
        int row = get_global_id(0), column = get_global_id(1);
        out[row * n + column] = a[row * n + column] - a[max(row - 1, 0) * n + column];
    }"""
    return Job(source, np.diff(a, axis=0, prepend=a[:1]), [a, n], (n, n), (16, 16))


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


JOBS = [
    generated_elementwise,
    periodic_laplacian,
    move_particles,
    blend_pixels,
    sobel_bytes,
    scale_float4,
    complex_product,
    game_of_life,
    rows_first,
    channel_flow,
    green_from_mosaic,
]
